//! What a host must do to launch a kernel: the `vulkan` section of `layout.json`.

use std::collections::{BTreeSet, HashSet};

use rspirv::spirv::Op;
use serde::{Serialize, Serializer};

use super::features::Independence;
use super::objects::{Objects, Storage, object_of};
use crate::kernel::grid::{ArgumentKind, GridKernel, ImageAccess, Section};
use crate::llvm::{Attributed, Call, Error, Global, Result};
use crate::passes::vulkan::{arguments, bits, prepare, print};
use crate::target::vulkan::image::{ImageShape, Texel};
use crate::target::vulkan::{LaunchValue, Operation, Setting};

/// What every Vulkan device has room for.
const PUSH_CONSTANT_BYTES: u32 = 128;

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
    pub slices: Slices,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub required_sub_group_size: Option<u64>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub variables: Vec<ProgramVariable>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub printf: Option<PrintBuffer>,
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
    Local {
        spec_id: u32,
        element_bytes: u64,
    },
    Image(ImageParameter),
    Sampler {
        spec_id: u32,
    },
}

#[derive(Clone, Copy, Serialize)]
pub struct ImageParameter {
    pub binding: u32,
    #[serde(serialize_with = "shape_name")]
    pub shape: ImageShape,
    access: ImageAccess,
    format_spec_id: u32,
    /// A host may set these to the sizes, in the order of the coordinates, which spares the shader its queries.
    pub size_spec_ids: [u32; 3],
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
    fn new(global: Global, binding: u32) -> Result<ProgramVariable> {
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
    words_spec_id: u32,
    texts: Vec<print::Text>,
}

#[derive(Serialize)]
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
    SpecIds([u32; 3]),
}

impl Interface {
    /// The push constants hold the by-value arguments, if they fit, and then the launch values that are read.
    pub fn plan(kernel: &GridKernel, objects: &Objects) -> Result<Interface> {
        let non_uniform = kernel.function.has(prepare::NON_UNIFORM);
        let operations: HashSet<_> = kernel.function.calls().filter_map(Operation::of).collect();
        let slots = arguments::slots(kernel)?;
        let argument_bytes = slots.last().map_or(0, |last| last.offset + last.size.next_multiple_of(4));
        let (mut bindings, mut spec_ids, mut slots) = (0.., GROUP_SIZE_IDS.len() as u32.., slots.into_iter());
        let args = kernel.arguments().into_iter().filter_map(|argument| match argument.kind {
            ArgumentKind::Buffer(_) => {
                let is_tested = operations.contains(&Operation::Present(argument.param.index() as u32));
                let present_spec_id = if is_tested { spec_ids.next() } else { None };
                bindings.next().map(|binding| Parameter::Buffer { binding, present_spec_id })
            }
            ArgumentKind::Local => {
                let element_bytes =
                    objects.get(&argument.param.value()).map_or(4, |object| bits::width(object.element) / 8);
                spec_ids.next().map(|spec_id| Parameter::Local { spec_id, element_bytes })
            }
            ArgumentKind::Image(access) => {
                let texel_of = |call| match Operation::of(call)? {
                    Operation::Image(action, index) if index as usize == argument.param.index() => action.texel(),
                    _ => None,
                };
                let texel = kernel.function.calls().find_map(texel_of).unwrap_or(Texel::Float);
                let shape = ImageShape::of(argument.param.ty())?;
                Some(Parameter::Image(ImageParameter {
                    binding: bindings.next()?,
                    shape,
                    access,
                    format_spec_id: spec_ids.next()?,
                    size_spec_ids: [spec_ids.next()?, spec_ids.next()?, spec_ids.next()?],
                    texel,
                }))
            }
            ArgumentKind::Sampler => spec_ids.next().map(|spec_id| Parameter::Sampler { spec_id }),
            _ => slots.next().map(|slot| Parameter::Value { offset: slot.offset, size: slot.size }),
        });
        let args = args.collect();

        let pushed: BTreeSet<_> = operations.iter().copied().filter_map(pushed_value).collect();
        let fits = argument_bytes + pushed.iter().copied().map(size_of_value).sum::<u32>() <= PUSH_CONSTANT_BYTES;
        log::debug!("{argument_bytes} bytes of arguments; they fit in the push constants: {fits}");
        // The regions at the edge of a non-uniform range have smaller groups than the required ones.
        let fixed_group_size = kernel.required_group_size.filter(|_| !non_uniform);
        let [mut next_binding, mut next_spec_id] =
            [bindings, spec_ids].map(|mut numbers| move || numbers.next().expect("no end"));
        let argument_buffer = (!fits).then(|| ArgumentBuffer { binding: next_binding(), bytes: argument_bytes });
        let (mut variables, mut printf) = (Vec::new(), None);
        for object in objects.values() {
            match object.storage {
                Storage::Variable(global) => variables.push(ProgramVariable::new(global, next_binding())?),
                Storage::Print => {
                    let texts = Vec::from_iter(print::texts(kernel.function.module()));
                    printf = Some(PrintBuffer { binding: next_binding(), words_spec_id: next_spec_id(), texts });
                }
                _ => {}
            }
        }
        let [first_group_spec_ids, group_count_spec_ids] = [(); 2].map(|()| [(); 3].map(|()| next_spec_id()));
        let required_size = kernel.function.metadata("intel_reqd_sub_group_size");
        let mut interface = Interface {
            slices: Slices { first_group_spec_ids, group_count_spec_ids },
            required_sub_group_size: required_size.and_then(|node| node.as_tuple()?.first()?.as_u64()),
            variables,
            printf,
            module: file_name(&kernel.function.name()),
            entry_point: kernel.function.name(),
            features: BTreeSet::new(),
            denorm_independence: None,
            push_constant_bytes: if fits { argument_bytes } else { 0 },
            argument_buffer,
            non_uniform,
            global_offset: kernel.function.has(prepare::GLOBAL_OFFSET),
            args,
            launch_values: Vec::new(),
            fixed_group_size,
            atomically_written: kernel.function.calls().filter_map(atomically_written_argument).collect(),
        };
        if fixed_group_size.is_none() {
            let delivery = Delivery::SpecIds(GROUP_SIZE_IDS);
            interface.launch_values.push(LaunchSlot { name: LaunchValue::GroupSize, delivery });
        }
        for name in pushed {
            let delivery = Delivery::Offset(interface.push_constant_bytes);
            interface.launch_values.push(LaunchSlot { name, delivery });
            interface.push_constant_bytes += size_of_value(name);
        }
        Ok(interface)
    }

    pub fn image(&self, index: u32) -> ImageParameter {
        let Parameter::Image(image) = self.args[index as usize] else { unreachable!("only images have texels") };
        image
    }

    pub fn spec_id_of(&self, setting: Setting) -> u32 {
        let spec_id = match setting {
            Setting::PrintWords => self.printf.as_ref().map(|buffer| buffer.words_spec_id),
            Setting::Argument(index) => match self.args[index as usize] {
                Parameter::Buffer { present_spec_id, .. } => present_spec_id,
                Parameter::Image(ImageParameter { format_spec_id: spec_id, .. }) | Parameter::Sampler { spec_id } => {
                    Some(spec_id)
                }
                _ => None,
            },
        };
        spec_id.expect("a constant for each setting that is read")
    }

    pub fn push_constant_offset(&self, name: LaunchValue) -> Option<u32> {
        let slot = self.launch_values.iter().find(|slot| slot.name == name)?;
        if let Delivery::Offset(offset) = slot.delivery { Some(offset) } else { None }
    }
}

fn atomically_written_argument(call: Call) -> Option<usize> {
    match Operation::of(call)? {
        Operation::Atomic(op) if op != Op::AtomicLoad => Some(object_of(call).as_param()?.index()),
        _ => None,
    }
}

fn pushed_value(operation: Operation) -> Option<LaunchValue> {
    match operation {
        Operation::Launch(value, _) if value != LaunchValue::GroupSize => Some(value),
        _ => None,
    }
}

fn size_of_value(value: LaunchValue) -> u32 {
    if value == LaunchValue::WorkDim { 4 } else { 12 }
}

/// A name in IR can be any text, so all that a path might interpret is escaped.
fn file_name(kernel: &str) -> String {
    let escape =
        |c: char| if c.is_alphanumeric() || c == '_' { c.to_string() } else { format!("%{:X};", u32::from(c)) };
    kernel.chars().map(escape).collect::<String>() + ".spv"
}
