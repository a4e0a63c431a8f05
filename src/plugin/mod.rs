//! Connects kerf's passes to the host: by name in a textual pipeline, and at clang's and lld's extension points.

mod automatic;
mod help;
mod options;
mod paths;
mod pipelines;
mod reflect;
mod steps;
mod table;
mod unused;

use std::io::{self, Write};

use crate::llvm::Result;
use crate::llvm::host::{PassList, Registry};
use crate::passes::{Action, Definition};

pub fn register(registry: &Registry) {
    // Fails, harmlessly, when the host makes a second pass builder.
    let _ = env_logger::Builder::from_env(env_logger::Env::new().filter_or("KERF_LOG", "off")).try_init();
    table::all().for_each(|definition| registry.declare_name(definition.name));
    registry.on_parse(|text, passes| {
        let Some((definition, options)) = table::find(text) else {
            explain_if_cut(text);
            return false;
        };
        if let Err(error) = add(passes, definition, options, text) {
            passes.add_failure(definition.name, error);
        }
        true
    });
    automatic::register(registry);
    reflect::register(registry);
    unused::register(registry);
}

/// LLVM is about to call this an unknown pass, which would not say what went wrong.
fn explain_if_cut(text: &str) {
    if table::find(&format!("{text}>")).is_some() {
        let note = format!("'{text}' has no closing '>'. Put ';' between options; {}", paths::ADVICE);
        let _ = writeln!(io::stderr(), "note: {note}");
    }
}

fn add(passes: &mut PassList, definition: &'static Definition, options: &str, text: &str) -> Result<()> {
    let mut options = options::parse(definition.options, options)
        .map_err(|error| if paths::may_be_cut(definition.options, options) { paths::advise(error) } else { error })?;
    match definition.action {
        Action::Pass(_, run) => {
            paths::substitute(&mut options)?;
            passes.add(definition.name, text, move |session| run(session, &options));
        }
        Action::Pipeline(steps) => passes.add_text(&steps(&options).join(","))?,
    }
    Ok(())
}
