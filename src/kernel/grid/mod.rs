//! Grid kernels: the entry points of OpenCL, CUDA and HIP programs, as clang or AMDIL's front end describes them.

pub mod amdil;
mod amdil_sizes;
mod argument;
mod clang;
pub mod section;

pub use argument::{Argument, ArgumentKind, HIDDEN_RESTRICT, ImageAccess, LOCAL_OFFSET, Space, is_restrict};
pub use clang::GridKernels;
pub use section::{Section, Subject};

use crate::llvm::{Function, Module, Result};

#[derive(Clone)]
pub struct GridKernel {
    pub function: Function,
    pub required_group_size: Option<[u32; 3]>,
    /// The most work-items in a group that the kernel was compiled for, such as CUDA's launch bounds.
    pub max_group_size: Option<u64>,
    /// Empty unless the kernel came from [`GridKernel::read_all`].
    pub amdil: amdil::Record,
}

impl GridKernel {
    /// The functions that clang would call kernels, in module order.
    pub fn all(module: Module) -> impl Iterator<Item = GridKernel> {
        let reader = GridKernels::of(module);
        module.functions().filter_map(move |function| reader.get(function))
    }

    /// Like [`GridKernel::all`], but with AMDIL's kernels, and with an error for a malformed description.
    pub fn read_all(module: Module) -> Result<Vec<GridKernel>> {
        let reader = GridKernels::of(module);
        let mut records = amdil::read(module)?;
        let mut kernels = Vec::new();
        for function in module.functions().filter(|function| function.is_defined()) {
            let record = records.remove(&function);
            if record.is_some() || reader.contains(function) {
                let mut kernel = reader.describe(function)?;
                kernel.amdil = record.unwrap_or_default();
                kernel.required_group_size = kernel.amdil.group_size.or(kernel.required_group_size);
                kernels.push(kernel);
            }
        }
        Ok(kernels)
    }

    /// One for each parameter.
    pub fn arguments(&self) -> Vec<Argument> {
        let mut arguments = clang::arguments(self.function);
        for image in &self.amdil.images {
            if let Some(index) = image.argument {
                arguments[index].kind = ArgumentKind::Image(image.access);
            }
        }
        arguments
    }
}

/// The number of work-items in a group of this size.
pub fn volume(size: [u32; 3]) -> u64 {
    size.into_iter().map(u64::from).fold(1, u64::saturating_mul)
}
