//! What a host must do to launch a kernel. It is written as the `vulkan` section of `layout.json`, or as clspv's
//! reflection records.

use std::collections::BTreeSet;

use serde::{Serialize, Serializer};

use super::features::Independence;
use crate::kernel::grid::{ImageAccess, Section};
use crate::llvm::{Error, Global, Result};
use crate::passes::vulkan::print;
use crate::target::vulkan::image::{ImageShape, Texel};
use crate::target::vulkan::{LaunchValue, Setting};

/// The work-group size has the ids before those of arguments.
pub const GROUP_SIZE_IDS: [u32; 3] = [0, 1, 2];

#[derive(Serialize)]
pub struct Interface {
    pub module: String,
    pub entry_point: String,
    pub features: BTreeSet<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub denorm_independence: Option<Independence>,
    pub push_constant_bytes: u32,
    pub argument_buffer: Option<ArgumentBuffer>,
    pub non_uniform: bool,
    pub global_offset: bool,
    pub args: Vec<Parameter>,
    pub launch_values: Vec<LaunchSlot>,
    pub slices: Option<Slices>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub required_sub_group_size: Option<u64>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub variables: Vec<ProgramVariable>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub printf: Option<PrintBuffer>,
    /// The offset at which the by-value arguments start.
    #[serde(skip)]
    pub first_value: u32,
    /// `None` if the host chooses.
    #[serde(skip)]
    pub fixed_group_size: Option<[u32; 3]>,
    /// Indices of arguments. A sequentially consistent load writes too, which the layout report cannot know.
    #[serde(skip)]
    pub atomically_written: Vec<usize>,
}

impl Section for Interface {
    const KEY: &str = "vulkan";
    const VERSION: u32 = 1;
}

#[derive(Serialize)]
pub struct ArgumentBuffer {
    pub binding: u32,
    pub bytes: u32,
    #[serde(skip)]
    pub is_uniform: bool,
}

/// Where a kernel finds a [`Setting`]. `layout.json` has only specialization constants.
#[derive(Clone, Copy, Serialize)]
#[serde(untagged)]
pub enum Source {
    SpecId(u32),
    /// At this offset in the push constants.
    Pushed(u32),
    /// Its upper half is the word at this offset, and its lower half the next.
    PushedHalves(u32),
    Fixed(u32),
}

#[derive(Clone, Copy, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Parameter {
    Buffer {
        binding: u32,
        /// Only if the kernel asks whether it is null.
        #[serde(skip_serializing_if = "Option::is_none")]
        present_spec_id: Option<u32>,
    },
    Value {
        offset: u32,
        size: u32,
    },
    /// A buffer's device address, among the values.
    Address {
        offset: u32,
    },
    Local {
        spec_id: u32,
        element_bytes: u64,
    },
    Image(ImageParameter),
    Sampler {
        #[serde(rename = "spec_id")]
        flags: Source,
        /// clvk binds a Vulkan sampler, which the shader ignores.
        #[serde(skip)]
        binding: Option<u32>,
    },
}

#[derive(Clone, Copy, Serialize)]
pub struct ImageParameter {
    pub binding: u32,
    #[serde(serialize_with = "shape_name")]
    pub shape: ImageShape,
    pub access: ImageAccess,
    #[serde(rename = "format_spec_id")]
    pub format: Source,
    /// A host may set these to the sizes, in the order of the coordinates, which spares the shader its queries.
    pub size_spec_ids: Option<[u32; 3]>,
    /// One that it is accessed as, for the queries to share.
    #[serde(skip)]
    pub texel: Texel,
}

fn shape_name<S: Serializer>(shape: &ImageShape, serializer: S) -> std::result::Result<S::Ok, S::Error> {
    serializer.serialize_str(&shape.name())
}

/// For a host that cuts more groups than one dispatch can have into several.
#[derive(Clone, Copy, Serialize)]
pub struct Slices {
    pub first_group_spec_ids: [u32; 3],
    pub group_count_spec_ids: [u32; 3],
}

#[derive(Serialize)]
pub struct ProgramVariable {
    pub name: String,
    pub binding: u32,
    bytes: u64,
    /// Without the zeros at its end.
    initial: Vec<u8>,
}

impl ProgramVariable {
    pub fn new(global: Global, binding: u32) -> Result<ProgramVariable> {
        let (name, bytes) = (global.name(), global.module().data_layout().alloc_size(global.value_type()));
        let known = if global.initializer().is_some_and(|it| it.is_zero()) { 0 } else { bytes };
        let initial: Option<Vec<_>> =
            (0..known).map(|at| global.read_initializer(global.context().i8(), at).map(|it| it as u8)).collect();
        let mut initial = initial
            .ok_or_else(|| Error::new(format!("the variable '{name}' holds addresses; keep indices instead")))?;
        initial.truncate(initial.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1));
        Ok(ProgramVariable { name, binding, bytes, initial })
    }
}

#[derive(Serialize)]
pub struct PrintBuffer {
    pub binding: u32,
    #[serde(skip)]
    pub set: u32,
    #[serde(rename = "words_spec_id")]
    pub words: Source,
    pub texts: Vec<print::Text>,
}

#[derive(Clone, Serialize)]
pub struct LaunchSlot {
    pub name: LaunchValue,
    #[serde(flatten)]
    pub delivery: Delivery,
}

/// How the host hands over a launch value.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Delivery {
    /// In the push constants.
    Offset(u32),
    /// One for each of its words.
    SpecIds([u32; 3]),
}

impl Interface {
    pub fn image(&self, index: u32) -> ImageParameter {
        let Parameter::Image(image) = self.args[index as usize] else { unreachable!("only images have texels") };
        image
    }

    pub fn source_of(&self, setting: Setting) -> Source {
        let Setting::Argument(index) = setting else { return self.printf.as_ref().expect("a buffer").words };
        match self.args[index as usize] {
            // Only a host that can pass null says whether it did.
            Parameter::Buffer { present_spec_id, .. } => present_spec_id.map_or(Source::Fixed(1), Source::SpecId),
            Parameter::Image(ImageParameter { format: source, .. }) | Parameter::Sampler { flags: source, .. } => {
                source
            }
            _ => unreachable!("no other argument has a setting"),
        }
    }

    pub fn delivery_of(&self, name: LaunchValue) -> Delivery {
        self.launch_values.iter().find(|slot| slot.name == name).expect("a place for each value that is read").delivery
    }

    /// Whether any argument is in a descriptor set.
    pub fn binds_arguments(&self) -> bool {
        let is_bound =
            |it: &Parameter| matches!(it, Parameter::Buffer { .. } | Parameter::Image(_) | Parameter::Sampler { .. });
        self.argument_buffer.is_some() || self.args.iter().any(is_bound)
    }
}
