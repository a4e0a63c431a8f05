//! Carries out a plan: upload, dispatch, download.
//!
//! Every `unsafe` block here is a Vulkan call with handles of one arena, which outlives the wait for the queue.

use std::num::NonZeroU32;

use anyhow::Result;
use ash::vk;

use crate::device::Device;
use crate::image::Image;
use crate::layout::Shader;
use crate::plan::{Binding, Destination, Dispatch, LaunchPlan, Route};
use crate::resources::{Arena, Interface, StagedBuffer, View};

/// The contents of each binding that goes somewhere.
pub type Results<'a> = Vec<(&'a Destination, Vec<u8>)>;

/// Also returns the seconds that each run took on the device.
pub fn run<'a>(
    device: &Device,
    shader: &Shader,
    plan: &'a mut LaunchPlan,
    repeat: NonZeroU32,
) -> Result<(Vec<f64>, Results<'a>)> {
    device.check_support(shader)?;
    let mut arena = Arena::new(device);
    let (mut buffers, mut distinct) = (Vec::<StagedBuffer>::new(), Vec::new());
    for index in 0..plan.bindings.len() {
        let binding = &plan.bindings[index];
        let is_buffer_from_file = |it: &Binding| it.file.is_some() && it.file == binding.file && it.image.is_none();
        let known =
            plan.bindings[..index].iter().position(|it| is_buffer_from_file(it) && is_buffer_from_file(binding));
        if known.is_none() {
            distinct.push(arena.buffer(binding)?);
        }
        buffers.push(known.map_or(distinct[distinct.len() - 1], |earlier| buffers[earlier]));
        if let Route::Address(offset) = binding.route {
            plan.set_value(offset, &arena.address(&buffers[index]).to_le_bytes())?;
        }
    }
    let plan = &*plan;
    let interface = arena.interface(shader, plan, &buffers)?;
    let pipelines = (plan.dispatches.iter())
        .map(|dispatch| arena.pipeline(shader, &interface, &dispatch.constants.specialization))
        .collect::<Result<Vec<_>>>()?;
    let outputs: Vec<_> = (plan.bindings.iter().zip(&buffers))
        .filter_map(|(binding, buffer)| Some((binding.destination.as_ref()?, binding.contents.len(), buffer)))
        .collect();

    let mut commands = Commands::begin(device, &mut arena, repeat.get().saturating_mul(2))?;
    for buffer in &distinct {
        commands.upload(buffer);
    }
    for _ in 0..repeat.get() {
        commands.barrier(vk::PipelineStageFlags::ALL_COMMANDS);
        commands.note_time();
        for (dispatch, &pipeline) in plan.dispatches.iter().zip(&pipelines) {
            commands.dispatch(&interface, pipeline, dispatch);
        }
        commands.note_time();
    }
    commands.barrier(vk::PipelineStageFlags::ALL_COMMANDS);
    for (.., buffer) in &outputs {
        commands.download(buffer);
    }
    let seconds = commands.submit()?;
    let result = |(destination, length, buffer)| (destination, arena.contents(buffer)[..length].to_vec());
    Ok((seconds, outputs.into_iter().map(result).collect()))
}

fn all_of(image: Image) -> vk::BufferImageCopy {
    let layers =
        vk::ImageSubresourceLayers::default().aspect_mask(vk::ImageAspectFlags::COLOR).layer_count(image.layers);
    vk::BufferImageCopy::default().image_subresource(layers).image_extent(image.extent)
}

/// A command buffer, with timestamps.
struct Commands<'a> {
    device: &'a Device,
    buffer: vk::CommandBuffer,
    timestamps: vk::QueryPool,
    steps: u32,
}

impl<'a> Commands<'a> {
    fn begin(device: &'a Device, arena: &mut Arena, steps: u32) -> Result<Self> {
        let (buffer, timestamps) = (arena.command_buffer()?, arena.timestamps(steps)?);
        unsafe {
            device.raw.begin_command_buffer(buffer, &vk::CommandBufferBeginInfo::default())?;
            device.raw.cmd_reset_query_pool(buffer, timestamps, 0, steps);
        }
        Ok(Self { device, buffer, timestamps, steps: 0 })
    }

    fn upload(&self, buffer: &StagedBuffer) {
        let View::Image(image, handle, _) = buffer.view else {
            return self.copy(buffer.staging, buffer.on_device, buffer.size);
        };
        let (raw, stage, layout) = (&self.device.raw, vk::PipelineStageFlags::TRANSFER, vk::ImageLayout::GENERAL);
        let change = vk::ImageMemoryBarrier::default().image(handle).subresource_range(image.whole());
        let change = [change.new_layout(layout).dst_access_mask(vk::AccessFlags::TRANSFER_WRITE)];
        unsafe {
            raw.cmd_pipeline_barrier(self.buffer, stage, stage, vk::DependencyFlags::empty(), &[], &[], &change);
            raw.cmd_copy_buffer_to_image(self.buffer, buffer.staging, handle, layout, &[all_of(image)]);
        }
    }

    fn download(&self, buffer: &StagedBuffer) {
        let View::Image(image, handle, _) = buffer.view else {
            return self.copy(buffer.on_device, buffer.staging, buffer.size);
        };
        let (raw, layout) = (&self.device.raw, vk::ImageLayout::GENERAL);
        unsafe { raw.cmd_copy_image_to_buffer(self.buffer, handle, layout, buffer.staging, &[all_of(image)]) };
    }

    fn copy(&self, from: vk::Buffer, to: vk::Buffer, size: u64) {
        unsafe { self.device.raw.cmd_copy_buffer(self.buffer, from, to, &[vk::BufferCopy::default().size(size)]) };
    }

    fn dispatch(&self, interface: &Interface, pipeline: vk::Pipeline, dispatch: &Dispatch) {
        const COMPUTE: vk::PipelineBindPoint = vk::PipelineBindPoint::COMPUTE;
        let (raw, push, [x, y, z]) = (&self.device.raw, &dispatch.constants.push, dispatch.groups);
        unsafe {
            raw.cmd_bind_pipeline(self.buffer, COMPUTE, pipeline);
            if !interface.sets.is_empty() {
                raw.cmd_bind_descriptor_sets(self.buffer, COMPUTE, interface.layout, 0, &interface.sets, &[]);
            }
            if !push.is_empty() {
                raw.cmd_push_constants(self.buffer, interface.layout, vk::ShaderStageFlags::COMPUTE, 0, push);
            }
            raw.cmd_dispatch(self.buffer, x, y, z);
        }
    }

    /// At which all earlier commands have ended.
    fn note_time(&mut self) {
        let stage = vk::PipelineStageFlags::BOTTOM_OF_PIPE;
        unsafe { self.device.raw.cmd_write_timestamp(self.buffer, stage, self.timestamps, self.steps) };
        self.steps += 1;
    }

    /// Makes everything written so far visible to `reader`.
    fn barrier(&self, reader: vk::PipelineStageFlags) {
        use vk::AccessFlags as Access;
        let memory = [vk::MemoryBarrier::default()
            .src_access_mask(Access::MEMORY_WRITE)
            .dst_access_mask(Access::MEMORY_READ | Access::MEMORY_WRITE)];
        let (writer, flags) = (vk::PipelineStageFlags::ALL_COMMANDS, vk::DependencyFlags::empty());
        unsafe { self.device.raw.cmd_pipeline_barrier(self.buffer, writer, reader, flags, &memory, &[], &[]) };
    }

    /// Runs the commands, and returns the seconds between each two times that were noted.
    fn submit(self) -> Result<Vec<f64>> {
        self.barrier(vk::PipelineStageFlags::HOST);
        let Device { raw, queue, limits, .. } = self.device;
        let mut ticks = vec![0u64; self.steps as usize];
        unsafe {
            raw.end_command_buffer(self.buffer)?;
            raw.queue_submit(*queue, &[vk::SubmitInfo::default().command_buffers(&[self.buffer])], vk::Fence::null())?;
            raw.queue_wait_idle(*queue)?;
            raw.get_query_pool_results(
                self.timestamps,
                0,
                &mut ticks,
                vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WAIT,
            )?;
        }
        let tick = f64::from(limits.timestamp_period) * 1e-9;
        Ok(ticks.chunks(2).map(|pair| pair[1].wrapping_sub(pair[0]) as f64 * tick).collect())
    }
}
