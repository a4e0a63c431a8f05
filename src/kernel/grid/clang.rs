//! Reads the arguments of the kernels that clang emits for OpenCL C, CUDA and HIP.

use super::argument::{Argument, ArgumentKind, ImageAccess, LOCAL_OFFSET, Space};
use crate::llvm::{Attr, Function, Metadata, Param};

/// From one of OpenCL's `!kernel_arg_*` lists. CUDA has none, and a parameter that a pass appended has no entry.
fn entry(list: &[Metadata], param: Param) -> Option<String> {
    list.get(param.index())?.as_string().filter(|text| !text.is_empty())
}

pub fn arguments(function: Function) -> Vec<Argument> {
    let [names, types, base_types, qualifiers, accesses] = ["name", "type", "base_type", "type_qual", "access_qual"]
        .map(|list| function.metadata(&format!("kernel_arg_{list}")).and_then(Metadata::as_tuple))
        .map(Option::unwrap_or_default);
    let describe = |param: Param| {
        let is_pipe = entry(&qualifiers, param).is_some_and(|words| words.contains("pipe"));
        let base_type = if is_pipe { Some("pipe".into()) } else { entry(&base_types, param).or(entry(&types, param)) };
        Argument {
            param,
            kind: handle_kind(param, base_type, entry(&accesses, param)).unwrap_or_else(|| plain_kind(param)),
            name: entry(&names, param).or(Some(param.name()).filter(|name| !name.is_empty())),
            type_name: entry(&types, param),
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
    let pointee = [Attr::ByVal, Attr::ByRef].into_iter().find_map(|name| param.attribute(name)?.type_value());
    match (pointee, param.ty().address_space().map(|number| Space::of(param.function().module(), number))) {
        (Some(pointee), _) => ArgumentKind::Value(pointee),
        (None, Some(Space::Local)) => ArgumentKind::Local,
        (None, Some(space)) => ArgumentKind::Buffer(space),
        (None, None) if param.has(LOCAL_OFFSET) => ArgumentKind::Local,
        (None, None) => ArgumentKind::Value(param.ty()),
    }
}
