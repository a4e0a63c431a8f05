//! From the layout and a launch to what Vulkan is given: bindings, push constants and specialization constants.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use ash::vk;

use crate::layout::{Delivery, Kernel, Parameter};
use crate::range::{Extent, Range, Region};
use crate::request::{Argument, Request};

pub struct LaunchPlan {
    pub bindings: Vec<Binding>,
    pub dispatches: Vec<Dispatch>,
}

/// A storage buffer in descriptor set 0.
pub struct Binding {
    pub number: u32,
    pub contents: Vec<u8>,
    /// The file that the contents came from. Bindings that have the same one share a buffer.
    pub file: Option<PathBuf>,
    /// Whether the contents go back to the file afterwards.
    pub is_output: bool,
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
    pub fn new(kernel: &Kernel, request: &Request, limits: &vk::PhysicalDeviceLimits) -> Result<Self> {
        let range = Range::new(kernel, request, limits.max_compute_work_group_size[0])?;
        let (bindings, constants) = place_arguments(kernel, &request.args)?;
        let dispatches = range.regions().map(|region| dispatch(kernel, &range, &region, constants.clone()));
        let plan = Self { bindings, dispatches: dispatches.collect::<Result<_>>()? };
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
        within("buffers", self.bindings.len() as u64, limits.max_per_stage_descriptor_storage_buffers)?;
        let largest = self.bindings.iter().map(|binding| binding.contents.len()).max().unwrap_or(0);
        within("bytes in one buffer", largest as u64, limits.max_storage_buffer_range)
    }
}

fn place_arguments(kernel: &Kernel, arguments: &[Argument]) -> Result<(Vec<Binding>, Constants)> {
    let shader = &kernel.vulkan;
    ensure!(arguments.len() == shader.args.len(), "it takes {} arguments, not {}", shader.args.len(), arguments.len());
    let mut bindings = Vec::new();
    let mut constants = Constants { push: vec![0; shader.push_constant_bytes as usize], specialization: Vec::new() };
    let mut spilled = (shader.argument_buffer.as_ref()).map(|buffer| Binding {
        number: buffer.binding,
        contents: vec![0; buffer.bytes],
        file: None,
        is_output: false,
    });

    for (index, (parameter, argument)) in shader.args.iter().zip(arguments).enumerate() {
        match (parameter, argument) {
            (&Parameter::Buffer { binding, present_spec_id }, Argument::Buffer(None)) => {
                constants.specialization.extend(present_spec_id.map(|spec_id| (spec_id, 0)));
                // Vulkan wants a buffer even where none is accessed.
                bindings.push(Binding { number: binding, contents: Vec::new(), file: None, is_output: false });
            }
            (&Parameter::Buffer { binding, .. }, Argument::Buffer(Some(path))) => {
                let contents = fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
                let is_output = kernel.args.get(index).is_none_or(|usage| usage.written);
                bindings.push(Binding { number: binding, contents, file: Some(path.clone()), is_output });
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

fn store(block: &mut [u8], offset: usize, bytes: &[u8]) -> Result<()> {
    let place = block.get_mut(offset..).and_then(|rest| rest.get_mut(..bytes.len()));
    place.context("the layout puts a value outside its block")?.copy_from_slice(bytes);
    Ok(())
}
