//! What a host must do to launch a kernel: the `vulkan` section of `layout.json`.

use std::collections::{BTreeSet, HashSet};

use rspirv::spirv::Op;
use serde::Serialize;

use super::features::Independence;
use super::objects::{Objects, object_of};
use crate::kernel::grid::{ArgumentKind, GridKernel, Section};
use crate::llvm::{Attributed, Call, Result};
use crate::passes::vulkan::{arguments, bits, prepare};
use crate::target::vulkan::{LaunchValue, Operation};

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
            _ => slots.next().map(|slot| Parameter::Value { offset: slot.offset, size: slot.size }),
        });
        let args = args.collect();

        let pushed: BTreeSet<_> = operations.iter().copied().filter_map(pushed_value).collect();
        let fits = argument_bytes + pushed.iter().copied().map(size_of_value).sum::<u32>() <= PUSH_CONSTANT_BYTES;
        log::debug!("{argument_bytes} bytes of arguments; they fit in the push constants: {fits}");
        // The regions at the edge of a non-uniform range have smaller groups than the required ones.
        let fixed_group_size = kernel.required_group_size.filter(|_| !non_uniform);
        let mut interface = Interface {
            module: file_name(&kernel.function.name()),
            entry_point: kernel.function.name(),
            features: BTreeSet::new(),
            denorm_independence: None,
            push_constant_bytes: if fits { argument_bytes } else { 0 },
            argument_buffer: (!fits).then_some(ArgumentBuffer { binding: bindings.start, bytes: argument_bytes }),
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
