//! The files of `-kerf-source`: their slots, and linking them in without losing their metadata.

use std::collections::HashMap;

use crate::kernel::element::Script;
use crate::kernel::journal::{self, Journal};
use crate::llvm::{Error, Flag, Linkage, Module, OwnedModule, Result};
use crate::target;

pub struct Sources {
    /// Each source's own lists, as they were before linking. The host's module is source 0.
    pub scripts: Vec<Option<Script>>,
    /// The files that no earlier run has linked in.
    unlinked: Vec<(String, OwnedModule)>,
}

fn request(path: &str) -> String {
    format!("link {path}")
}

fn about(path: &str) -> impl Fn(Error) -> Error {
    move |error| error.context(format!("-kerf-source={path}"))
}

impl Sources {
    pub fn read(module: Module) -> Result<Sources> {
        let mut sources = Sources { scripts: vec![Script::read(module)?], unlinked: Vec::new() };
        let journal = Journal::of(module);
        Flag::Source.claim_all();
        if target::is_host_side(module) {
            return Ok(sources);
        }
        for path in Flag::Source.values() {
            let source = OwnedModule::read(module.context(), &path).map_err(Error::new).map_err(about(&path))?;
            sources.scripts.push(Script::read(*source).map_err(about(&path))?);
            if !journal.has(&request(&path)) {
                sources.unlinked.push((path, source));
            }
        }
        Ok(sources)
    }

    pub fn need_linking(&self) -> bool {
        !self.unlinked.is_empty()
    }

    pub fn link_into(&self, module: Module) -> Result<()> {
        for (path, source) in &self.unlinked {
            link(module, source.duplicate()).map_err(about(path))?;
            journal::record(module, &request(path));
        }
        Ok(())
    }
}

fn link(module: Module, source: OwnedModule) -> Result<()> {
    let architecture = |module: Module| module.triple().split('-').next().unwrap_or_default().to_owned();
    let (ours, theirs) = (architecture(module), architecture(*source));
    if ours != theirs && !ours.is_empty() && !theirs.is_empty() {
        return Err(Error::new(format!(
            "it is for {theirs}, but the input is for {ours}; compile both for one target"
        )));
    }
    let (mut script, mut added) = (Script::read(module)?, Script::read(*source)?);
    give_way(*source, added.as_mut(), module);
    give_way(module, script.as_mut(), *source);

    // The linker drops an internal symbol that only metadata names, as an accumulator may be.
    let named = added.iter_mut().flat_map(Script::symbol_names).filter_map(|name| source.symbol(name));
    let hidden: Vec<_> = named.filter(|symbol| symbol.is_local()).collect();
    let hidden_names: Vec<_> = hidden.iter().map(|symbol| symbol.name()).collect();
    hidden.iter().for_each(|symbol| symbol.set_linkage(Linkage::External));
    Script::erase(*source);
    module.link(source).map_err(|problem| Error::new(format!("{problem}; rename that symbol in one of the files")))?;
    hidden_names.iter().filter_map(|name| module.symbol(name)).for_each(|symbol| symbol.internalize());

    if let Some(added) = added {
        match &mut script {
            Some(script) => script.merge(added),
            None => script = Some(added),
        }
    }
    script.inspect(|script| script.write(module));
    Ok(())
}

/// Renames the internal symbols that `script` mentions and whose names `other` uses too. The linker would do that as
/// well, but would leave the old names in the metadata.
fn give_way(module: Module, script: Option<&mut Script>, other: Module) {
    let mut renamed: HashMap<String, String> = HashMap::new();
    for name in script.into_iter().flat_map(Script::symbol_names) {
        if let Some(symbol) = module.symbol(name).filter(|symbol| symbol.is_local() && other.symbol(name).is_some()) {
            let is_free = |candidate: &String| module.symbol(candidate).or(other.symbol(candidate)).is_none();
            let fresh = (1..).map(|number| format!("{name}.{number}")).find(is_free).expect("a free name");
            symbol.set_name(&fresh);
            renamed.insert(name.clone(), fresh);
        }
        if let Some(fresh) = renamed.get(name) {
            name.clone_from(fresh);
        }
    }
}
