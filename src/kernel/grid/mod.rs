//! Grid kernels: the entry points of OpenCL, CUDA and HIP programs.

use crate::llvm::{CallingConvention, Function, Module};

#[derive(Clone)]
pub struct GridKernel {
    pub function: Function,
    pub required_group_size: Option<[u32; 3]>,
}

impl GridKernel {
    pub fn of(function: Function) -> Option<GridKernel> {
        use CallingConvention as Convention;
        let conventions = [Convention::SPIR_KERNEL, Convention::PTX_KERNEL, Convention::AMDGPU_KERNEL];
        (function.is_defined() && conventions.contains(&function.calling_convention()))
            .then(|| GridKernel { function, required_group_size: required_group_size(function) })
    }

    /// In module order.
    pub fn all(module: Module) -> impl Iterator<Item = GridKernel> {
        module.functions().filter_map(GridKernel::of)
    }
}

fn required_group_size(function: Function) -> Option<[u32; 3]> {
    let sizes = function.metadata("reqd_work_group_size")?.as_tuple()?;
    sizes.into_iter().map(|size| u32::try_from(size.as_u64()?).ok()).collect::<Option<Vec<_>>>()?.try_into().ok()
}
