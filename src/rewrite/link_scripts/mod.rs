//! Links the files of `-kerf-source` into the module, keeps the scripts among them apart, and remembers what is in each
//! one's slots.

mod link;
mod renames;

use crate::kernel::element::script::{ROOT, Script};
use crate::kernel::journal::{self, Journal};
use crate::llvm::{Error, Flag, Module, OwnedModule, Result};
use crate::target;
use link::link;
use renames::Renames;

pub struct Sources {
    /// The lists of the host's module, which is source 0, as they were before linking.
    own: Option<Script>,
    files: Vec<SourceFile>,
}

struct SourceFile {
    path: String,
    /// Its entry in the journal. A script that is given twice is two scripts.
    request: String,
    script: Option<Script>,
    /// `None` if an earlier run linked it in.
    unlinked: Option<OwnedModule>,
}

fn about(path: &str) -> impl Fn(Error) -> Error {
    move |error| error.context(format!("{}={path}", Flag::Source))
}

impl SourceFile {
    /// The journal has this, followed by the new name, for each kernel or invokable that was renamed.
    fn renaming(&self, name: &str) -> String {
        format!("{}: {name} = ", self.request)
    }
}

impl Sources {
    pub fn read(module: Module) -> Result<Sources> {
        let mut sources = Sources { own: Script::read(module)?, files: Vec::new() };
        Flag::Source.claim_all();
        if target::is_host_side(module) {
            return Ok(sources);
        }
        let journal = Journal::of(module);
        for path in Flag::Source.values() {
            let source = OwnedModule::read(module.context(), &path).map_err(Error::new).map_err(about(&path))?;
            let script = Script::read(*source).map_err(about(&path))?;
            let request = match sources.files.iter().filter(|file| file.path == path).count() {
                0 => format!("link {path}"),
                copy => format!("link copy {copy} of {path}"),
            };
            let unlinked = if journal.has(&request) { None } else { Some(source) };
            sources.files.push(SourceFile { path, request, script, unlinked });
        }
        Ok(sources)
    }

    pub fn need_linking(&self) -> bool {
        self.files.iter().any(|file| file.unlinked.is_some())
    }

    /// Returns the warnings, which a rehearsal must not show.
    pub fn link_into(&self, module: Module) -> Result<Vec<Error>> {
        let mut warnings = Vec::new();
        for file in &self.files {
            let Some(source) = &file.unlinked else { continue };
            log::debug!("linking {}", file.path);
            let renames = link(module, source.duplicate()).map_err(about(&file.path))?;
            journal::record(module, &file.request);
            let Some(script) = &file.script else { continue };
            for name in script.kernels.iter().map(|kernel| &kernel.name).chain(&script.invokables) {
                if let Some(new) = renames.get(name) {
                    journal::record(module, &(file.renaming(name) + new));
                }
            }
            warnings.extend(lost_names(script, &renames).into_iter().map(Error::new).map(about(&file.path)));
        }
        Ok(warnings)
    }

    /// For each source, the present name of what `list` has in each slot.
    pub fn slots(&self, journal: &Journal, list: fn(&Script) -> Vec<&String>) -> Vec<Vec<String>> {
        let mut sources = vec![self.own.iter().flat_map(list).cloned().collect()];
        for file in &self.files {
            let present = |name: &String| journal.rest_of(&file.renaming(name)).unwrap_or(name).to_owned();
            sources.push(file.script.iter().flat_map(list).map(present).collect());
        }
        sources
    }
}

/// Warnings for what the runtime reaches by its old name, and would find in the earlier script.
fn lost_names(script: &Script, renames: &Renames) -> Vec<String> {
    let mut warnings = Vec::new();
    for (name, new) in script.variables.iter().filter_map(|(name, _)| renames.get_key_value(name)) {
        let cause = format!("an earlier script has '{name}' too, so this one's variable is now '{new}'");
        warnings.push(format!("{cause}; set it by that name or by its slot"));
    }
    if renames.contains_key(ROOT) && !script.exported_names().any(|name| name == ROOT) {
        warnings.push(format!("an earlier script has '{ROOT}' too, so the runtime no longer calls this one's"));
    }
    warnings
}
