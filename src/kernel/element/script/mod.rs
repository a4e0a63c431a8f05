//! RenderScript's `#rs_*` named metadata, as plain data. docs/renderscript.md describes the format.
//!
//! It names symbols by string, and optimisation may have deleted them.

mod merge;
mod read;
pub mod runtime;
mod write;

use super::kernel::Specials;

const PRAGMAS: &str = "#pragma";
const VARIABLES: &str = "#rs_export_var";
const OBJECT_SLOTS: &str = "#rs_object_slots";
const INVOKABLES: &str = "#rs_export_func";
const KERNEL_NAMES: &str = "#rs_export_foreach_name";
const SIGNATURES: &str = "#rs_export_foreach";
const REDUCTIONS: &str = "#rs_export_reduce";
const REDUCTIONS_2016: &str = "#rs_export_reduce_new";
const THREADABLE: &str = "#rs_is_threadable";
const CHECKSUM: &str = "#rs_build_checksum";
const WRAPPER: &str = "#rs_wrapper";
const TYPES: &str = "#rs_export_type";

/// The kernel that owns slot 0.
pub const ROOT: &str = "root";
/// The text from which the runtime reads what a script exports.
pub const INFO_SYMBOL: &str = ".rs.info";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Script {
    pub pragmas: Vec<(String, String)>,
    /// Each name, and its type if given.
    pub variables: Vec<(String, Option<String>)>,
    /// The variables that hold reference-counted handles.
    pub object_slots: Vec<u32>,
    pub invokables: Vec<String>,
    pub kernels: Vec<ForEach>,
    pub reductions: Vec<Reduce>,
    pub simple_reductions: Vec<String>,
    /// From the months when general reductions were "new" and lived beside simple ones.
    pub has_2016_spelling: bool,
    pub threadable: Option<bool>,
    pub checksum: Option<String>,
}

/// A kernel that maps elements. Its place in the list is its *slot*, by which an app launches it.
#[derive(Clone, Debug, PartialEq)]
pub struct ForEach {
    pub name: String,
    pub signature: Signature,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Reduce {
    pub name: String,
    /// Of the accumulator's data, in bytes.
    pub size: u32,
    pub accumulator: String,
    pub signature: Signature,
    pub initializer: Option<String>,
    pub combiner: Option<String>,
    pub outconverter: Option<String>,
    pub halter: Option<String>,
}

impl Reduce {
    /// The named combiner, or else the one that `kerf-combiner` makes. The metadata never lists that one.
    pub fn combiner_name(&self) -> String {
        self.combiner.clone().unwrap_or_else(|| format!("{}.combiner", self.accumulator))
    }
}

/// Which parameters a kernel has, as a bit mask.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Signature(pub u32);

impl Signature {
    pub const IN: u32 = 1;
    pub const OUT: u32 = 2;
    pub const USER: u32 = 4;
    pub const BY_VALUE: u32 = 32;
    const CONTEXT: u32 = 128;
    const COORDINATES: [u32; 3] = [8, 16, 64];
    pub const SPECIALS: u32 = 128 | 8 | 16 | 64;

    /// `bits`, and those of the special parameters: the context and the coordinates.
    pub fn new(bits: u32, specials: Specials) -> Signature {
        Signature(specials.pick(Self::CONTEXT, Self::COORDINATES).into_iter().fold(bits, |all, bit| all | bit))
    }

    pub fn has(self, bit: u32) -> bool {
        self.0 & bit != 0
    }

    pub fn specials(self) -> Specials {
        Specials { context: self.has(Self::CONTEXT), coordinates: Self::COORDINATES.map(|bit| self.has(bit)) }
    }
}

impl Script {
    pub fn is_threadable(&self) -> bool {
        self.threadable.unwrap_or(true)
    }

    /// Appends a kernel, after a dummy `root` if slot 0 is still free.
    pub fn add_kernel(&mut self, kernel: ForEach) {
        if self.kernels.is_empty() && kernel.name != ROOT {
            self.kernels.push(ForEach { name: ROOT.to_owned(), signature: Signature(0) });
        }
        self.kernels.push(kernel);
    }
}

impl ForEach {
    pub fn is_dummy_root(&self) -> bool {
        self.name == ROOT && self.signature.0 == 0
    }
}
