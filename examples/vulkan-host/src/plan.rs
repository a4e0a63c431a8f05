//! From the layout and a launch to what Vulkan is given: bindings, push constants and specialization constants.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use ash::vk;

use crate::image::Image;
use crate::layout::{Access, Delivery, Kernel, Parameter};
use crate::range::{Extent, Range, Region};
use crate::request::{Argument, Request};

pub struct LaunchPlan {
    pub bindings: Vec<Binding>,
    pub dispatches: Vec<Dispatch>,
}

/// A storage buffer or an image in descriptor set 0.
pub struct Binding {
    pub number: u32,
    pub contents: Vec<u8>,
    /// The file that the contents came from. Buffers that have the same one are one buffer.
    pub file: Option<PathBuf>,
    pub image: Option<Image>,
    /// Where the contents go afterwards.
    pub destination: Option<Destination>,
}

#[derive(PartialEq)]
pub enum Destination {
    File(PathBuf),
    Variable(VariableKey),
    Printer,
}

/// The layout, the source file and the variable. One that was compiled again in another form starts anew.
pub type VariableKey = (PathBuf, Option<String>, String, usize, Vec<u8>);

/// What earlier launches left in the variables of their programs.
pub type Variables = HashMap<VariableKey, Vec<u8>>;

impl Binding {
    fn new(number: u32, contents: Vec<u8>, destination: Option<Destination>) -> Self {
        Self { number, contents, file: None, image: None, destination }
    }

    fn from_file(number: u32, path: &Path, is_output: bool) -> Result<Self> {
        let contents = fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
        Ok(Self {
            file: Some(path.into()),
            ..Self::new(number, contents, is_output.then(|| Destination::File(path.into())))
        })
    }

    pub fn descriptor_type(&self) -> vk::DescriptorType {
        self.image.map_or(vk::DescriptorType::STORAGE_BUFFER, |image| image.descriptor_type())
    }
}

pub struct Dispatch {
    pub groups: Extent,
    pub constants: Constants,
}

#[derive(Clone)]
pub struct Constants {
    pub push: Vec<u8>,
    /// Ids and values.
    pub specialization: Vec<(u32, u32)>,
}

impl LaunchPlan {
    pub fn new(
        kernel: &Kernel,
        request: &Request,
        limits: &vk::PhysicalDeviceLimits,
        variables: &Variables,
    ) -> Result<Self> {
        let range = Range::new(kernel, request, limits)?;
        let (mut bindings, mut constants) = place_arguments(kernel, &request.args, limits)?;
        for variable in &kernel.vulkan.variables {
            let key = (
                request.layout.clone(),
                kernel.source_file.clone(),
                variable.name.clone(),
                variable.bytes,
                variable.initial.clone(),
            );
            let mut contents = variables.get(&key).unwrap_or(&variable.initial).clone();
            contents.resize(variable.bytes, 0);
            bindings.push(Binding::new(variable.binding, contents, Some(Destination::Variable(key))));
        }
        if let Some(buffer) = &kernel.vulkan.printf {
            let words = request.printf_bytes / 4;
            constants.specialization.push((buffer.words_spec_id, words));
            bindings.push(Binding::new(buffer.binding, vec![0; 4 + 4 * words as usize], Some(Destination::Printer)));
        }
        let mut plan = Self { bindings, dispatches: Vec::new() };
        for region in range.regions() {
            let whole = dispatch(kernel, &range, &region, constants.clone())?;
            plan.dispatches.extend(slice(kernel, &region, whole, limits.max_compute_work_group_count));
        }
        plan.check_limits(kernel, request, range.local, limits)?;
        Ok(plan)
    }

    /// Vulkan leaves the behaviour undefined beyond its limits, rather than failing.
    fn check_limits(
        &self,
        kernel: &Kernel,
        request: &Request,
        group: Extent,
        limits: &vk::PhysicalDeviceLimits,
    ) -> Result<()> {
        let within = |what: &str, needed: u64, limit: u32| {
            ensure!(needed <= limit.into(), "it needs {needed} {what}, and the device allows {limit}");
            Ok(())
        };
        for (side, limit) in group.into_iter().zip(limits.max_compute_work_group_size) {
            within("work-items along a group's side", side.into(), limit)?;
        }
        for dispatch in &self.dispatches {
            for (count, limit) in dispatch.groups.into_iter().zip(limits.max_compute_work_group_count) {
                within("groups in one dimension", count.into(), limit)?;
            }
        }
        let work_items = group.map(u64::from).iter().product();
        within("work-items in a group", work_items, limits.max_compute_work_group_invocations)?;
        let local_arguments = request.args.iter().map(|argument| match argument {
            Argument::Local(bytes) => bytes.get().into(),
            _ => 0,
        });
        let local_bytes = kernel.local_bytes + local_arguments.sum::<u64>();
        within("bytes of local memory", local_bytes, limits.max_compute_shared_memory_size)?;
        within("bytes of push constants", kernel.vulkan.push_constant_bytes.into(), limits.max_push_constants_size)?;
        let count = |types: &[vk::DescriptorType]| {
            self.bindings.iter().filter(|it| types.contains(&it.descriptor_type())).count() as u64
        };
        use vk::DescriptorType as Type;
        within("buffers", count(&[Type::STORAGE_BUFFER]), limits.max_per_stage_descriptor_storage_buffers)?;
        within(
            "read-only images",
            count(&[Type::SAMPLED_IMAGE, Type::UNIFORM_TEXEL_BUFFER]),
            limits.max_per_stage_descriptor_sampled_images,
        )?;
        within(
            "written images",
            count(&[Type::STORAGE_IMAGE, Type::STORAGE_TEXEL_BUFFER]),
            limits.max_per_stage_descriptor_storage_images,
        )?;
        let buffers = self.bindings.iter().filter(|binding| binding.image.is_none());
        let largest = buffers.map(|binding| binding.contents.len()).max().unwrap_or(0);
        within("bytes in one buffer", largest as u64, limits.max_storage_buffer_range)
    }
}

fn place_arguments(
    kernel: &Kernel,
    arguments: &[Argument],
    limits: &vk::PhysicalDeviceLimits,
) -> Result<(Vec<Binding>, Constants)> {
    let shader = &kernel.vulkan;
    ensure!(arguments.len() == shader.args.len(), "it takes {} arguments, not {}", shader.args.len(), arguments.len());
    let mut bindings = Vec::new();
    let mut constants = Constants { push: vec![0; shader.push_constant_bytes as usize], specialization: Vec::new() };
    let mut spilled = shader.argument_buffer.as_ref().map(|it| Binding::new(it.binding, vec![0; it.bytes], None));

    for (index, (parameter, argument)) in shader.args.iter().zip(arguments).enumerate() {
        match (parameter, argument) {
            (&Parameter::Buffer { binding, present_spec_id }, Argument::Buffer(None)) => {
                constants.specialization.extend(present_spec_id.map(|spec_id| (spec_id, 0)));
                // Vulkan wants a buffer even where none is accessed.
                bindings.push(Binding::new(binding, Vec::new(), None));
            }
            (&Parameter::Buffer { binding, .. }, Argument::Buffer(Some(path))) => {
                bindings.push(Binding::from_file(binding, path, kernel.args.get(index).is_none_or(|it| it.written))?);
            }
            (&Parameter::Image { binding, shape, access, format_spec_id, size_spec_ids }, Argument::Image(given)) => {
                let image = Image::new(given, shape, access, limits).with_context(|| format!("argument {index}"))?;
                let binding = Binding::from_file(binding, &given.file, access != Access::ReadOnly)?;
                ensure!(
                    binding.contents.len() == image.bytes,
                    "{} must have {} bytes",
                    given.file.display(),
                    image.bytes
                );
                constants.specialization.push((format_spec_id, image.format_word));
                constants.specialization.extend(size_spec_ids.into_iter().zip(given.size.iter().map(|it| it.get())));
                bindings.push(Binding { image: Some(image), ..binding });
            }
            (&Parameter::Sampler { spec_id }, Argument::Sampler(sampler)) => {
                constants.specialization.push((spec_id, sampler.flags()));
            }
            (&Parameter::Local { spec_id, element_bytes }, Argument::Local(bytes)) => {
                constants.specialization.push((spec_id, bytes.get().div_ceil(element_bytes.get())));
            }
            (&Parameter::Value { offset, size }, _) => {
                let value = argument.value().filter(|value| value.len() == size);
                let value = value.with_context(|| format!("argument {index} must be a value of {size} bytes"))?;
                let block = spilled.as_mut().map_or(&mut constants.push, |buffer| &mut buffer.contents);
                store(block, offset, &value)?;
            }
            (Parameter::Buffer { .. }, _) => bail!("argument {index} must be a buffer"),
            (Parameter::Image { .. }, _) => bail!("argument {index} must be an image"),
            (Parameter::Sampler { .. }, _) => bail!("argument {index} must be a sampler"),
            (Parameter::Local { .. }, _) => bail!("argument {index} must be a size of local memory"),
        }
    }
    bindings.extend(spilled);
    Ok((bindings, constants))
}

fn dispatch(kernel: &Kernel, range: &Range, region: &Region, mut constants: Constants) -> Result<Dispatch> {
    for wanted in &kernel.vulkan.launch_values {
        let words = range.value(wanted.name, region);
        match &wanted.delivery {
            Delivery::SpecIds(ids) => constants.specialization.extend(ids.iter().copied().zip(words)),
            Delivery::Offset(offset) => {
                let bytes: Vec<u8> = words.into_iter().flat_map(u32::to_le_bytes).collect();
                store(&mut constants.push, *offset, &bytes)?;
            }
        }
    }
    Ok(Dispatch { groups: region.groups, constants })
}

/// Cuts a dispatch with more groups than the device takes at once.
fn slice(kernel: &Kernel, region: &Region, whole: Dispatch, most: Extent) -> Vec<Dispatch> {
    let slices = region.slices(most);
    let Some(ids) = kernel.vulkan.slices.as_ref().filter(|_| slices.len() > 1) else { return vec![whole] };
    let dispatch = |(first, groups): (Extent, Extent)| {
        let mut constants = whole.constants.clone();
        constants.specialization.extend(ids.first_group_spec_ids.into_iter().zip(first));
        constants.specialization.extend(ids.group_count_spec_ids.into_iter().zip(whole.groups));
        Dispatch { groups, constants }
    };
    slices.into_iter().map(dispatch).collect()
}

fn store(block: &mut [u8], offset: usize, bytes: &[u8]) -> Result<()> {
    let place = block.get_mut(offset..).and_then(|rest| rest.get_mut(..bytes.len()));
    place.context("the layout puts a value outside its block")?.copy_from_slice(bytes);
    Ok(())
}
