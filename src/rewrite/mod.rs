//! Edits that several passes share.

pub mod arm_layout;
pub mod atomics;
pub mod offsets;
pub mod pointer_arrays;
pub mod tile;
pub mod transfer;
