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
//! Warns:   of what only Android's loader would cut short or reject, such as a pragma value with a space.
//! Try it:  opt -load-pass-plugin=./libkerf.so -passes=kerf-embed-info -S script.ll

use super::{Definition, NoOptions, Phase};
use crate::analysis::reachability::Mentions;
use crate::kernel::element::Script;
use crate::kernel::element::script::{ForEach, INFO_SYMBOL, ROOT, Reduce, Signature, runtime};
use crate::llvm::host::{Changed, Session};
use crate::llvm::{self, Error, Function, Linkage, Module, Result};

pub const PASS: Definition = Definition {
    name: "kerf-embed-info",
    summary: "Describe a RenderScript module's exports in .rs.info",
    phase: Phase::Early,
    run: &NoOptions(run),
};

/// The loader's buffer, the line feed included.
const MAX_LINE: usize = 499;

/// What Android's runtime embeds where it verifies nothing. The loader rejects a script that has no checksum at all.
const NO_CHECKSUM: &str = "abadcafe";

fn run(session: &Session) -> Result<Changed> {
    let module = session.module;
    let Some(script) = Script::read(module)? else { return Ok(Changed::No) };
    check_names(&script)?;
    let lines = describe(&script, module);
    if let Some(line) = lines.iter().find(|line| line.len() >= MAX_LINE || line.contains(['\n', '\0'])) {
        let line = line.escape_debug();
        return Err(Error::new(format!("the loader cannot read '{line}' as one line of {MAX_LINE} characters")));
    }
    let text = module.context().const_c_string(&(lines.join("\n") + "\n"));
    let old = module.global(INFO_SYMBOL).filter(|old| old.address_space() == 0);
    if old.is_none() && module.symbol(INFO_SYMBOL).is_some() {
        return Err(Error::new(format!("the name '{INFO_SYMBOL}' is taken; rename that symbol")));
    }
    if old.is_some_and(|old| old.initializer() == Some(text)) {
        return Ok(Changed::No);
    }
    for problem in loader_problems(&script, module) {
        Error::new(problem).context(PASS.name).warn(module);
    }
    let info = module.add_constant("", text, Linkage::External);
    if let Some(old) = old {
        old.replace_uses_with(info.value());
        old.erase();
    }
    info.set_name(INFO_SYMBOL);
    Ok(Changed::Yes)
}

/// The loader ends a name at white space.
fn check_names(script: &Script) -> Result<()> {
    let symbols = script.symbol_names();
    let mut names = script.exported_names().chain(&symbols).chain(script.pragmas.iter().map(|(key, _)| key));
    let Some(name) = names.find(|name| name.is_empty() || name.contains(char::is_whitespace)) else { return Ok(()) };
    Err(Error::new(format!("the loader cannot read the name '{}'; rename it", name.escape_debug())))
}

/// The lines of the text.
fn describe(script: &Script, module: Module) -> Vec<String> {
    let kernels = script.kernels.iter().map(|kernel| format!("{} - {}", kernel.signature.0, kernel.name));
    let reductions = script.reductions.iter().map(describe_reduction).collect();
    let mut lines = Vec::new();
    let mut section = |header: &str, items: Vec<String>| {
        lines.push(format!("{header}: {}", items.len()));
        lines.extend(items);
    };
    section("exportVarCount", script.variables.iter().map(|(name, _)| name.clone()).collect());
    section("exportFuncCount", script.invokables.clone());
    section("exportForEachCount", kernels.collect());
    if script.has_2016_spelling {
        section("exportReduceCount", script.simple_reductions.clone());
        section("exportReduceNewCount", reductions);
    } else {
        section("exportReduceCount", reductions);
    }
    section("objectSlotCount", script.object_slots.iter().map(u32::to_string).collect());
    section("pragmaCount", script.pragmas.iter().map(|(key, value)| format!("{key} - {value}")).collect());
    let is_threadable = script.is_threadable() && !reaches_main_thread_call(script, module);
    lines.push(format!("isThreadable: {}", if is_threadable { "yes" } else { "no" }));
    lines.push(format!("buildChecksum: {}", script.checksum.as_deref().unwrap_or(NO_CHECKSUM)));
    let slang = slang_version(module).unwrap_or_else(|| ".".to_owned());
    lines.extend(["versionInfo: 2".to_owned(), format!("bcc - {}", llvm::VERSION), format!("slang - {slang}")]);
    lines
}

/// A linked library may call graphics functions in code that the script never reaches, which does not count.
fn reaches_main_thread_call(script: &Script, module: Module) -> bool {
    let mut names = runtime::entry_points(script);
    // The loops that call the kernels may not exist yet.
    names.extend(script.symbol_names());
    let roots = names.iter().filter_map(|name| module.symbol(name)).map(|symbol| symbol.value());
    Mentions::from(roots).all().filter_map(|value| value.as_function()).any(runtime::needs_main_thread)
}

/// What Android's loader would cut short or reject, though another runtime may take it.
fn loader_problems(script: &Script, module: Module) -> Vec<String> {
    let mut problems = Vec::new();
    for (key, value) in &script.pragmas {
        let mut words = value.split_ascii_whitespace();
        if let (Some(first), Some(_)) = (words.next(), words.next()) {
            problems.push(format!("the loader reads only '{first}' of the pragma {key}({value}); remove the spaces"));
        }
    }
    let is_hex = |text: &str| (1..=8).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_hexdigit());
    if let Some(checksum) = script.checksum.as_ref().filter(|checksum| !is_hex(checksum)) {
        problems.push(format!("the loader cannot read the checksum '{checksum}'; write at most 8 hexadecimal digits"));
    }
    for Reduce { name, .. } in script.reductions.iter().filter(|reduction| reduction.halter.is_some()) {
        problems.push(format!("nothing calls the halter of '{name}', and the loader rejects it; remove it"));
    }
    // These are the entries that kerf-expand passes over.
    for ForEach { name, signature } in script.kernels.iter().skip(1).filter(|kernel| kernel.name != ROOT) {
        let is_kernel = |function: Function| signature.has(Signature::BY_VALUE) || function.return_type().is_void();
        if !module.function(name).is_some_and(is_kernel) && module.symbol(&format!("{name}.expand")).is_none() {
            problems.push(format!(
                "the loader needs a loop for '{name}', but the module has no such kernel with signature {}; give kerf \
                 the script as it was compiled",
                signature.0
            ));
        }
    }
    if script.kernels.iter().filter(|kernel| kernel.name == ROOT).count() > 1 {
        let cause =
            "'root' has two slots, as llvm-link leaves two scripts, whose variables and slots are then mixed up";
        problems.push(format!("{cause}; link scripts with -kerf-source"));
    }
    problems
}

/// A dot stands for a function that the reduction lacks.
fn describe_reduction(reduce: &Reduce) -> String {
    let Reduce { name, size, accumulator, signature: Signature(signature), .. } = reduce;
    let optional = [&reduce.initializer, &reduce.outconverter, &reduce.halter];
    let [initializer, outconverter, halter] = optional.map(|name| name.as_deref().unwrap_or("."));
    let combiner = reduce.combiner_name();
    format!("{signature} - {size} - {name} - {initializer} - {accumulator} - {combiner} - {outconverter} - {halter}")
}

fn slang_version(module: Module) -> Option<String> {
    module.named_metadata("slang.llvm.version").first()?.as_tuple()?.first()?.as_string()
}
