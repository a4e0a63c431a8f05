//! Edits that several passes share.

pub mod arm_layout;
pub mod atomics;
pub mod lanes;
pub mod link_scripts;
pub mod offsets;
pub mod pointer_arrays;
pub mod rename_invokable;
pub mod restrict;
pub mod stages;
pub mod tile;
pub mod transfer;
