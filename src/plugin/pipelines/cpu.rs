//! `kerf-cpu`.

use crate::passes::{combiner, embed_info, expand, fuse};
use crate::plugin::row::{Pipeline, some_options, step};

pub const CPU: Pipeline = Pipeline {
    name: "kerf-cpu",
    summary: "Fuse element kernels and generate their loops; follow it with default<O3>",
    options: || {
        some_options(&fuse::PASS, &["assume-independent"]).into_iter().chain(expand::PASS.run.specs()).collect()
    },
    steps: |given| {
        [&fuse::PASS, &combiner::PASS, &expand::PASS, &embed_info::PASS].map(|pass| step(pass, &[], given)).into()
    },
};
