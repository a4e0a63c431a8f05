//! Carries out a plan: upload, dispatch, download.
//!
//! Every `unsafe` block here is a Vulkan call with handles of one arena, which outlives the wait for the queue.

use std::collections::BTreeMap;
use std::fs;
use std::num::NonZeroU32;

use anyhow::{Context, Result};
use ash::vk;

use crate::device::Device;
use crate::layout::Shader;
use crate::plan::{Dispatch, LaunchPlan};
use crate::resources::{Arena, Interface};

/// Returns the seconds that each run took on the device.
pub fn run(device: &Device, shader: &Shader, plan: &LaunchPlan, repeat: NonZeroU32) -> Result<Vec<f64>> {
    device.check_support(shader)?;
    let mut arena = Arena::new(device);
    let (mut buffers, mut distinct) = (Vec::new(), Vec::new());
    for binding in &plan.bindings {
        let known = distinct.iter().find(|(file, _)| binding.file.is_some() && *file == &binding.file);
        buffers.push(if let Some(&(_, buffer)) = known {
            buffer
        } else {
            let buffer = arena.buffer(&binding.contents)?;
            distinct.push((&binding.file, buffer));
            buffer
        });
    }
    let interface = arena.interface(shader, &plan.bindings, &buffers)?;
    let pipelines = (plan.dispatches.iter())
        .map(|dispatch| arena.pipeline(shader, &interface, &dispatch.constants.specialization))
        .collect::<Result<Vec<_>>>()?;
    let outputs: BTreeMap<_, _> = (plan.bindings.iter().zip(&buffers))
        .filter(|(binding, _)| binding.is_output)
        .filter_map(|(binding, buffer)| Some((binding.file.as_ref()?, (binding.contents.len(), buffer))))
        .collect();

    let mut commands = Commands::begin(device, &mut arena, repeat.get().saturating_add(1))?;
    for (_, buffer) in &distinct {
        commands.copy(buffer.staging, buffer.on_device, buffer.size);
    }
    commands.finish_step();
    for _ in 0..repeat.get() {
        for (dispatch, &pipeline) in plan.dispatches.iter().zip(&pipelines) {
            commands.dispatch(&interface, pipeline, dispatch);
        }
        commands.finish_step();
    }
    for (_, buffer) in outputs.values() {
        commands.copy(buffer.on_device, buffer.staging, buffer.size);
    }
    let seconds = commands.submit()?;

    for (path, (length, buffer)) in outputs {
        fs::write(path, &arena.contents(buffer)[..length])
            .with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(seconds)
}

/// A command buffer, recorded in timed steps.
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

    fn copy(&self, from: vk::Buffer, to: vk::Buffer, size: u64) {
        unsafe { self.device.raw.cmd_copy_buffer(self.buffer, from, to, &[vk::BufferCopy::default().size(size)]) };
    }

    fn dispatch(&self, interface: &Interface, pipeline: vk::Pipeline, dispatch: &Dispatch) {
        const COMPUTE: vk::PipelineBindPoint = vk::PipelineBindPoint::COMPUTE;
        let (raw, push, [x, y, z]) = (&self.device.raw, &dispatch.constants.push, dispatch.groups);
        unsafe {
            raw.cmd_bind_pipeline(self.buffer, COMPUTE, pipeline);
            raw.cmd_bind_descriptor_sets(self.buffer, COMPUTE, interface.layout, 0, &[interface.set], &[]);
            if !push.is_empty() {
                raw.cmd_push_constants(self.buffer, interface.layout, vk::ShaderStageFlags::COMPUTE, 0, push);
            }
            raw.cmd_dispatch(self.buffer, x, y, z);
        }
    }

    fn finish_step(&mut self) {
        self.barrier(vk::PipelineStageFlags::ALL_COMMANDS);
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

    /// Runs the commands, and returns the seconds that each step after the first took.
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
        Ok(ticks.windows(2).map(|pair| pair[1].wrapping_sub(pair[0]) as f64 * tick).collect())
    }
}
