//! Connects kerf's passes to the host: by name in a textual pipeline, and at clang's and lld's extension points.

mod automatic;
mod paths;
mod pipelines;
mod reflect;
mod steps;
mod table;
mod unused;

use std::io::{self, Write};

use crate::llvm::host::{PassList, Registry};
use crate::llvm::{Flag, Result};
use crate::passes::options::GivenOptions;
use table::TableRow;

pub fn register(registry: &Registry) {
    // Fails, harmlessly, when the host makes a second pass builder.
    let _ = env_logger::Builder::from_env(env_logger::Env::new().filter_or("KERF_LOG", "off")).try_init();
    for row in table::all() {
        registry.declare_name(row.name());
    }
    registry.on_parse(|text, passes| {
        let Some((row, options)) = table::find(text) else {
            // LLVM is about to call this an unknown pass, which would not say what went wrong.
            if table::find(&format!("{text}>")).is_some() {
                let note = format!("'{text}' has no closing '>'. Put ';' between options; {}", paths::ADVICE);
                let _ = writeln!(io::stderr(), "note: {note}");
            }
            return false;
        };
        if let Err(error) = add(passes, row, options, text) {
            passes.add_failure(row.name(), error);
        }
        true
    });
    automatic::register(registry);
    if Flag::Reflect.is_given() {
        registry.before_output(reflect::PASS.name, reflect::write);
    }
    unused::register(registry);
}

/// `text` is the whole element of the host's pipeline, and `options` the part in its brackets.
fn add(passes: &mut PassList, row: TableRow, options: &str, text: &str) -> Result<()> {
    let mut given = match GivenOptions::parse(&row.specs(), options) {
        Err(error) if paths::may_be_cut(&row.specs(), options) => return Err(paths::advise(error)),
        parsed => parsed?,
    };
    match row {
        TableRow::Pass(pass) => {
            paths::substitute(&mut given)?;
            passes.add(pass.name, text, move |session| pass.run.call(session, &given));
        }
        TableRow::Pipeline(pipeline) => passes.add_text(&(pipeline.steps)(&given).join(","))?,
    }
    Ok(())
}
