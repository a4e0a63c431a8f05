//! Embeds `.rs.info`, the text from which RenderScript's loader learns what a script exports.
//!
//! ```text
//! exportVarCount: 0
//! exportFuncCount: 0
//! exportForEachCount: 2
//! 0 - root
//! 35 - scale
//! ...
//! ```
//!
//! Refuses: what the loader would misread: a name with white space, a line break in a value, or an overlong line.
//! Try it:  opt -load-pass-plugin=./libkerf.so -passes=kerf-embed-info -S script.ll

use super::{Action, Definition, Options, Phase};
use crate::kernel::element::Script;
use crate::kernel::element::script::Reduce;
use crate::llvm::host::{Changed, Session};
use crate::llvm::{self, Error, Linkage, Module, Result};

pub const PASS: Definition = Definition {
    name: "kerf-embed-info",
    summary: "Describe a RenderScript module's exports in .rs.info",
    options: &[],
    action: Action::Pass(Phase::Early, run),
};

const SYMBOL: &str = ".rs.info";

/// The loader's buffer, the line feed included.
const MAX_LINE: usize = 499;

fn run(session: &Session, _: &Options) -> Result<Changed> {
    let module = session.module;
    let Some(script) = Script::read(module)? else { return Ok(Changed::No) };
    let lines = describe(&script, module)?;
    if let Some(line) = lines.iter().find(|line| line.len() >= MAX_LINE || line.contains(['\n', '\0'])) {
        let line = line.escape_debug();
        return Err(Error::new(format!("the loader cannot read '{line}' as one line of {MAX_LINE} characters")));
    }
    let text = module.context().const_c_string(&(lines.join("\n") + "\n"));
    let not_a_variable = || Error::new(format!("the name '{SYMBOL}' is taken; rename that symbol"));
    let old = module
        .symbol(SYMBOL)
        .map(|symbol| symbol.as_global().filter(|it| it.address_space() == 0).ok_or_else(not_a_variable))
        .transpose()?;
    if old.is_some_and(|old| old.initializer() == Some(text)) {
        return Ok(Changed::No);
    }
    let info = module.add_constant("", text, Linkage::External);
    if let Some(old) = old {
        old.replace_uses_with(info.value());
        old.erase();
    }
    info.set_name(SYMBOL);
    Ok(Changed::Yes)
}

fn describe(script: &Script, module: Module) -> Result<Vec<String>> {
    let names = |names: &mut dyn Iterator<Item = &String>| {
        names.map(|name| word(name).map(str::to_owned)).collect::<Result<Vec<_>>>()
    };
    let kernels = script.kernels.iter().map(|kernel| Ok(format!("{} - {}", kernel.signature.0, word(&kernel.name)?)));
    let reductions = script.reductions.iter().map(describe_reduction).collect::<Result<_>>()?;
    let pragmas = script.pragmas.iter().map(|(key, value)| Ok(format!("{} - {value}", word(key)?)));

    let mut lines = Vec::new();
    let mut section = |header: &str, items: Vec<String>| {
        lines.push(format!("{header}: {}", items.len()));
        lines.extend(items);
    };
    section("exportVarCount", names(&mut script.variables.iter().map(|(name, _)| name))?);
    section("exportFuncCount", names(&mut script.invokables.iter())?);
    section("exportForEachCount", kernels.collect::<Result<_>>()?);
    if script.has_2016_spelling {
        section("exportReduceCount", names(&mut script.simple_reductions.iter())?);
        section("exportReduceNewCount", reductions);
    } else {
        section("exportReduceCount", reductions);
    }
    section("objectSlotCount", script.object_slots.iter().map(u32::to_string).collect());
    section("pragmaCount", pragmas.collect::<Result<_>>()?);
    lines.push(format!("isThreadable: {}", if script.is_threadable() { "yes" } else { "no" }));
    lines.extend(script.checksum.iter().map(|checksum| format!("buildChecksum: {checksum}")));
    let slang = slang_version(module).unwrap_or_else(|| ".".to_owned());
    lines.extend(["versionInfo: 2".to_owned(), format!("bcc - {}", llvm::VERSION), format!("slang - {slang}")]);
    Ok(lines)
}

fn describe_reduction(reduce: &Reduce) -> Result<String> {
    let combiner = reduce.combiner_name();
    let names = [
        Some(&reduce.name),
        reduce.initializer.as_ref(),
        Some(&reduce.accumulator),
        Some(&combiner),
        reduce.outconverter.as_ref(),
        reduce.halter.as_ref(),
    ];
    let names = names.into_iter().map(|name| name.map_or(Ok("."), |name| word(name))).collect::<Result<Vec<_>>>()?;
    Ok(format!("{} - {} - {}", reduce.signature.0, reduce.size, names.join(" - ")))
}

fn slang_version(module: Module) -> Option<String> {
    module.named_metadata("slang.llvm.version").first()?.as_tuple()?.first()?.as_string()
}

/// The loader ends a name at white space.
fn word(name: &str) -> Result<&str> {
    if name.is_empty() || name.contains(char::is_whitespace) {
        return Err(Error::new(format!("the loader cannot read the name '{}'; rename it", name.escape_debug())));
    }
    Ok(name)
}
