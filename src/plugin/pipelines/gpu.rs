//! `kerf-nvptx` and `kerf-amdgpu`.

use crate::passes::options::{GivenOptions, OptionSpec, PassOptions, options};
use crate::passes::{async_copies, combiner, entries, fuse, narrow_stores, restrict, stateful, work_items};
use crate::plugin::row::{Pipeline, step};

pub const NVPTX: Pipeline = Pipeline {
    name: "kerf-nvptx",
    summary: "Turn element and grid kernels into kernels that an NVIDIA GPU can launch",
    options: shared_options,
    steps: |given| {
        let mut steps = shared_steps(given, "target=nvptx");
        steps.extend([&work_items::LOCAL_ARGUMENTS, &narrow_stores::PASS].map(|pass| step(pass, &[], given)));
        steps
    },
};

pub const AMDGPU: Pipeline = Pipeline {
    name: "kerf-amdgpu",
    summary: "Turn element and grid kernels into kernels that an AMD GPU can launch",
    options: || shared_options().into_iter().chain(AmdgpuOptions::specs()).collect(),
    steps: |given| {
        let mut steps = shared_steps(given, "target=amdgpu");
        if AmdgpuOptions::read(given).small_buffers {
            steps.push(step(&stateful::PASS, &["mode=offset32", "positive-offsets", "atomics"], given));
        }
        steps
    },
};

options! {
    struct AmdgpuOptions {
        /// Promise that each buffer is under 4 GiB, and that no access lies below its pointer argument
        small_buffers: bool = "small-buffers",
    }
}

fn shared_options() -> Vec<OptionSpec> {
    let lists = [fuse::PASS.run.specs(), entries::PASS.run.specs(), work_items::HostOptions::specs()];
    lists.into_iter().flatten().collect()
}

/// Fusion comes early, since its proof reads the work-item calls, but must not inline libclc's copies.
fn shared_steps(given: &GivenOptions, target: &str) -> Vec<String> {
    let first = [&async_copies::PASS, &fuse::PASS, &combiner::PASS, &entries::PASS, &restrict::PASS];
    let mut steps = Vec::from(first.map(|pass| step(pass, &[], given)));
    steps.push(step(&work_items::PASS, &[target, "replace-linked"], given));
    steps
}
