//! Grid kernels: the entry points of OpenCL, CUDA and HIP programs, as clang or AMDIL's front end describes them.

pub mod amdil;
mod amdil_sizes;
mod argument;
mod clang;
mod kernels;
pub mod section;

pub use argument::{
    Argument, ArgumentKind, HIDDEN_ARGUMENT, HIDDEN_RESTRICT, ImageAccess, LOCAL_OFFSET, Space, is_restrict,
};
pub use kernels::{GridKernel, GridKernels, volume};
pub use section::{Section, Subject};
