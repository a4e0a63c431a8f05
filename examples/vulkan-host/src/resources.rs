//! Creates the Vulkan objects of one launch, and destroys them together.
//!
//! Every `unsafe` block here is a Vulkan call on the one device, with handles that this arena keeps alive.

use std::ffi::CString;
use std::fs::File;

use anyhow::{Context, Result};
use ash::prelude::VkResult;
use ash::vk;

use crate::device::Device;
use crate::layout::Shader;
use crate::plan::Binding;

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
}

/// The bindings of a kernel, as its pipelines see them.
pub struct Interface {
    pub layout: vk::PipelineLayout,
    pub set: vk::DescriptorSet,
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

    pub fn buffer(&mut self, contents: &[u8]) -> Result<StagedBuffer> {
        use vk::MemoryPropertyFlags as Memory;
        let size = contents.len().max(1).next_multiple_of(BUFFER_GRANULE) as u64;
        let (on_device, _) = self.allocate(size, Memory::DEVICE_LOCAL)?;
        let (staging, memory) = self.allocate(size, Memory::HOST_VISIBLE | Memory::HOST_COHERENT)?;
        let mapped = unsafe { self.device.raw.map_memory(memory, 0, size, vk::MemoryMapFlags::empty()) }?.cast::<u8>();
        unsafe { mapped.copy_from(contents.as_ptr(), contents.len()) };
        Ok(StagedBuffer { on_device, staging, size, mapped })
    }

    /// The staging copy of one of this arena's buffers.
    pub fn contents(&self, buffer: &StagedBuffer) -> &[u8] {
        unsafe { std::slice::from_raw_parts(buffer.mapped, buffer.size as usize) }
    }

    fn allocate(&mut self, size: u64, wanted: vk::MemoryPropertyFlags) -> Result<(vk::Buffer, vk::DeviceMemory)> {
        use vk::BufferUsageFlags as Usage;
        let raw = &self.device.raw;
        let info = vk::BufferCreateInfo::default()
            .size(size)
            .usage(Usage::STORAGE_BUFFER | Usage::TRANSFER_SRC | Usage::TRANSFER_DST);
        let buffer = self.own(unsafe { raw.create_buffer(&info, None) }, ash::Device::destroy_buffer)?;
        let needs = unsafe { raw.get_buffer_memory_requirements(buffer) };
        // Reading uncached memory from the host is many times slower.
        let (kind, _) = (0..)
            .zip(self.device.memory.memory_types_as_slice())
            .filter(|(index, kind)| needs.memory_type_bits >> index & 1 == 1 && kind.property_flags.contains(wanted))
            .min_by_key(|(_, kind)| !kind.property_flags.contains(vk::MemoryPropertyFlags::HOST_CACHED))
            .context("the device has no suitable memory")?;
        let info = vk::MemoryAllocateInfo::default().allocation_size(needs.size).memory_type_index(kind);
        let memory = self.own(unsafe { raw.allocate_memory(&info, None) }, ash::Device::free_memory)?;
        unsafe { raw.bind_buffer_memory(buffer, memory, 0) }?;
        Ok((buffer, memory))
    }

    pub fn interface(&mut self, shader: &Shader, bindings: &[Binding], buffers: &[StagedBuffer]) -> Result<Interface> {
        const STORAGE: vk::DescriptorType = vk::DescriptorType::STORAGE_BUFFER;
        const COMPUTE: vk::ShaderStageFlags = vk::ShaderStageFlags::COMPUTE;
        let raw = &self.device.raw;
        let slot =
            vk::DescriptorSetLayoutBinding::default().descriptor_type(STORAGE).descriptor_count(1).stage_flags(COMPUTE);
        let slots: Vec<_> = bindings.iter().map(|binding| slot.binding(binding.number)).collect();
        let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&slots);
        let sets = [self.own(
            unsafe { raw.create_descriptor_set_layout(&info, None) },
            ash::Device::destroy_descriptor_set_layout,
        )?];

        let sizes = [vk::DescriptorPoolSize { ty: STORAGE, descriptor_count: slots.len().max(1) as u32 }];
        let info = vk::DescriptorPoolCreateInfo::default().max_sets(1).pool_sizes(&sizes);
        let pool =
            self.own(unsafe { raw.create_descriptor_pool(&info, None) }, ash::Device::destroy_descriptor_pool)?;
        let info = vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool).set_layouts(&sets);
        let set = unsafe { raw.allocate_descriptor_sets(&info) }?[0];
        for (binding, buffer) in bindings.iter().zip(buffers) {
            let whole = [vk::DescriptorBufferInfo { buffer: buffer.on_device, offset: 0, range: buffer.size }];
            let write = vk::WriteDescriptorSet::default().dst_set(set).dst_binding(binding.number);
            unsafe { raw.update_descriptor_sets(&[write.descriptor_type(STORAGE).buffer_info(&whole)], &[]) };
        }

        let range = vk::PushConstantRange { stage_flags: COMPUTE, offset: 0, size: shader.push_constant_bytes };
        let ranges = (range.size > 0).then_some(range);
        let info = vk::PipelineLayoutCreateInfo::default().set_layouts(&sets).push_constant_ranges(ranges.as_slice());
        let layout =
            self.own(unsafe { raw.create_pipeline_layout(&info, None) }, ash::Device::destroy_pipeline_layout)?;
        Ok(Interface { layout, set })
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
        let stage = vk::PipelineShaderStageCreateInfo::default()
            .stage(vk::ShaderStageFlags::COMPUTE)
            .module(module)
            .name(&name)
            .specialization_info(&specialization);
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
