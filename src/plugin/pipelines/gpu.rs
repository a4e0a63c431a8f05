//! `kerf-nvptx` and `kerf-amdgpu`.

use crate::passes::{
    Action, Definition, OptionSpec, Options, Takes, async_copies, combiner, entries, fuse, narrow_stores, restrict,
    stateful, work_items,
};

pub const NVPTX: Definition = Definition {
    name: "kerf-nvptx",
    summary: "Turn element and grid kernels into kernels that an NVIDIA GPU can launch",
    options: &join::<{ count(SHARED_OPTIONS) }>(SHARED_OPTIONS),
    action: Action::Pipeline(|options| {
        let last = [&work_items::LOCAL_ARGUMENTS, &narrow_stores::PASS].map(|pass| options.step(pass, &[]));
        [shared_steps(options, "target=nvptx"), last.into()].concat()
    }),
};

pub const AMDGPU: Definition = Definition {
    name: "kerf-amdgpu",
    summary: "Turn element and grid kernels into kernels that an AMD GPU can launch",
    options: &join::<{ count(AMDGPU_OPTIONS) }>(AMDGPU_OPTIONS),
    action: Action::Pipeline(|options| {
        let mut steps = shared_steps(options, "target=amdgpu");
        if options.has(SMALL_BUFFERS.name) {
            steps.push(Options::default().step(&stateful::PASS, &["mode=offset32", "positive-offsets", "atomics"]));
        }
        steps
    }),
};

const SMALL_BUFFERS: OptionSpec = OptionSpec {
    name: "small-buffers",
    takes: Takes::Nothing,
    help: "Promise that each buffer is under 4 GiB, and that no access lies below its pointer argument",
};

/// Fusion comes early, since its proof reads the work-item calls, but must not inline libclc's copies.
fn shared_steps(options: &Options, target: &str) -> Vec<String> {
    let first = [&async_copies::PASS, &fuse::PASS, &combiner::PASS, &entries::PASS, &restrict::PASS];
    let mut steps = Vec::from(first.map(|pass| options.step(pass, &[])));
    steps.push(options.step(&work_items::PASS, &[target, "replace-linked"]));
    steps
}

type Lists = &'static [&'static [OptionSpec]];

const SHARED_OPTIONS: Lists =
    &[fuse::PASS.options, combiner::PASS.options, entries::PASS.options, work_items::LAUNCH_OPTIONS];
const AMDGPU_OPTIONS: Lists = &[NVPTX.options, &[SMALL_BUFFERS]];

const fn count(mut lists: Lists) -> usize {
    let mut total = 0;
    while let [list, rest @ ..] = lists {
        (total, lists) = (total + list.len(), rest);
    }
    total
}

/// `concat`, for constants.
const fn join<const COUNT: usize>(mut lists: Lists) -> [OptionSpec; COUNT] {
    let (mut joined, mut filled) = ([SMALL_BUFFERS; COUNT], 0);
    while let [list, rest @ ..] = lists {
        joined.split_at_mut(filled).1.split_at_mut(list.len()).0.copy_from_slice(list);
        (filled, lists) = (filled + list.len(), rest);
    }
    joined
}
