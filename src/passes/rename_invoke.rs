//! Exports a RenderScript invokable under a second name, which is how a script group addresses it.
//!
//! ```text
//! define void @NAME(ptr %args) {
//!   call void @.helper_configure(ptr %args)
//! ```
//!
//! Refuses: a function that is not an invokable or is variadic, and a name that is taken.
//! Try it:  opt -load-pass-plugin=./libkerf.so -passes='kerf-rename-invoke<name=N;function=f>' -S script.ll

use super::options::options;
use super::{Definition, Phase, WithOptions};
use crate::kernel::element::Model;
use crate::llvm::host::{Changed, Session};
use crate::llvm::{Error, Result};
use crate::rewrite::rename_invokable::Rename;

options! {
    struct Options {
        /// The new name
        name: Option<String> = "name=NAME",
        /// The invokable
        function: Option<String> = "function=FUNCTION",
    }
}

pub const PASS: Definition = Definition {
    name: "kerf-rename-invoke",
    summary: "Export a RenderScript invokable under a second name",
    phase: Phase::Early,
    run: &WithOptions(run),
};

fn run(session: &Session, options: &Options) -> Result<Changed> {
    let (Some(name), Some(target)) = (&options.name, &options.function) else {
        return Err(Error::new("both options are needed: kerf-rename-invoke<name=NAME;function=FUNCTION>"));
    };
    let mut model = Model::read(session.module)?;
    let Some(rename) = Rename::plan(&model, name, target)? else { return Ok(Changed::No) };
    rename.apply(&mut model);
    model.write_script();
    Ok(Changed::Yes)
}
