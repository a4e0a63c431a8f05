//! Facts that a pass records about a kernel for its host. The layout report shows each as one more key of the kernel,
//! or of one of its arguments, and `docs/schema/KEY.json` describes it.
//!
//! ```text
//! define spir_kernel void @k(ptr addrspace(1) %a) !kerf.sections !{!1, !2}
//! !1 = !{!"fusion", i32 1, !"{...}"}            ; key, version, JSON
//! !2 = !{!"promotion", i32 1, !"{...}", i32 0}  ; the same, about argument 0
//! ```

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::llvm::{Error, Function, Metadata, Param, Result};

const ATTACHMENT: &str = "kerf.sections";

/// What a section is about.
#[derive(Clone, Copy)]
pub enum Subject {
    Kernel(Function),
    Argument(Param),
}

impl Subject {
    fn split(self) -> (Function, Option<usize>) {
        match self {
            Subject::Kernel(function) => (function, None),
            Subject::Argument(param) => (param.function(), Some(param.index())),
        }
    }
}

pub trait Section: Serialize + Sized {
    const KEY: &str;
    /// Goes up when a reader of the old form would misread the new one.
    const VERSION: u32;

    fn to_json(&self) -> serde_json::Value {
        serde_json::to_value(self).expect("a section is plain data")
    }

    /// Replaces what was recorded under this key before.
    fn record(&self, subject: Subject) {
        store(subject, Self::KEY, Self::VERSION, &self.to_json());
    }

    fn is_on(kernel: Function) -> bool {
        nodes(kernel).into_iter().any(|node| is_about(node, Self::KEY, None))
    }

    fn read(subject: Subject) -> Result<Option<Self>>
    where
        Self: DeserializeOwned,
    {
        let (function, argument) = subject.split();
        let Some(node) = nodes(function).into_iter().find(|&node| is_about(node, Self::KEY, argument)) else {
            return Ok(None);
        };
        let raw = RawSection::parse(function, node)?;
        if raw.version != Self::VERSION {
            let versions = format!("'{}' has version {}, not {}", Self::KEY, raw.version, Self::VERSION);
            return Err(unreadable(function, &versions));
        }
        serde_json::from_value(raw.value).map_err(|cause| unreadable(function, &format!("'{}': {cause}", Self::KEY)))
    }
}

/// A section of any type.
pub struct RawSection {
    pub key: String,
    pub version: u32,
    pub value: serde_json::Value,
    /// `None` if it is about the kernel.
    pub argument: Option<usize>,
}

impl RawSection {
    /// In the order of recording.
    pub fn all(function: Function) -> Result<Vec<RawSection>> {
        nodes(function).into_iter().map(|node| RawSection::parse(function, node)).collect()
    }

    fn parse(function: Function, node: Metadata) -> Result<RawSection> {
        let decode = || {
            let fields = node.as_tuple()?;
            let (&[key, version, text], rest) = fields.split_first_chunk()?;
            let argument = match rest {
                [] => None,
                [index] => Some(index.as_u64().map(|i| i as usize).filter(|&i| i < function.param_count())?),
                _ => return None,
            };
            let value = serde_json::from_str(&text.as_string()?).ok()?;
            Some(RawSection { key: key.as_string()?, version: version.as_u64()?.try_into().ok()?, value, argument })
        };
        decode().ok_or_else(|| unreadable(function, "expected a key, a version, JSON and perhaps an argument's index"))
    }
}

/// For a kernel or argument that is made from another: records about `heir` what is recorded about `model` under `key`.
pub fn inherit(key: &str, model: Subject, heir: Subject) -> Result<()> {
    let (function, argument) = model.split();
    if let Some(raw) = RawSection::all(function)?.into_iter().find(|raw| raw.key == key && raw.argument == argument) {
        store(heir, key, raw.version, &raw.value);
    }
    Ok(())
}

fn store(subject: Subject, key: &str, version: u32, value: &serde_json::Value) {
    let (function, argument) = subject.split();
    let context = function.context();
    let text = value.to_string();
    let mut fields = vec![context.md_string(key), context.md_i32(version), context.md_string(&text)];
    fields.extend(argument.map(|index| context.md_i32(index as u32)));
    let mut nodes = nodes(function);
    match nodes.iter_mut().find(|node| is_about(**node, key, argument)) {
        Some(earlier) => *earlier = context.md_tuple(&fields),
        None => nodes.push(context.md_tuple(&fields)),
    }
    function.set_metadata(ATTACHMENT, context.md_tuple(&nodes));
}

/// For a clone that is to become a different kernel.
pub fn forget_all(function: Function) {
    function.set_metadata(ATTACHMENT, Metadata::NULL);
}

fn nodes(function: Function) -> Vec<Metadata> {
    function.metadata(ATTACHMENT).and_then(Metadata::as_tuple).unwrap_or_default()
}

fn is_about(node: Metadata, key: &str, argument: Option<usize>) -> bool {
    let fields = node.as_tuple().unwrap_or_default();
    fields.get(3).and_then(|index| index.as_u64()) == argument.map(|index| index as u64)
        && fields.first().and_then(|first| first.as_string()).is_some_and(|first| first == key)
}

/// The error for a section that this version of kerf cannot have written.
pub fn unreadable(function: Function, cause: &str) -> Error {
    let name = function.name();
    Error::new(format!("cannot read !{ATTACHMENT} of kernel '{name}': {cause}; compile it again from source"))
        .at(function.value())
}
