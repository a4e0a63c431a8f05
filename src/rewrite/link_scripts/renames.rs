//! Renames a script's symbols before a link, and follows them in its metadata. LLVM's linker would merge two variables,
//! refuse two functions, and rename an internal symbol without telling the metadata.

use indexmap::{IndexMap, IndexSet};

use crate::kernel::element::script::{Script, runtime};
use crate::kernel::journal::Journal;
use crate::llvm::{Attr, Attributed, Linkage, Module, Symbol};

/// The new name for each old one.
pub type Renames = IndexMap<String, String>;

/// The runtime finds a function's loop and combiner by adding these to its name, so the three move together.
const SUFFIXES: [&str; 3] = ["", ".expand", ".combiner"];

fn family(name: &str) -> [String; 3] {
    SUFFIXES.map(|suffix| format!("{name}{suffix}"))
}

/// The attribute of a script's own function whose name the runtime may use too, such as an `abs` of its own. Another
/// script that calls `abs` means the runtime's. It stays in the IR, since a later run may link that script.
const OWN_OVERLOAD: Attr = Attr::Named("kerf.script.own");

/// Renames the scripts' own overloads in `module` where `other` means the runtime's function of that name: a script
/// that calls it, or a library that defines it.
pub fn hide_own_overloads(module: Module, script: &Script, other: Module) {
    // Only before its first link are all of a module's functions the script's.
    let is_unlinked = Journal::of(module).rest_of("link ").is_none();
    let listed: IndexSet<_> = script.symbol_names().iter().flat_map(|name| family(name)).collect();
    for function in module.functions().filter(|&function| runtime::may_define(function)) {
        let name = function.name();
        if is_unlinked && is_public(*function) && !listed.contains(&name) {
            function.set_setting(OWN_OVERLOAD, "");
        }
        let Some(namesake) = other.symbol(&name).filter(|symbol| !symbol.is_local()) else { continue };
        if function.has(OWN_OVERLOAD) && (namesake.is_defined() || Script::is_in(other)) {
            log::debug!("'{name}' is one script's own, and the other file means the runtime's");
            function.set_name(&fresh_name(&name, |name| is_in_any(name, &[module, other])));
        }
    }
}

/// Renames what the script in `source` has in common with `module`, whose script is `theirs`. What one file only
/// declares is still the other's to define.
pub fn keep_apart(source: Module, script: &mut Script, module: Module, theirs: Option<&Script>) -> Renames {
    let exported: IndexSet<_> = theirs.into_iter().flat_map(Script::exported_names).cloned().collect();
    let is_public_there = |name: &String| module.symbol(name).is_some_and(is_public);
    let is_taken =
        |name: &String| theirs.is_some() && (exported.contains(name) || family(name).iter().any(is_public_there));

    let listed = script.symbol_names();
    let mut names = listed.clone();
    names.extend(source.symbols().filter(|&symbol| is_public(symbol)).map(|symbol| symbol.name()));
    // A function comes before its loop and its combiner.
    names.sort_by_key(String::len);

    let mut renames = Renames::new();
    for name in &names {
        let clashes = match source.symbol(name) {
            _ if renames.contains_key(name) => false,
            Some(symbol) if symbol.is_local() => module.symbol(name).is_some() || is_taken(name),
            Some(symbol) => is_public(symbol) && is_taken(name),
            // The optimiser removed it, but its loop may still be there.
            None => is_taken(name),
        };
        if clashes {
            let is_listed = |name: &String| exported.contains(name) || listed.contains(name);
            let fresh = fresh_name(name, |name| is_listed(name) || is_in_any(name, &[source, module]));
            rename_family(source, name, &fresh, &mut renames);
        }
    }
    script.follow(&renames);

    // A reduction's name is no symbol, but plans know it by that.
    let mut used: IndexSet<_> = exported.iter().chain(script.exported_names()).cloned().collect();
    for reduction in script.reductions.iter_mut().filter(|reduction| exported.contains(&reduction.name)) {
        reduction.name = fresh_name(&reduction.name, |name| used.contains(name));
        used.insert(reduction.name.clone());
    }
    renames
}

/// Renames the internal symbols that `script` mentions and whose names `other` uses too.
pub fn give_way(module: Module, script: &mut Script, other: Module) {
    for name in script.symbol_names() {
        if module.symbol(&name).is_some_and(Symbol::is_local) && other.symbol(&name).is_some() {
            step_aside(module, script, &name, &[module, other]);
        }
    }
}

/// Frees `name` for another symbol. Its new name is one that none of `users` has.
pub fn step_aside(module: Module, script: &mut Script, name: &str, users: &[Module]) {
    let mut renames = Renames::new();
    rename_family(module, name, &fresh_name(name, |name| is_in_any(name, users)), &mut renames);
    script.follow(&renames);
}

/// Whether it is a definition that other files see, and that the linker must not exchange for another file's.
fn is_public(symbol: Symbol) -> bool {
    use Linkage::{Appending, AvailableExternally, LinkOnceODR, WeakODR};
    let may_be_exchanged = matches!(symbol.linkage(), Appending | AvailableExternally | LinkOnceODR | WeakODR);
    symbol.is_defined() && !symbol.is_local() && !may_be_exchanged
}

fn is_in_any(name: &str, modules: &[Module]) -> bool {
    modules.iter().any(|module| module.symbol(name).is_some())
}

/// `name.1`, or else `name.2`, and so on.
fn fresh_name(name: &str, is_used: impl Fn(&String) -> bool) -> String {
    let mut candidates = (1..).map(|number| format!("{name}.{number}"));
    candidates.find(|candidate| !family(candidate).iter().any(&is_used)).expect("a free name")
}

fn rename_family(module: Module, old: &str, new: &str, renames: &mut Renames) {
    log::debug!("renaming '{old}' to '{new}'");
    for (old, new) in family(old).into_iter().zip(family(new)) {
        if let Some(symbol) = module.symbol(&old) {
            symbol.set_name(&new);
        }
        renames.insert(old, new);
    }
}
