//! Makes everything in a RenderScript module internal, except what the runtime looks up by name.
//!
//! Assumes: the module is the whole script, with its runtime library linked in.
//! Try it:  opt -load-pass-plugin=./libkerf.so -passes=kerf-cpu,kerf-internalize -S script.ll

use super::{Definition, NoOptions, Phase};
use crate::kernel::element::script::{Script, runtime};
use crate::llvm::host::{Changed, Session};
use crate::llvm::{Linkage, Result};
use crate::target::cpu::Cpu;

pub const PASS: Definition = Definition {
    name: "kerf-internalize",
    summary: "Hide all of a RenderScript module but what its runtime looks up",
    phase: Phase::Early,
    run: &NoOptions(run),
};

fn run(session: &Session) -> Result<Changed> {
    let module = session.module;
    let Some(script) = Script::read(module)? else { return Ok(Changed::No) };
    let mut kept = runtime::entry_points(&script);
    if Cpu::of(module) == Cpu::X86 {
        // The back end calls this one only after the optimiser would have removed it.
        kept.insert("__truncxfhf2".to_owned());
    }
    let mut changed = false;
    for symbol in module.symbols().filter(|symbol| symbol.is_defined() && !symbol.is_local()) {
        let name = symbol.name();
        // An available_externally body is only a copy of a definition that is elsewhere.
        if !kept.contains(&name) && !name.starts_with("llvm.") && symbol.linkage() != Linkage::AvailableExternally {
            symbol.internalize();
            changed = true;
        }
    }
    Ok(changed.into())
}
