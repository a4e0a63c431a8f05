//! Connects kerf's passes to the host: by name in a textual pipeline, and at clang's and lld's extension points.

mod automatic;
mod help;
mod options;
mod pipelines;
mod reflect;
mod table;

use crate::llvm::Result;
use crate::llvm::host::{PassList, Registry};
use crate::passes::{Action, Definition};

pub fn register(registry: &Registry) {
    // Fails, harmlessly, when the host makes a second pass builder.
    let _ = env_logger::Builder::from_env(env_logger::Env::new().filter_or("KERF_LOG", "off")).try_init();
    table::all().for_each(|definition| registry.declare_name(definition.name));
    registry.on_parse(|text, passes| {
        let Some((definition, options)) = table::find(text) else { return false };
        if let Err(error) = add(passes, definition, options, text) {
            passes.add_failure(definition.name, error);
        }
        true
    });
    automatic::register(registry);
    reflect::register(registry);
}

fn add(passes: &mut PassList, definition: &'static Definition, options: &str, text: &str) -> Result<()> {
    let options = options::parse(definition.options, options)?;
    match definition.action {
        Action::Pass(_, run) => passes.add(definition.name, text, move |session| run(session, &options)),
        Action::Pipeline(steps) => passes.add_text(&steps(&options).join(","))?,
    }
    Ok(())
}
