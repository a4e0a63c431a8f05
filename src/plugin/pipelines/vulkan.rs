//! From OpenCL C kernels to Vulkan shaders.

use crate::passes::vulkan::{addresses, arguments, emit, inline, legalize, memory, prepare, report, structure};
use crate::passes::{Action, Definition, Options, fuse, work_items};

pub const VULKAN: Definition = Definition {
    name: "kerf-vulkan",
    summary: "Compile OpenCL C kernels to Vulkan compute shaders",
    options: &[
        emit::OUT,
        prepare::KERNELS,
        work_items::GLOBAL_OFFSET,
        work_items::NON_UNIFORM,
        work_items::NO_WORK_DIM,
        memory::BYTE_STORAGE,
        memory::SHORT_STORAGE,
        emit::SUBNORMALS,
    ],
    action: Action::Pipeline(steps),
};

fn steps(options: &Options) -> Vec<String> {
    let step = |pass| options.step(pass, &[]);
    vec![
        Options::default().step(&fuse::PASS, &[]),
        step(&prepare::PASS),
        options.step(&work_items::PASS, &["target=vulkan"]),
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
