//! The pipelines: passes put in order, for one kind of target each.
//!
//! A pipeline hands each of its options on to the passes that have one of that name, so `kerf-cpu<stream-bytes=9>` is
//! `kerf-math,kerf-fuse,kerf-combiner,kerf-expand<stream-bytes=9>,kerf-embed-info`.

use crate::passes::options::{GivenOptions, OptionSpec, PassOptions, options};
use crate::passes::vulkan::{addresses, arguments, emit, inline, legalize, memory, prepare, report, structure};
use crate::passes::{Definition, async_copies, combiner, embed_info, entries, expand, fuse};
use crate::passes::{math, narrow_stores, restrict, stateful, work_items};

pub struct Pipeline {
    pub name: &'static str,
    pub summary: &'static str,
    /// Those of its passes' options that it leaves to its user, and any of its own.
    pub options: fn() -> Vec<OptionSpec>,
    /// Each is written as for `opt -passes`.
    pub steps: fn(&GivenOptions) -> Vec<String>,
}

pub const CPU: Pipeline = Pipeline {
    name: "kerf-cpu",
    summary: "Fuse element kernels and generate their loops; follow it with default<O3>",
    options: || {
        let own = [CpuOptions::specs(), only(&math::PASS, "library")].concat();
        [own, only(&fuse::PASS, "assume-independent"), expand::PASS.run.specs()].concat()
    },
    steps: |given| {
        let math = step(&math::PASS, if CpuOptions::read(given).math { &["all"] } else { &[] }, given);
        [vec![math], steps(&[&fuse::PASS, &combiner::PASS, &expand::PASS, &embed_info::PASS], given)].concat()
    },
};

options! {
    struct CpuOptions {
        /// Give every kernel vector math, as <kerf/math.h> does, and define the pure part of RenderScript's runtime
        math: bool = "math",
    }
}

pub const NVPTX: Pipeline = Pipeline {
    name: "kerf-nvptx",
    summary: "Turn element and grid kernels into kernels that an NVIDIA GPU can launch",
    options: gpu_options,
    steps: |given| {
        [gpu_steps("target=nvptx", given), steps(&[&work_items::LOCAL_ARGUMENTS, &narrow_stores::PASS], given)].concat()
    },
};

pub const AMDGPU: Pipeline = Pipeline {
    name: "kerf-amdgpu",
    summary: "Turn element and grid kernels into kernels that an AMD GPU can launch",
    options: || [gpu_options(), AmdgpuOptions::specs()].concat(),
    steps: |given| {
        let mut all = gpu_steps("target=amdgpu", given);
        if AmdgpuOptions::read(given).small_buffers {
            all.push(step(&stateful::PASS, &["mode=offset32", "positive-offsets", "atomics"], given));
        }
        all
    },
};

options! {
    struct AmdgpuOptions {
        /// Promise that each buffer is under 4 GiB, and that no access lies below its pointer argument
        small_buffers: bool = "small-buffers",
    }
}

fn gpu_options() -> Vec<OptionSpec> {
    [fuse::PASS.run.specs(), entries::PASS.run.specs(), work_items::HostOptions::specs()].concat()
}

/// Fusion comes early, since its proof reads the work-item calls, but must not inline libclc's copies.
fn gpu_steps(target: &str, given: &GivenOptions) -> Vec<String> {
    let mut all = steps(&[&async_copies::PASS, &math::PASS, &fuse::PASS], given);
    all.extend(steps(&[&combiner::PASS, &entries::PASS, &restrict::PASS], given));
    all.push(step(&work_items::PASS, &[target, "replace-linked"], given));
    all
}

pub const VULKAN: Pipeline = Pipeline {
    name: "kerf-vulkan",
    summary: "Compile OpenCL C kernels to Vulkan compute shaders",
    options: || {
        let mut preparing = prepare::PASS.run.specs();
        preparing.retain(|spec| spec.name() != "clvk"); // It follows from `clspv=`.
        [emit::PASS.run.specs(), preparing, only(&work_items::PASS, "no-work-dim"), memory::PASS.run.specs()].concat()
    },
    steps: |given| {
        let is_for_clvk = !given.among(&only(&emit::PASS, "clspv")).is_empty();
        let preparing = step(&prepare::PASS, if is_for_clvk { &["clvk"] } else { &[] }, given);
        // Fusion gets no options, since its `kernels` is not this pipeline's.
        let mut all = vec![fuse::PASS.name.to_owned(), preparing, step(&work_items::PASS, &["target=vulkan"], given)];
        all.push(step(&inline::PASS, &[], given));
        if !is_for_clvk {
            all.push(step(&report::PASS, &[], given));
        }
        all.extend(steps(&[&arguments::PASS, &addresses::PASS, &memory::PASS, &legalize::PASS], given));
        all.extend(steps(&[&structure::PASS, &emit::PASS], given));
        all
    },
};

/// Just this one of the options of `pass`.
fn only(pass: &Definition, name: &str) -> Vec<OptionSpec> {
    vec![pass.run.specs().into_iter().find(|spec| spec.name() == name).expect("an option of the pass")]
}

fn steps(passes: &[&Definition], given: &GivenOptions) -> Vec<String> {
    passes.iter().map(|pass| step(pass, &[], given)).collect()
}

/// `pass`, with the `fixed` options and with those of the pipeline's that it understands.
fn step(pass: &Definition, fixed: &[&str], given: &GivenOptions) -> String {
    let options = [fixed, &given.among(&pass.run.specs())].concat();
    if options.is_empty() { pass.name.to_owned() } else { format!("{}<{}>", pass.name, options.join(";")) }
}
