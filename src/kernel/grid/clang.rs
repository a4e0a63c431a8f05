//! Reads the kernels that clang emits for OpenCL C, CUDA and HIP.

use std::collections::HashMap;

use super::{Argument, ArgumentKind, GridKernel, ImageAccess, LOCAL_OFFSET, Space, volume};
use crate::llvm::{Error, Function, Metadata, Module, Param, Result};
use crate::target::TARGETS;
use crate::target::opencl::{HIDDEN_REQUIRED_SIZE, REQUIRED_SIZE};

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
        self.contains(function).then(|| self.describe(function).unwrap_or_else(|_| bare(function)))
    }

    pub(super) fn describe(&self, function: Function) -> Result<GridKernel> {
        let required_group_size = opencl_group_size(function)?.or(self.nvvm_size(function, "reqntid")?);
        let max_group_size = self.nvvm_size(function, "maxntid")?.map(volume).or(amdgpu_max_group_size(function)?);
        Ok(GridKernel { required_group_size, max_group_size, ..bare(function) })
    }

    /// `"nvvm.KEY"="x,y,z"`, or the annotations that older versions of LLVM have in its place.
    fn nvvm_size(&self, function: Function, key: &str) -> Result<Option<[u32; 3]>> {
        let attribute = format!("nvvm.{key}");
        let mut sizes: Vec<Option<u64>> = match function.setting(&attribute) {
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
    const KEY: &str = "amdgpu-flat-work-group-size";
    let Some(range) = function.setting(KEY) else { return Ok(None) };
    let most = range.split_once(',').and_then(|(_, most)| most.trim().parse().ok());
    most.map(Some).ok_or_else(|| malformed(function, KEY, "two numbers"))
}

/// One of OpenCL's `!kernel_arg_*` lists. CUDA has none, and a parameter that a pass appended has no entry.
struct Column(Vec<Metadata>);

impl Column {
    fn text(&self, param: Param) -> Option<String> {
        self.0.get(param.index())?.as_string().filter(|text| !text.is_empty())
    }
}

pub fn arguments(function: Function) -> Vec<Argument> {
    let [names, types, base_types, qualifiers, accesses] = ["name", "type", "base_type", "type_qual", "access_qual"]
        .map(|list| function.metadata(&format!("kernel_arg_{list}")).and_then(Metadata::as_tuple))
        .map(|entries| Column(entries.unwrap_or_default()));
    let describe = |param: Param| {
        let is_pipe = qualifiers.text(param).is_some_and(|words| words.contains("pipe"));
        let base_type = if is_pipe { Some("pipe".into()) } else { base_types.text(param).or(types.text(param)) };
        Argument {
            param,
            kind: handle_kind(param, base_type, accesses.text(param)).unwrap_or_else(|| plain_kind(param)),
            name: names.text(param).or(Some(param.name()).filter(|name| !name.is_empty())),
            type_name: types.text(param),
        }
    };
    function.params().map(describe).collect()
}

/// OpenCL's opaque types, which only the metadata tells from pointers on NVPTX and AMDGPU.
fn handle_kind(param: Param, base_type: Option<String>, access: Option<String>) -> Option<ArgumentKind> {
    let image = || {
        ArgumentKind::Image(match (access.as_deref(), param.ty().target_integers().get(6)) {
            (Some("write_only"), _) | (None, Some(1)) => ImageAccess::WriteOnly,
            (Some("read_write"), _) | (None, Some(2)) => ImageAccess::ReadWrite,
            _ => ImageAccess::ReadOnly,
        })
    };
    [param.ty().name(), base_type].into_iter().flatten().find_map(|name| match name.as_str() {
        "spirv.Sampler" | "sampler_t" => Some(ArgumentKind::Sampler),
        "spirv.Pipe" | "pipe" => Some(ArgumentKind::Pipe),
        "spirv.Queue" | "queue_t" => Some(ArgumentKind::Queue),
        name => (name == "spirv.Image" || is_image_type(name)).then(image),
    })
}

fn is_image_type(name: &str) -> bool {
    let Some(shape) = name.strip_prefix("image").and_then(|rest| rest.strip_suffix("_t")) else { return false };
    let mut words = shape.split('_');
    matches!(words.next(), Some("1d" | "2d" | "3d"))
        && words.all(|word| matches!(word, "array" | "buffer" | "depth" | "msaa"))
}

fn plain_kind(param: Param) -> ArgumentKind {
    let pointee = ["byval", "byref"].into_iter().find_map(|name| param.attribute(name)?.type_value());
    match (pointee, param.ty().address_space().map(|number| Space::of(param.function().module(), number))) {
        (Some(pointee), _) => ArgumentKind::Value(pointee),
        (None, Some(Space::Local)) => ArgumentKind::Local,
        (None, Some(space)) => ArgumentKind::Buffer(space),
        (None, None) if param.attribute(LOCAL_OFFSET).is_some() => ArgumentKind::Local,
        (None, None) => ArgumentKind::Value(param.ty()),
    }
}
