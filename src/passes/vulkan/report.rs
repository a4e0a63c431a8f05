//! Takes the layout report while kernels still have loads, stores and atomics, and keeps it for the last step.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json};

use super::step::pending;
use crate::analysis::layout::report::Report;
use crate::analysis::layout::{Layout, Settings};
use crate::kernel::grid::Section;
use crate::llvm::host::{Changed, Session};
use crate::llvm::{Error, Module, Result};
use crate::passes::{Definition, NoOptions, Phase};

pub const PASS: Definition = Definition {
    name: "kerf-vulkan-layout",
    summary: "Keep the layout report in the module, for layout.json",
    phase: Phase::Late,
    run: &NoOptions(run),
};

const METADATA: &str = "kerf.vulkan.layout";

fn run(session: &Session) -> Result<Changed> {
    let (module, context) = (session.module, session.module.context());
    if module.has_named_metadata(METADATA) && pending(module).is_empty() {
        return Ok(Changed::No);
    }
    // The limits are the device's, which only the host knows.
    let report = Report::new(&*session.analysis::<Layout>(&Settings::default())?)?;
    module.erase_named_metadata(METADATA);
    module.append_named_metadata(METADATA, context.md_strings(&[&serde_json::to_string(&report).expect("plain data")]));
    Ok(Changed::Yes)
}

/// The report as `layout.json` has it. It names only the members that the last step touches.
#[derive(Serialize, Deserialize)]
pub struct LayoutFile {
    version: u32,
    kernels: Vec<KernelRecord>,
    sections: Map<String, Json>,
    #[serde(flatten)]
    rest: Map<String, Json>,
}

#[derive(Serialize, Deserialize)]
struct KernelRecord {
    name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    source_file: Option<String>,
    #[serde(flatten)]
    rest: Map<String, Json>,
}

impl LayoutFile {
    pub fn read(module: Module) -> Result<LayoutFile> {
        let text = module.named_metadata(METADATA).first().and_then(|node| node.as_tuple()?.first()?.as_string());
        let missing = || Error::new(format!("the module has no readable !{METADATA}; run kerf-vulkan on it"));
        text.and_then(|text| serde_json::from_str(&text).ok()).ok_or_else(missing)
    }

    /// `None` for anything but a `layout.json` of this version.
    pub fn load(path: &Path) -> Option<LayoutFile> {
        serde_json::from_slice(&std::fs::read(path).ok()?).ok().filter(|layout: &LayoutFile| layout.version == 1)
    }

    /// Leaves only these kernels, each with its source file and one more section.
    pub fn complete<S: Section>(&mut self, source: &str, sections: &[(&str, &S)]) -> Result<()> {
        let mut known: HashMap<_, _> = self.kernels.drain(..).map(|it| (it.name.clone(), it)).collect();
        for &(name, section) in sections {
            let absent = || Error::new(format!("!{METADATA} lacks kernel '{name}'; compile it again from source"));
            let mut kernel = known.remove(name).ok_or_else(absent)?;
            kernel.source_file = Some(source.to_owned());
            kernel.rest.insert(S::KEY.to_owned(), section.to_json());
            self.kernels.push(kernel);
        }
        self.sections.insert(S::KEY.to_owned(), S::VERSION.into());
        Ok(())
    }

    /// Notes that a kernel writes an argument which its source only reads.
    pub fn mark_written(&mut self, kernel: usize, argument: usize) {
        let args = self.kernels[kernel].rest.get_mut("args");
        if let Some(written) = args.and_then(|args| args.get_mut(argument)?.get_mut("written")) {
            *written = true.into();
        }
    }

    /// Takes over the kernels that other source files put into an earlier layout, unless their names are taken. Returns
    /// the names of the kernels that are lost, by source file.
    ///
    /// A kernel that this file no longer has is reported too. An edit may have removed it, but so may other `-D` flags, or
    /// a file of the same name in another folder.
    pub fn merge(&mut self, is_own: impl Fn(&str) -> bool, earlier: LayoutFile) -> BTreeMap<String, Vec<String>> {
        let names: HashSet<_> = self.kernels.iter().map(|kernel| kernel.name.clone()).collect();
        let (mut kept, mut lost) = (Vec::new(), BTreeMap::<_, Vec<_>>::new());
        for kernel in earlier.kernels {
            let source = kernel.source_file.as_deref();
            match (source.is_none_or(&is_own), names.contains(&kernel.name)) {
                (true, true) => {} // It was compiled again.
                (false, false) => kept.push(kernel),
                _ => lost.entry(source.unwrap_or("an earlier file").to_owned()).or_default().push(kernel.name),
            }
        }
        if !kept.is_empty() {
            self.adopt(kept, earlier.sections);
        }
        lost
    }

    /// The result does not depend on which file was compiled last.
    fn adopt(&mut self, kernels: Vec<KernelRecord>, sections: Map<String, Json>) {
        self.kernels.extend(kernels);
        self.kernels.sort_by(|left, right| left.source_file.cmp(&right.source_file));
        for (key, version) in sections {
            self.sections.entry(key).or_insert(version);
        }
        // The remaining lists and counts describe one module, and no Vulkan host needs them.
        for value in self.rest.values_mut() {
            match value {
                Json::Array(list) => list.clear(),
                Json::Number(_) => *value = 0.into(),
                _ => {}
            }
        }
    }

    pub fn to_text(&self) -> String {
        serde_json::to_string_pretty(self).expect("plain data") + "\n"
    }
}
