//! What a Vulkan host needs to know of a kernel: a part of `layout.json`, or what [`crate::reflection`] finds.

use std::fs;
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

#[derive(Deserialize)]
struct Layout {
    version: u32,
    kernels: Vec<Kernel>,
}

#[derive(Default, Deserialize)]
pub struct Kernel {
    pub name: String,
    pub source_file: Option<String>,
    pub required_group_size: Option<[NonZeroU32; 3]>,
    pub local_bytes: u64,
    pub args: Vec<Usage>,
    pub vulkan: Shader,
}

impl Kernel {
    pub fn read(path: &Path, name: &str) -> Result<Self> {
        let unreadable = || format!("cannot read {}", path.display());
        let text = fs::read(path).with_context(unreadable)?;
        let layout: Layout = serde_json::from_slice(&text).with_context(unreadable)?;
        ensure!(layout.version == 1, "{} has version {}, not 1", path.display(), layout.version);
        let found = layout.kernels.into_iter().find(|kernel| kernel.name == name);
        let mut kernel = found.with_context(|| format!("{} has no kernel '{name}'", path.display()))?;
        kernel.vulkan.module = path.with_file_name(&kernel.vulkan.module);
        Ok(kernel)
    }
}

/// What the kernel does with an argument.
#[derive(Deserialize)]
pub struct Usage {
    #[serde(default)]
    pub written: bool,
}

#[derive(Default, Deserialize)]
pub struct Shader {
    pub module: PathBuf,
    pub entry_point: String,
    /// Members of Vulkan's feature and property structures that must be true.
    pub features: Vec<String>,
    /// The least `denormBehaviorIndependence` that the device must have.
    #[serde(default)]
    pub denorm_independence: Independence,
    pub push_constant_bytes: u32,
    /// Holds the by-value arguments when they do not fit in the push constants.
    pub argument_buffer: Option<ArgumentBuffer>,
    /// Whether the group size need not divide the global size.
    pub non_uniform: bool,
    /// Whether the range need not start at zero.
    pub global_offset: bool,
    pub args: Vec<Parameter>,
    pub launch_values: Vec<LaunchValue>,
    /// Absent from layouts of version 0.1.0.
    pub slices: Option<Slices>,
    pub required_sub_group_size: Option<u32>,
    #[serde(default)]
    pub variables: Vec<Variable>,
    pub printf: Option<PrintBuffer>,
    /// Present for a module in clspv's form, which is then launched as the clvk runtime would.
    #[serde(skip)]
    pub clvk: Option<Clvk>,
}

#[derive(Default)]
pub struct Clvk {
    /// Words in the push constants, each with its argument and its offset.
    pub facts: Vec<(usize, Fact, usize)>,
    /// The set, the binding and the contents of the module's constants.
    pub constants: Option<(u32, u32, Vec<u8>)>,
}

#[derive(Clone, Copy)]
pub enum Fact {
    Order,
    DataType,
    SamplerFlags,
}

#[derive(Deserialize)]
pub struct Slices {
    pub first_group_spec_ids: [u32; 3],
    pub group_count_spec_ids: [u32; 3],
}

/// At program scope, in global memory.
#[derive(Deserialize)]
pub struct Variable {
    pub name: String,
    pub binding: u32,
    pub bytes: usize,
    /// The rest is zeros.
    pub initial: Vec<u8>,
}

#[derive(Default, Deserialize)]
pub struct PrintBuffer {
    #[serde(skip)]
    pub set: u32,
    pub binding: u32,
    pub words_spec_id: Option<u32>,
    /// If the module has fixed its size.
    #[serde(skip)]
    pub bytes: Option<u32>,
    pub texts: Vec<Text>,
}

/// A format, with the bytes of each argument, or a string that is printed.
#[derive(Deserialize)]
pub struct Text {
    pub text: String,
    pub sizes: Vec<usize>,
}

/// Which widths of floats may treat subnormal numbers differently from the others. Each allows more than the last.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Independence {
    #[default]
    None,
    #[serde(rename = "32_bit_only")]
    Only32,
    All,
}

#[derive(Deserialize)]
pub struct ArgumentBuffer {
    pub binding: u32,
    pub bytes: usize,
    #[serde(skip)]
    pub is_uniform: bool,
}

/// Where an OpenCL argument goes.
#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Parameter {
    Buffer { binding: u32, present_spec_id: Option<u32> },
    Value { offset: usize, size: usize },
    Address { offset: usize },
    Local { spec_id: u32, element_bytes: NonZeroU32 },
    Image { binding: u32, shape: Shape, access: Access, format_spec_id: Option<u32>, size_spec_ids: Option<[u32; 3]> },
    Sampler { spec_id: Option<u32>, binding: Option<u32> },
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
pub enum Shape {
    #[serde(rename = "1d")]
    Line,
    #[serde(rename = "1d_array")]
    Lines,
    #[serde(rename = "1d_buffer")]
    Buffer,
    #[serde(rename = "2d")]
    Plane,
    #[serde(rename = "2d_array")]
    Planes,
    #[serde(rename = "3d")]
    Volume,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Access {
    ReadOnly,
    WriteOnly,
    ReadWrite,
}

/// A fact about the launch that Vulkan has no built-in variable for.
#[derive(Deserialize)]
pub struct LaunchValue {
    pub name: Quantity,
    #[serde(flatten)]
    pub delivery: Delivery,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Quantity {
    GroupSize,
    WorkDim,
    GlobalOffset,
    EnqueuedLocalSize,
    GlobalSize,
    RegionOffset,
    NumWorkgroups,
    RegionGroupOffset,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Delivery {
    /// In the push constants.
    Offset(usize),
    SpecIds(Vec<u32>),
}
