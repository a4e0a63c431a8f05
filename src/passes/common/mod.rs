//! Rewrites that several passes share. Nothing here imports a pass.

pub mod arm_layout;
pub mod atomics;
pub mod builtins;
pub mod file;
pub mod pointer_arrays;
pub mod tile;
pub mod transfer;
pub mod twins;
