//! Creates the Vulkan objects of one launch, and destroys them together.
//!
//! Every `unsafe` block here is a Vulkan call on the one device, with handles that this arena keeps alive.

use std::ffi::CString;
use std::fs::File;

use anyhow::{Context, Result};
use ash::prelude::VkResult;
use ash::vk;

use crate::device::Device;
use crate::image::Image;
use crate::layout::{Access, Shader, Shape};
use crate::plan::{Binding, LaunchPlan, Route};

/// Kernels access buffers in units of up to this many bytes, so the last unit must be whole.
const BUFFER_GRANULE: usize = 16;

type Destructor<'a> = Box<dyn FnOnce() + 'a>;

pub struct Arena<'a> {
    device: &'a Device,
    destructors: Vec<Destructor<'a>>,
}

/// Memory on the device, and a copy that the host can reach.
#[derive(Clone, Copy)]
pub struct StagedBuffer {
    pub on_device: vk::Buffer,
    pub staging: vk::Buffer,
    pub size: u64,
    mapped: *mut u8,
    pub view: View,
}

/// What a kernel sees of a [`StagedBuffer`].
#[derive(Clone, Copy)]
pub enum View {
    Buffer,
    Texels(vk::BufferView),
    /// It takes the place of the memory on the device.
    Image(Image, vk::Image, vk::ImageView),
}

/// The bindings of a kernel, as its pipelines see them.
pub struct Interface {
    pub layout: vk::PipelineLayout,
    pub sets: Vec<vk::DescriptorSet>,
}

impl<'a> Arena<'a> {
    pub fn new(device: &'a Device) -> Self {
        Self { device, destructors: Vec::new() }
    }

    fn own<T: Copy + 'a>(
        &mut self,
        created: VkResult<T>,
        destroy: unsafe fn(&ash::Device, T, Option<&vk::AllocationCallbacks>),
    ) -> Result<T> {
        let (raw, handle) = (&self.device.raw, created?);
        self.destructors.push(Box::new(move || unsafe { destroy(raw, handle, None) }));
        Ok(handle)
    }

    pub fn buffer(&mut self, binding: &Binding) -> Result<StagedBuffer> {
        use vk::MemoryPropertyFlags as Memory;
        let (contents, image) = (&binding.contents, binding.image);
        let size = contents.len().max(1).next_multiple_of(BUFFER_GRANULE) as u64;
        let (staging, memory) = self.allocate(size, Memory::HOST_VISIBLE | Memory::HOST_COHERENT)?;
        let mapped = unsafe { self.device.raw.map_memory(memory, 0, size, vk::MemoryMapFlags::empty()) }?.cast::<u8>();
        unsafe { mapped.copy_from(contents.as_ptr(), contents.len()) };
        let mut buffer = StagedBuffer { on_device: vk::Buffer::null(), staging, size, mapped, view: View::Buffer };
        if let Some(image) = &image {
            self.device.check_format(image)?;
        }
        if let Some(image) = image.filter(|image| image.shape != Shape::Buffer) {
            return Ok(StagedBuffer { view: self.image(image)?, ..buffer });
        }
        (buffer.on_device, _) = self.allocate(size, Memory::DEVICE_LOCAL)?;
        if let Some(image) = image {
            let info = vk::BufferViewCreateInfo::default().buffer(buffer.on_device).format(image.format);
            let view = unsafe { self.device.raw.create_buffer_view(&info.range(image.bytes as u64), None) };
            buffer.view = View::Texels(self.own(view, ash::Device::destroy_buffer_view)?);
        }
        Ok(buffer)
    }

    pub fn address(&self, buffer: &StagedBuffer) -> u64 {
        unsafe {
            self.device.raw.get_buffer_device_address(&vk::BufferDeviceAddressInfo::default().buffer(buffer.on_device))
        }
    }

    fn image(&mut self, image: Image) -> Result<View> {
        use vk::{ImageType, ImageUsageFlags as Usage, ImageViewType};
        let (image_type, view_type) = match image.shape {
            Shape::Line | Shape::Buffer => (ImageType::TYPE_1D, ImageViewType::TYPE_1D),
            Shape::Lines => (ImageType::TYPE_1D, ImageViewType::TYPE_1D_ARRAY),
            Shape::Plane => (ImageType::TYPE_2D, ImageViewType::TYPE_2D),
            Shape::Planes => (ImageType::TYPE_2D, ImageViewType::TYPE_2D_ARRAY),
            Shape::Volume => (ImageType::TYPE_3D, ImageViewType::TYPE_3D),
        };
        let (raw, usage) =
            (&self.device.raw, if image.access == Access::ReadOnly { Usage::SAMPLED } else { Usage::STORAGE });
        let info = vk::ImageCreateInfo::default()
            .image_type(image_type)
            .format(image.format)
            .extent(image.extent)
            .mip_levels(1)
            .array_layers(image.layers)
            .samples(vk::SampleCountFlags::TYPE_1)
            .usage(usage | Usage::TRANSFER_SRC | Usage::TRANSFER_DST);
        let handle = self.own(unsafe { raw.create_image(&info, None) }, ash::Device::destroy_image)?;
        let memory =
            self.memory(unsafe { raw.get_image_memory_requirements(handle) }, vk::MemoryPropertyFlags::DEVICE_LOCAL)?;
        unsafe { raw.bind_image_memory(handle, memory, 0) }?;
        let info = vk::ImageViewCreateInfo::default()
            .image(handle)
            .view_type(view_type)
            .format(image.format)
            .components(image.components)
            .subresource_range(image.whole());
        let view = self.own(unsafe { raw.create_image_view(&info, None) }, ash::Device::destroy_image_view)?;
        Ok(View::Image(image, handle, view))
    }

    /// The staging copy of one of this arena's buffers.
    pub fn contents(&self, buffer: &StagedBuffer) -> &[u8] {
        unsafe { std::slice::from_raw_parts(buffer.mapped, buffer.size as usize) }
    }

    fn allocate(&mut self, size: u64, wanted: vk::MemoryPropertyFlags) -> Result<(vk::Buffer, vk::DeviceMemory)> {
        use vk::BufferUsageFlags as Usage;
        let raw = &self.device.raw;
        let texels = Usage::UNIFORM_TEXEL_BUFFER | Usage::STORAGE_TEXEL_BUFFER;
        let shaders = Usage::STORAGE_BUFFER | Usage::UNIFORM_BUFFER | Usage::SHADER_DEVICE_ADDRESS;
        let info = vk::BufferCreateInfo::default()
            .size(size)
            .usage(texels | shaders | Usage::TRANSFER_SRC | Usage::TRANSFER_DST);
        let buffer = self.own(unsafe { raw.create_buffer(&info, None) }, ash::Device::destroy_buffer)?;
        let memory = self.memory(unsafe { raw.get_buffer_memory_requirements(buffer) }, wanted)?;
        unsafe { raw.bind_buffer_memory(buffer, memory, 0) }?;
        Ok((buffer, memory))
    }

    fn memory(&mut self, needs: vk::MemoryRequirements, wanted: vk::MemoryPropertyFlags) -> Result<vk::DeviceMemory> {
        // Reading uncached memory from the host is many times slower.
        let (kind, _) = (0..)
            .zip(self.device.memory.memory_types_as_slice())
            .filter(|(index, kind)| needs.memory_type_bits >> index & 1 == 1 && kind.property_flags.contains(wanted))
            .min_by_key(|(_, kind)| !kind.property_flags.contains(vk::MemoryPropertyFlags::HOST_CACHED))
            .context("the device has no suitable memory")?;
        let info = vk::MemoryAllocateInfo::default().allocation_size(needs.size).memory_type_index(kind);
        let mut flags = vk::MemoryAllocateFlagsInfo::default().flags(vk::MemoryAllocateFlags::DEVICE_ADDRESS);
        let info = info.push_next(&mut flags);
        self.own(unsafe { self.device.raw.allocate_memory(&info, None) }, ash::Device::free_memory)
    }

    pub fn interface(&mut self, shader: &Shader, plan: &LaunchPlan, buffers: &[StagedBuffer]) -> Result<Interface> {
        const COMPUTE: vk::ShaderStageFlags = vk::ShaderStageFlags::COMPUTE;
        let raw = &self.device.raw;
        // A pool cannot be empty.
        let types = plan.sets.iter().flatten().map(|&(_, ty)| ty).chain([vk::DescriptorType::STORAGE_BUFFER]);
        let sizes: Vec<_> = types.map(|ty| vk::DescriptorPoolSize { ty, descriptor_count: 1 }).collect();
        let info = vk::DescriptorPoolCreateInfo::default().max_sets(plan.sets.len().max(1) as u32).pool_sizes(&sizes);
        let pool =
            self.own(unsafe { raw.create_descriptor_pool(&info, None) }, ash::Device::destroy_descriptor_pool)?;
        let (mut layouts, mut sets) = (Vec::new(), Vec::new());
        for slots in &plan.sets {
            let slot = vk::DescriptorSetLayoutBinding::default().descriptor_count(1).stage_flags(COMPUTE);
            let slots: Vec<_> = slots.iter().map(|&(number, ty)| slot.binding(number).descriptor_type(ty)).collect();
            let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&slots);
            let created = unsafe { raw.create_descriptor_set_layout(&info, None) };
            let layout = [self.own(created, ash::Device::destroy_descriptor_set_layout)?];
            let info = vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool).set_layouts(&layout);
            sets.extend(unsafe { raw.allocate_descriptor_sets(&info) }?);
            layouts.extend(layout);
        }
        for (binding, buffer) in plan.bindings.iter().zip(buffers) {
            let Route::Descriptor { set, number, ty } = binding.route else { continue };
            let write =
                vk::WriteDescriptorSet::default().dst_set(sets[set as usize]).dst_binding(number).descriptor_type(ty);
            // clvk adds no padding.
            let range = if shader.clvk.is_some() { binding.contents.len().max(1) as u64 } else { buffer.size };
            let update = |write: vk::WriteDescriptorSet| unsafe { raw.update_descriptor_sets(&[write], &[]) };
            match buffer.view {
                View::Buffer => update(write.buffer_info(&[vk::DescriptorBufferInfo {
                    buffer: buffer.on_device,
                    offset: 0,
                    range,
                }])),
                View::Texels(view) => update(write.texel_buffer_view(&[view])),
                View::Image(.., view) => update(write.image_info(&[
                    vk::DescriptorImageInfo::default().image_view(view).image_layout(vk::ImageLayout::GENERAL),
                ])),
            }
        }

        let range = vk::PushConstantRange { stage_flags: COMPUTE, offset: 0, size: shader.push_constant_bytes };
        let ranges = (range.size > 0).then_some(range);
        let info =
            vk::PipelineLayoutCreateInfo::default().set_layouts(&layouts).push_constant_ranges(ranges.as_slice());
        let layout =
            self.own(unsafe { raw.create_pipeline_layout(&info, None) }, ash::Device::destroy_pipeline_layout)?;
        Ok(Interface { layout, sets })
    }

    pub fn pipeline(
        &mut self,
        shader: &Shader,
        interface: &Interface,
        constants: &[(u32, u32)],
    ) -> Result<vk::Pipeline> {
        let raw = &self.device.raw;
        let code = File::open(&shader.module).and_then(|mut file| ash::util::read_spv(&mut file));
        let code = code.with_context(|| format!("cannot read {}", shader.module.display()))?;
        let info = vk::ShaderModuleCreateInfo::default().code(&code);
        let module = self.own(unsafe { raw.create_shader_module(&info, None) }, ash::Device::destroy_shader_module)?;

        let entries: Vec<_> = (0..)
            .step_by(4)
            .zip(constants)
            .map(|(offset, &(constant_id, _))| vk::SpecializationMapEntry { constant_id, offset, size: 4 })
            .collect();
        let data: Vec<u8> = constants.iter().flat_map(|(_, value)| value.to_ne_bytes()).collect();
        let specialization = vk::SpecializationInfo::default().map_entries(&entries).data(&data);
        let name = CString::new(shader.entry_point.as_str())?;
        let mut stage = vk::PipelineShaderStageCreateInfo::default()
            .stage(vk::ShaderStageFlags::COMPUTE)
            .module(module)
            .name(&name)
            .specialization_info(&specialization);
        let mut sub_groups = vk::PipelineShaderStageRequiredSubgroupSizeCreateInfo::default();
        if let Some(size) = shader.required_sub_group_size {
            sub_groups.required_subgroup_size = size;
            stage = stage.push_next(&mut sub_groups);
        }
        let info = vk::ComputePipelineCreateInfo::default().stage(stage).layout(interface.layout);
        let created = unsafe { raw.create_compute_pipelines(vk::PipelineCache::null(), &[info], None) };
        let created = created.map(|pipelines| pipelines[0]).map_err(|(_, error)| error);
        self.own(created, ash::Device::destroy_pipeline).context("the driver rejects the module")
    }

    pub fn timestamps(&mut self, count: u32) -> Result<vk::QueryPool> {
        let info = vk::QueryPoolCreateInfo::default().query_type(vk::QueryType::TIMESTAMP).query_count(count);
        self.own(unsafe { self.device.raw.create_query_pool(&info, None) }, ash::Device::destroy_query_pool)
    }

    pub fn command_buffer(&mut self) -> Result<vk::CommandBuffer> {
        let raw = &self.device.raw;
        let info = vk::CommandPoolCreateInfo::default().queue_family_index(self.device.queue_family);
        let pool = self.own(unsafe { raw.create_command_pool(&info, None) }, ash::Device::destroy_command_pool)?;
        let info = vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1);
        Ok(unsafe { raw.allocate_command_buffers(&info) }?[0])
    }
}

impl Drop for Arena<'_> {
    fn drop(&mut self) {
        while let Some(destroy) = self.destructors.pop() {
            destroy();
        }
    }
}
