//! Gives each argument and each value from the host its binding, its specialization constant or its offset.
//!
//! ```text
//! push constants, kerf's form:   | by-value arguments | launch values |
//! push constants, for clvk:      | launch values of the module | formats and sampler flags | by-value arguments |
//! ```
//!
//! Arguments that do not fit go to a buffer, at the same offsets.

use std::collections::{BTreeSet, HashSet};

use rspirv::spirv::Op;

use super::interface::{ArgumentBuffer, Delivery, GROUP_SIZE_IDS, ImageParameter, Interface, LaunchSlot, Parameter};
use super::interface::{PrintBuffer, ProgramVariable, Slices, Source};
use super::objects::{Objects, Storage, object_of};
use crate::kernel::grid::{Argument, ArgumentKind, GridKernel};
use crate::llvm::{Attributed, Call, Error, Function, Result};
use crate::passes::vulkan::{arguments, bits, physical, prepare, print};
use crate::target::vulkan::image::{ImageShape, Texel};
use crate::target::vulkan::{LaunchValue, Operation, Setting};

/// What every Vulkan device has room for.
pub const PUSH_CONSTANT_BYTES: u32 = 128;

/// Under clvk it follows the ids of the group size.
const WORK_DIM_ID: u32 = 3;

/// What all kernels of a module for clvk have in common.
pub struct Clvk {
    /// clvk hands every kernel the same ones, in the same places.
    pub launch_values: Vec<LaunchSlot>,
    pub push_constant_bytes: u32,
    pub uniform_bytes: u32,
    pub print_bytes: u32,
}

/// For [`Clvk::launch_values`]: all that these kernels read.
pub fn shared_launch_values(kernels: &[GridKernel]) -> Vec<LaunchSlot> {
    let operations = kernels.iter().flat_map(|kernel| kernel.function.calls().filter_map(Operation::of));
    let mut names: BTreeSet<_> = operations.filter_map(pushed_value).collect();
    let mut slots = vec![LaunchSlot { name: LaunchValue::GroupSize, delivery: Delivery::SpecIds(GROUP_SIZE_IDS) }];
    if names.remove(&LaunchValue::WorkDim) {
        slots.push(LaunchSlot { name: LaunchValue::WorkDim, delivery: Delivery::SpecIds([WORK_DIM_ID; 3]) });
    }
    slots.extend(push(names, &mut 0));
    slots
}

/// Places launch values at `end`, and moves that on.
fn push(names: BTreeSet<LaunchValue>, end: &mut u32) -> Vec<LaunchSlot> {
    let place = |name| LaunchSlot { name, delivery: Delivery::Offset(take(end, size_of_value(name))) };
    names.into_iter().map(place).collect()
}

fn take(next: &mut u32, count: u32) -> u32 {
    std::mem::replace(next, *next + count)
}

/// With `clvk`, the interface keeps to that runtime's ABI.
pub fn plan(kernel: &GridKernel, objects: &Objects, clvk: Option<&Clvk>) -> Result<Interface> {
    let function = kernel.function;
    let mut placer = Placer::new(function, objects, clvk);
    let resources: Vec<_> = kernel.arguments().iter().map(|argument| placer.resource(argument)).collect();

    let (first_value, slots) = (placer.pushed_bytes, arguments::slots(kernel)?);
    let values_end = first_value + slots.last().map_or(0, |last| last.offset + last.size.next_multiple_of(4));
    let mut values = slots.into_iter().map(|slot| match (first_value + slot.offset, slot.is_address()) {
        (offset, true) => Parameter::Address { offset },
        (offset, false) => Parameter::Value { offset, size: slot.size },
    });
    let args = resources.into_iter().filter_map(|resource| resource.or_else(|| values.next())).collect();

    let own_values = placer.operations.iter().copied().filter_map(pushed_value).filter(|_| clvk.is_none());
    let own_values: BTreeSet<_> = own_values.collect();
    let wanted = values_end + own_values.iter().copied().map(size_of_value).sum::<u32>();
    let argument_buffer = placer.argument_buffer(wanted, values_end)?;
    let mut push_constant_bytes = if argument_buffer.is_none() { values_end } else { first_value };

    let non_uniform = function.has(prepare::NON_UNIFORM);
    // The regions at the edge of a non-uniform range have smaller groups than the required ones.
    let fixed_group_size = kernel.required_group_size.filter(|_| !non_uniform);
    let mut launch_values = clvk.map_or(Vec::new(), |clvk| clvk.launch_values.clone());
    if fixed_group_size.is_none() && clvk.is_none() {
        launch_values.push(LaunchSlot { name: LaunchValue::GroupSize, delivery: Delivery::SpecIds(GROUP_SIZE_IDS) });
    }
    launch_values.extend(push(own_values, &mut push_constant_bytes));

    let (variables, printf) = placer.buffers_of_module()?;
    let required_size = function.metadata("intel_reqd_sub_group_size");
    Ok(Interface {
        // clvk cuts a launch into regions instead.
        slices: clvk
            .is_none()
            .then(|| Slices { first_group_spec_ids: placer.spec_ids(), group_count_spec_ids: placer.spec_ids() }),
        required_sub_group_size: required_size.and_then(|node| node.as_tuple()?.first()?.as_u64()),
        variables,
        printf,
        module: file_name(&function.name()),
        entry_point: function.name(),
        features: BTreeSet::new(),
        denorm_independence: None,
        push_constant_bytes,
        argument_buffer,
        non_uniform,
        global_offset: function.has(prepare::GLOBAL_OFFSET),
        args,
        launch_values,
        first_value,
        fixed_group_size,
        atomically_written: function.calls().filter_map(atomically_written_argument).collect(),
    })
}

struct Placer<'a> {
    function: Function,
    objects: &'a Objects,
    clvk: Option<&'a Clvk>,
    operations: HashSet<Operation>,
    next_binding: u32,
    next_spec_id: u32,
    /// Ahead of the by-value arguments.
    pushed_bytes: u32,
}

impl<'a> Placer<'a> {
    fn new(function: Function, objects: &'a Objects, clvk: Option<&'a Clvk>) -> Self {
        let shared = clvk.iter().flat_map(|clvk| &clvk.launch_values);
        let pushed = shared.filter(|slot| matches!(slot.delivery, Delivery::Offset(_)));
        Placer {
            function,
            objects,
            clvk,
            operations: function.calls().filter_map(Operation::of).collect(),
            next_binding: 0,
            next_spec_id: if clvk.is_some() { WORK_DIM_ID + 1 } else { GROUP_SIZE_IDS.len() as u32 },
            pushed_bytes: pushed.map(|slot| size_of_value(slot.name)).sum(),
        }
    }

    fn binding(&mut self) -> u32 {
        take(&mut self.next_binding, 1)
    }

    fn spec_id(&mut self) -> u32 {
        take(&mut self.next_spec_id, 1)
    }

    fn spec_ids(&mut self) -> [u32; 3] {
        [(); 3].map(|()| self.spec_id())
    }

    /// `None` for an argument that is passed by value.
    fn resource(&mut self, argument: &Argument) -> Option<Parameter> {
        let (param, is_own_form) = (argument.param, self.clvk.is_none());
        let index = param.index() as u32;
        Some(match argument.kind {
            ArgumentKind::Buffer(_) if !physical::is_enabled(self.function) => {
                let is_tested = is_own_form && self.operations.contains(&Operation::Present(index));
                Parameter::Buffer { present_spec_id: is_tested.then(|| self.spec_id()), binding: self.binding() }
            }
            ArgumentKind::Local => {
                // clvk rounds the number of elements down, so it is asked for bytes.
                let element_bytes = self.objects.get(&param.value()).map_or(4, |it| bits::width(it.element) / 8);
                Parameter::Local { spec_id: self.spec_id(), element_bytes: if is_own_form { element_bytes } else { 1 } }
            }
            ArgumentKind::Image(access) => {
                let texel_of = |call| match Operation::of(call)? {
                    Operation::Image(action, image) if image == index => action.texel(),
                    _ => None,
                };
                Parameter::Image(ImageParameter {
                    binding: self.binding(),
                    shape: ImageShape::of(param.ty()).expect("an image that is supported"),
                    access,
                    format: self.setting(index, Source::PushedHalves, 8),
                    size_spec_ids: is_own_form.then(|| self.spec_ids()),
                    texel: self.function.calls().find_map(texel_of).unwrap_or(Texel::Float),
                })
            }
            ArgumentKind::Sampler => {
                let binding = (!is_own_form).then(|| self.binding());
                Parameter::Sampler { flags: self.setting(index, Source::Pushed, 4), binding }
            }
            _ => return None,
        })
    }

    /// clvk pushes an argument's setting in so many `bytes`, which only one that is read is worth.
    fn setting(&mut self, index: u32, pushed: fn(u32) -> Source, bytes: u32) -> Source {
        if self.clvk.is_none() {
            Source::SpecId(self.spec_id())
        } else if self.operations.contains(&Operation::Setting(Setting::Argument(index))) {
            pushed(take(&mut self.pushed_bytes, bytes))
        } else {
            Source::Fixed(0)
        }
    }

    /// `None` if the push constants have room for the `wanted` bytes.
    fn argument_buffer(&mut self, wanted: u32, bytes: u32) -> Result<Option<ArgumentBuffer>> {
        let room = self.clvk.map_or(PUSH_CONSTANT_BYTES, |clvk| clvk.push_constant_bytes);
        log::debug!("{wanted} bytes of arguments and launch values, and room for {room} in the push constants");
        if self.pushed_bytes > room {
            let problem = format!("its images and samplers need {} bytes of push constants", self.pushed_bytes);
            return Err(Error::new(format!("{problem}, and the device has {room}; pass fewer")));
        }
        if wanted <= room {
            return Ok(None);
        }
        let is_uniform = self.clvk.is_some_and(|clvk| bytes <= clvk.uniform_bytes);
        if let Some(clvk) = self.clvk.filter(|_| !is_uniform && physical::is_enabled(self.function)) {
            let problem = format!("its arguments need {bytes} bytes, and the device has {}", clvk.uniform_bytes);
            return Err(Error::new(format!("{problem}; pass them in a buffer")));
        }
        Ok(Some(ArgumentBuffer { binding: self.binding(), bytes, is_uniform }))
    }

    fn buffers_of_module(&mut self) -> Result<(Vec<ProgramVariable>, Option<PrintBuffer>)> {
        let (mut variables, mut printf) = (Vec::new(), None);
        for object in self.objects.values() {
            match (&object.storage, self.clvk) {
                (&Storage::Variable(global), None) => variables.push(ProgramVariable::new(global, self.binding())?),
                (Storage::Variable(global), Some(_)) => {
                    let problem = format!("clvk has no variables at program scope, such as '{}'", global.name());
                    return Err(Error::new(format!("{problem}; make it `constant`, or pass a buffer")));
                }
                (Storage::Print, clvk) => {
                    let (binding, words) = match clvk {
                        Some(clvk) => (0, Source::Fixed((clvk.print_bytes / 4).saturating_sub(1))),
                        None => (self.binding(), Source::SpecId(self.spec_id())),
                    };
                    let texts = Vec::from_iter(print::texts(self.function.module()));
                    printf = Some(PrintBuffer { binding, set: 0, words, texts });
                }
                _ => {}
            }
        }
        Ok((variables, printf))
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
