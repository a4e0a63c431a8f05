//! Finds a module's kernels, and the work-group sizes that they ask for.

use std::collections::HashMap;

use super::argument::{Argument, ArgumentKind};
use super::{amdil, clang};
use crate::llvm::{Attr, Error, Function, Metadata, Module, Result};
use crate::target::TARGETS;
use crate::target::opencl::{HIDDEN_REQUIRED_SIZE, REQUIRED_SIZE};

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

/// Tells which functions clang would call kernels. Before LLVM 21 that takes a list that the whole module shares.
pub struct GridKernels {
    nvvm: HashMap<(Function, String), u64>,
}

impl GridKernels {
    pub fn of(module: Module) -> GridKernels {
        GridKernels { nvvm: module.nvvm_annotations() }
    }

    pub fn contains(&self, function: Function) -> bool {
        let is_marked = || self.nvvm.get(&(function, "kernel".into())) == Some(&1);
        let has_convention = TARGETS.iter().any(|target| target.kernel_convention == function.calling_convention());
        function.is_defined() && (has_convention || is_marked())
    }

    /// A size that is malformed counts as absent, which promises nothing.
    pub fn get(&self, function: Function) -> Option<GridKernel> {
        if self.contains(function) { Some(self.describe(function).unwrap_or_else(|_| bare(function))) } else { None }
    }

    fn describe(&self, function: Function) -> Result<GridKernel> {
        let required_group_size = opencl_group_size(function)?.or(self.nvvm_size(function, "reqntid")?);
        let max_group_size = self.nvvm_size(function, "maxntid")?.map(volume).or(amdgpu_max_group_size(function)?);
        Ok(GridKernel { required_group_size, max_group_size, ..bare(function) })
    }

    /// `"nvvm.KEY"="x,y,z"`, or the annotations that older versions of LLVM have in its place.
    fn nvvm_size(&self, function: Function, key: &str) -> Result<Option<[u32; 3]>> {
        let attribute = format!("nvvm.{key}");
        let mut sizes: Vec<Option<u64>> = match function.setting(Attr::Named(&attribute)) {
            Some(text) => text.split(',').map(|size| size.trim().parse().ok()).collect(),
            None => {
                let axes = ["x", "y", "z"].map(|axis| self.nvvm.get(&(function, format!("{key}{axis}"))).copied());
                if axes == [None; 3] {
                    return Ok(None);
                }
                axes.map(|size| size.or(Some(1))).into()
            }
        };
        sizes.resize(sizes.len().max(3), Some(1));
        three_sizes(sizes).map(Some).ok_or_else(|| malformed(function, &attribute, "one to three positive numbers"))
    }
}

fn bare(function: Function) -> GridKernel {
    GridKernel { function, required_group_size: None, max_group_size: None, amdil: Default::default() }
}

fn malformed(function: Function, what: &str, expected: &str) -> Error {
    Error::new(format!("kernel '{}' has a malformed {what}: expected {expected}", function.name())).at(function.value())
}

fn three_sizes(sizes: impl IntoIterator<Item = Option<u64>>) -> Option<[u32; 3]> {
    let positive = |size: Option<u64>| u32::try_from(size?).ok().filter(|&size| size > 0);
    sizes.into_iter().map(positive).collect::<Option<Vec<_>>>()?.try_into().ok()
}

fn opencl_group_size(function: Function) -> Result<Option<[u32; 3]>> {
    let Some(node) = function.metadata(REQUIRED_SIZE).or(function.metadata(HIDDEN_REQUIRED_SIZE)) else {
        return Ok(None);
    };
    let sizes = three_sizes(node.as_tuple().unwrap_or_default().into_iter().map(Metadata::as_u64));
    sizes.map(Some).ok_or_else(|| malformed(function, "!reqd_work_group_size", "three positive numbers"))
}

fn amdgpu_max_group_size(function: Function) -> Result<Option<u64>> {
    let key = Attr::AmdgpuFlatWorkGroupSize;
    let Some(range) = function.setting(key) else { return Ok(None) };
    let most = range.split_once(',').and_then(|(_, most)| most.trim().parse().ok());
    most.map(Some).ok_or_else(|| malformed(function, key.name(), "two numbers"))
}
