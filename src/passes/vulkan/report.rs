//! Takes the layout report while kernels still have loads, stores and atomics, and keeps it for the last step.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json};

use super::pending;
use crate::analysis::layout::{Layout, Settings};
use crate::kernel::grid::Section;
use crate::llvm::host::{Changed, Session};
use crate::llvm::{Error, Module, Result};
use crate::passes::layout::Report;
use crate::passes::{Action, Definition, Options, Phase};

pub const PASS: Definition = Definition {
    name: "kerf-vulkan-layout",
    summary: "Keep the layout report in the module, for layout.json",
    options: &[],
    action: Action::Pass(Phase::Late, run),
};

const METADATA: &str = "kerf.vulkan.layout";

fn run(session: &Session, _: &Options) -> Result<Changed> {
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

/// A kept report. It names only the members that the last step touches.
#[derive(Serialize, Deserialize)]
pub struct Kept {
    version: u32,
    kernels: Vec<Kernel>,
    sections: Map<String, Json>,
    #[serde(flatten)]
    rest: Map<String, Json>,
}

#[derive(Serialize, Deserialize)]
struct Kernel {
    name: String,
    #[serde(flatten)]
    rest: Map<String, Json>,
}

impl Kept {
    pub fn read(module: Module) -> Result<Kept> {
        let text = module.named_metadata(METADATA).first().and_then(|node| node.as_tuple()?.first()?.as_string());
        let missing = || Error::new(format!("the module has no readable !{METADATA}; run kerf-vulkan on it"));
        text.and_then(|text| serde_json::from_str(&text).ok()).ok_or_else(missing)
    }

    /// The text of the report about these kernels, each with one more section.
    pub fn into_text<'a, S: Section + 'a>(
        mut self,
        sections: impl Iterator<Item = (&'a str, &'a S)>,
    ) -> Result<String> {
        let mut known: std::collections::HashMap<_, _> =
            self.kernels.drain(..).map(|it| (it.name.clone(), it)).collect();
        for (name, section) in sections {
            let absent = || Error::new(format!("!{METADATA} lacks kernel '{name}'; compile it again from source"));
            let mut kernel = known.remove(name).ok_or_else(absent)?;
            kernel.rest.insert(S::KEY.to_owned(), section.to_json());
            self.kernels.push(kernel);
        }
        self.sections.insert(S::KEY.to_owned(), S::VERSION.into());
        Ok(serde_json::to_string_pretty(&self).expect("plain data") + "\n")
    }
}
