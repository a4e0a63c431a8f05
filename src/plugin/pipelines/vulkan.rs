//! From OpenCL C kernels to Vulkan shaders.

use crate::passes::options::{GivenOptions, OptionSpec};
use crate::passes::vulkan::{addresses, arguments, emit, inline, legalize, memory, prepare, report, structure};
use crate::passes::{fuse, work_items};
use crate::plugin::row::{self, Pipeline, some_options};

pub const VULKAN: Pipeline =
    Pipeline { name: "kerf-vulkan", summary: "Compile OpenCL C kernels to Vulkan compute shaders", options, steps };

fn options() -> Vec<OptionSpec> {
    let lists = [
        some_options(&emit::PASS, &["out"]),
        prepare::PASS.run.specs(),
        some_options(&work_items::PASS, &["no-work-dim"]),
        memory::PASS.run.specs(),
        some_options(&emit::PASS, &["subnormals"]),
    ];
    lists.into_iter().flatten().collect()
}

fn steps(given: &GivenOptions) -> Vec<String> {
    let step = |pass| row::step(pass, &[], given);
    vec![
        // It gets no options, since its `kernels` is not the pipeline's.
        fuse::PASS.name.to_owned(),
        step(&prepare::PASS),
        row::step(&work_items::PASS, &["target=vulkan"], given),
        step(&inline::PASS),
        step(&report::PASS),
        step(&arguments::PASS),
        step(&addresses::PASS),
        step(&memory::PASS),
        step(&legalize::PASS),
        step(&structure::PASS),
        step(&emit::PASS),
    ]
}
