//! What `clGetKernelArgInfo` and `CL_KERNEL_ATTRIBUTES` report, from clang's metadata.

use crate::kernel::grid::{Argument, ArgumentKind, GridKernel, ImageAccess, Space};
use crate::llvm::{Metadata, Type};
use crate::passes::vulkan::bits;

/// The numbers of `CL_KERNEL_ARG_ADDRESS_QUALIFIER`, `ACCESS_QUALIFIER` and `TYPE_QUALIFIER`.
pub fn qualifiers(argument: &Argument) -> [u32; 3] {
    let address = match argument.kind {
        ArgumentKind::Buffer(Space::Constant) => 0x119D,
        ArgumentKind::Buffer(_) | ArgumentKind::Image(_) => 0x119B,
        ArgumentKind::Local => 0x119C,
        _ => 0x119E,
    };
    let access = match argument.kind {
        ArgumentKind::Image(ImageAccess::ReadOnly) => 0x11A0,
        ArgumentKind::Image(ImageAccess::WriteOnly) => 0x11A1,
        ArgumentKind::Image(ImageAccess::ReadWrite) => 0x11A2,
        _ => 0x11A3,
    };
    let list = argument.param.function().metadata("kernel_arg_type_qual").and_then(Metadata::as_tuple);
    let words = list.and_then(|list| list.get(argument.param.index())?.as_string()).unwrap_or_default();
    let flags = [("const", 1), ("restrict", 2), ("volatile", 4)].into_iter().filter(|(word, _)| words.contains(word));
    [address, access, flags.map(|(_, flag)| flag).sum()]
}

/// Such as `reqd_work_group_size(8,8,1) vec_type_hint(float4)`.
pub fn attributes(kernel: &GridKernel) -> String {
    let operands = |name| kernel.function.metadata(name).and_then(Metadata::as_tuple);
    let numbers = |name| {
        Some(
            Vec::from_iter(operands(name)?.into_iter().filter_map(Metadata::as_u64).map(|it| it.to_string())).join(","),
        )
    };
    let hinted_type = || match operands("vec_type_hint")?[..] {
        [value, is_signed] => type_name(value.as_value()?.ty(), is_signed.as_u64()? != 0),
        _ => None,
    };
    let all = [
        ("reqd_work_group_size", kernel.required_group_size.map(|[x, y, z]| format!("{x},{y},{z}"))),
        ("work_group_size_hint", numbers("work_group_size_hint")),
        ("vec_type_hint", hinted_type()),
        ("intel_reqd_sub_group_size", numbers("intel_reqd_sub_group_size")),
    ];
    Vec::from_iter(all.into_iter().filter_map(|(name, value)| Some(format!("{name}({})", value?)))).join(" ")
}

fn type_name(ty: Type, is_signed: bool) -> Option<String> {
    let lane = Some(ty.scalar()).filter(|lane| lane.is_int() || lane.is_float())?;
    let names = if lane.is_int() { ["char", "short", "int", "long"] } else { ["", "half", "float", "double"] };
    let name = names.get(bits::width(lane).ilog2().checked_sub(3)? as usize)?;
    let sign = if lane.is_int() && !is_signed { "u" } else { "" };
    Some(format!("{sign}{name}{}", ty.lanes().map_or(String::new(), |lanes| lanes.to_string())))
}
