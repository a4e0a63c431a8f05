//! Makes everything in a RenderScript module internal, except what the runtime looks up by name.
//!
//! Assumes: the module is the whole script, with its runtime library linked in.
//! Try it:  opt -load-pass-plugin=./libkerf.so -passes=kerf-cpu,kerf-internalize -S script.ll

use std::collections::HashSet;

use super::{Action, Definition, Options, Phase};
use crate::kernel::element::Script;
use crate::llvm::host::{Changed, Session};
use crate::llvm::{Linkage, Result};
use crate::target::cpu::Cpu;

pub const PASS: Definition = Definition {
    name: "kerf-internalize",
    summary: "Hide all of a RenderScript module but what its runtime looks up",
    options: &[],
    action: Action::Pass(Phase::Early, run),
};

const RUNTIME_SYMBOLS: &[&str] = &[
    "root",
    "init",
    ".rs.dtor",
    ".rs.info",
    ".rs.global_entries",
    ".rs.global_names",
    ".rs.global_addresses",
    ".rs.global_sizes",
    ".rs.global_properties",
];

fn run(session: &Session, _: &Options) -> Result<Changed> {
    let module = session.module;
    let Some(script) = Script::read(module)? else { return Ok(Changed::No) };
    let kept = keep_list(script, Cpu::of(module));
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

fn keep_list(script: Script, cpu: Cpu) -> HashSet<String> {
    let mut kept: HashSet<_> = RUNTIME_SYMBOLS.iter().map(|name| name.to_string()).collect();
    // The back end calls this one only after the optimiser would have removed it.
    kept.extend((cpu == Cpu::X86).then(|| "__truncxfhf2".to_owned()));
    kept.extend(script.variables.into_iter().map(|(name, _)| name).chain(script.invokables));
    let kernels = script.kernels.into_iter().map(|kernel| kernel.name).chain(script.simple_reductions);
    kept.extend(kernels.map(|name| format!("{name}.expand")));
    for reduction in script.reductions {
        kept.extend([format!("{}.expand", reduction.accumulator), reduction.combiner_name()]);
        kept.extend(reduction.initializer.into_iter().chain(reduction.outconverter));
    }
    kept
}
