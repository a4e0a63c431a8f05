//! `kerf-cpu`.

use crate::passes::{Action, Definition, combiner, embed_info, expand, fuse};

pub const CPU: Definition = Definition {
    name: "kerf-cpu",
    summary: "Fuse element kernels and generate their loops; follow it with default<O3>",
    options: &[fuse::ASSUME_INDEPENDENT, expand::STREAM_BYTES],
    action: Action::Pipeline(|options| {
        [&fuse::PASS, &combiner::PASS, &expand::PASS, &embed_info::PASS].map(|pass| options.step(pass, &[])).into()
    }),
};
