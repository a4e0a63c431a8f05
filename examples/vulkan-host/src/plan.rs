//! From the layout and a launch to what Vulkan is given: bindings, push constants and specialization constants.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use ash::vk;

use crate::image::Image;
use crate::layout::{Access, Delivery, Fact, Kernel, Parameter};
use crate::range::{Extent, Range, Region};
use crate::request::{Argument, Request};

pub struct LaunchPlan {
    pub bindings: Vec<Binding>,
    /// The number and the type of each binding, in each descriptor set.
    pub sets: Vec<Vec<(u32, vk::DescriptorType)>>,
    pub dispatches: Vec<Dispatch>,
    /// Which of the bindings takes the by-value arguments, if the push constants do not.
    argument_buffer: Option<usize>,
}

/// How a buffer or an image reaches the kernel.
#[derive(Clone, Copy)]
pub enum Route {
    Descriptor {
        set: u32,
        number: u32,
        ty: vk::DescriptorType,
    },
    /// Its device address is the by-value argument at this offset.
    Address(usize),
}

impl Route {
    fn storage(set: u32, number: u32) -> Route {
        Route::Descriptor { set, number, ty: vk::DescriptorType::STORAGE_BUFFER }
    }

    fn slot(self) -> Option<(u32, vk::DescriptorType)> {
        if let Route::Descriptor { number, ty, .. } = self { Some((number, ty)) } else { None }
    }
}

pub struct Binding {
    pub route: Route,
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
    fn new(route: Route, contents: Vec<u8>, destination: Option<Destination>) -> Self {
        Self { route, contents, file: None, image: None, destination }
    }

    fn from_file(route: Route, path: &Path, is_output: bool) -> Result<Self> {
        let contents = fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
        Ok(Self {
            file: Some(path.into()),
            ..Self::new(route, contents, is_output.then(|| Destination::File(path.into())))
        })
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
        let (arguments, clvk) = (bindings.len(), kernel.vulkan.clvk.as_ref());
        if let Some((set, number, contents)) = clvk.and_then(|clvk| clvk.constants.clone()) {
            bindings.push(Binding::new(Route::storage(set, number), contents, None));
        }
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
            bindings.push(Binding::new(
                Route::storage(0, variable.binding),
                contents,
                Some(Destination::Variable(key)),
            ));
        }
        if let Some(buffer) = &kernel.vulkan.printf {
            let bytes = buffer.bytes.unwrap_or(request.printf_bytes / 4 * 4 + 4);
            constants.specialization.extend(buffer.words_spec_id.map(|spec_id| (spec_id, bytes / 4 - 1)));
            let route = Route::storage(buffer.set, buffer.binding);
            bindings.push(Binding::new(route, vec![0; bytes as usize], Some(Destination::Printer)));
        }
        let argument_buffer = kernel.vulkan.argument_buffer.as_ref().map(|_| arguments - 1);
        let sets = descriptor_sets(kernel, &bindings, arguments)?;
        let mut plan = Self { bindings, sets, dispatches: Vec::new(), argument_buffer };
        let most = limits.max_compute_work_group_count;
        for region in range.regions() {
            if clvk.is_some() {
                for slice in region.slices(most) {
                    plan.dispatches.push(dispatch(kernel, &range, &region.part(slice), constants.clone())?);
                }
            } else {
                let whole = dispatch(kernel, &range, &region, constants.clone())?;
                plan.dispatches.extend(slice(kernel, &region, whole, most));
            }
        }
        plan.check_limits(kernel, request, range.local, limits)?;
        Ok(plan)
    }

    /// Fills in a by-value argument that is known only once the buffers exist.
    pub fn set_value(&mut self, offset: usize, bytes: &[u8]) -> Result<()> {
        match self.argument_buffer {
            Some(index) => store(&mut self.bindings[index].contents, offset, bytes),
            None => self.dispatches.iter_mut().try_for_each(|it| store(&mut it.constants.push, offset, bytes)),
        }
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
            self.sets.iter().flatten().filter(|(_, ty)| types.contains(ty)).count() as u64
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

/// kerf's own form has one set. clvk has one for the first so many bindings, which are the `arguments`, and one for each
/// other. It leaves out an empty one, and then writes each descriptor to the set that the module names.
fn descriptor_sets(
    kernel: &Kernel,
    bindings: &[Binding],
    arguments: usize,
) -> Result<Vec<Vec<(u32, vk::DescriptorType)>>> {
    let slots = |bindings: &[Binding]| Vec::from_iter(bindings.iter().filter_map(|it| it.route.slot()));
    if kernel.vulkan.clvk.is_none() {
        return Ok(vec![slots(bindings)]);
    }
    let sampler = |parameter: &Parameter| match *parameter {
        Parameter::Sampler { binding, .. } => Some((binding?, vk::DescriptorType::SAMPLER)),
        _ => None,
    };
    let mut sets = vec![slots(&bindings[..arguments])];
    sets[0].extend(kernel.vulkan.args.iter().filter_map(sampler));
    sets.extend(bindings[arguments..].chunks(1).map(slots));
    sets.retain(|set| !set.is_empty());
    for binding in bindings {
        if let Route::Descriptor { set, number, ty } = binding.route {
            let exists = sets.get(set as usize).is_some_and(|slots| slots.contains(&(number, ty)));
            ensure!(exists, "clvk gives this kernel no binding {number} in set {set}");
        }
    }
    Ok(sets)
}

/// The buffer that takes the by-value arguments, if there is one, comes last.
fn place_arguments(
    kernel: &Kernel,
    arguments: &[Argument],
    limits: &vk::PhysicalDeviceLimits,
) -> Result<(Vec<Binding>, Constants)> {
    let shader = &kernel.vulkan;
    ensure!(arguments.len() == shader.args.len(), "it takes {} arguments, not {}", shader.args.len(), arguments.len());
    let mut bindings = Vec::new();
    let mut constants = Constants { push: vec![0; shader.push_constant_bytes as usize], specialization: Vec::new() };
    let mut spilled = shader.argument_buffer.as_ref().map(|buffer| {
        let ty =
            if buffer.is_uniform { vk::DescriptorType::UNIFORM_BUFFER } else { vk::DescriptorType::STORAGE_BUFFER };
        Binding::new(Route::Descriptor { set: 0, number: buffer.binding, ty }, vec![0; buffer.bytes], None)
    });
    // Of each image and sampler: its format, or its flags.
    let mut settings = HashMap::new();

    for (index, (parameter, argument)) in shader.args.iter().zip(arguments).enumerate() {
        match (parameter, argument) {
            (&Parameter::Buffer { binding, present_spec_id }, Argument::Buffer(None)) => {
                ensure!(
                    shader.clvk.is_none(),
                    "argument {index} is null, which clvk takes only with physical addresses"
                );
                constants.specialization.extend(present_spec_id.map(|spec_id| (spec_id, 0)));
                // Vulkan wants a buffer even where none is accessed.
                bindings.push(Binding::new(Route::storage(0, binding), Vec::new(), None));
            }
            (&Parameter::Buffer { binding, .. }, Argument::Buffer(Some(path))) => {
                let is_written = kernel.args.get(index).is_none_or(|it| it.written);
                bindings.push(Binding::from_file(Route::storage(0, binding), path, is_written)?);
            }
            (Parameter::Address { .. }, Argument::Buffer(None)) => {}
            (&Parameter::Address { offset }, Argument::Buffer(Some(path))) => {
                bindings.push(Binding::from_file(Route::Address(offset), path, true)?);
            }
            (&Parameter::Image { binding, shape, access, format_spec_id, size_spec_ids }, Argument::Image(given)) => {
                let image = Image::new(given, shape, access, limits).with_context(|| format!("argument {index}"))?;
                let route = Route::Descriptor { set: 0, number: binding, ty: image.descriptor_type() };
                let binding = Binding::from_file(route, &given.file, access != Access::ReadOnly)?;
                ensure!(
                    binding.contents.len() == image.bytes,
                    "{} must have {} bytes",
                    given.file.display(),
                    image.bytes
                );
                settings.insert(index, image.format_word);
                constants.specialization.extend(format_spec_id.map(|spec_id| (spec_id, image.format_word)));
                constants
                    .specialization
                    .extend(size_spec_ids.into_iter().flatten().zip(given.size.iter().map(|it| it.get())));
                bindings.push(Binding { image: Some(image), ..binding });
            }
            (&Parameter::Sampler { spec_id, .. }, Argument::Sampler(sampler)) => {
                settings.insert(index, sampler.flags());
                constants.specialization.extend(spec_id.map(|spec_id| (spec_id, sampler.flags())));
            }
            (&Parameter::Local { spec_id, element_bytes }, Argument::Local(bytes)) => {
                let (bytes, element) = (bytes.get(), element_bytes.get());
                let length = if shader.clvk.is_some() { bytes / element } else { bytes.div_ceil(element) };
                constants.specialization.push((spec_id, length));
            }
            (&Parameter::Value { offset, size }, _) => {
                let value = argument.value().filter(|value| value.len() == size);
                let value = value.with_context(|| format!("argument {index} must be a value of {size} bytes"))?;
                let block = spilled.as_mut().map_or(&mut constants.push, |buffer| &mut buffer.contents);
                store(block, offset, &value)?;
            }
            (Parameter::Buffer { .. } | Parameter::Address { .. }, _) => bail!("argument {index} must be a buffer"),
            (Parameter::Image { .. }, _) => bail!("argument {index} must be an image"),
            (Parameter::Sampler { .. }, _) => bail!("argument {index} must be a sampler"),
            (Parameter::Local { .. }, _) => bail!("argument {index} must be a size of local memory"),
        }
    }
    for &(index, fact, offset) in shader.clvk.iter().flat_map(|clvk| &clvk.facts) {
        let setting = *settings.get(&index).with_context(|| format!("argument {index} is no image or sampler"))?;
        let word = match fact {
            Fact::Order => setting >> 16,
            Fact::DataType | Fact::SamplerFlags => setting & 0xFFFF,
        };
        store(&mut constants.push, offset, &word.to_le_bytes())?;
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
