//! The fused kernel's declaration: parameters, attributes, and the metadata that OpenCL runtimes read.

use super::arguments::Name;
use super::binding::Binding;
use super::hazards::Hazards;
use super::hints;
use super::stages::Stages;
use crate::analysis::footprint::Object;
use crate::analysis::origin::AccessKind;
use crate::kernel::grid::{ArgumentKind, Section, Subject, section};
use crate::kernel::work_items::HostContract;
use crate::llvm::{
    Attr, AttrIndex, Attributed, BlockSize, CallingConvention, Error, Function, GlobalVisibility, Linkage, Metadata,
    Result, Type, TypeKind,
};
use crate::target::nvptx;
use crate::target::opencl::{HIDDEN_REQUIRED_SIZE, REQUIRED_SIZE};

/// Settings of which one kernel has one value, and which change what it computes or where it can run.
const MUST_AGREE: &[Attr] = &[
    Attr::TargetCpu,
    Attr::TargetFeatures,
    Attr::DenormalFpMath,
    Attr::DenormalFpMathF32,
    Attr::AmdgpuIeee,
    Attr::NvvmClusterDim,
];
const SIZE_SETTINGS: &[Attr] = &[Attr::NvvmReqNtid, Attr::NvvmMaxNtid, Attr::AmdgpuFlatWorkGroupSize];
/// Those that say how an argument is passed. The others describe what one stage does with it.
const PASSING: &[Attr] =
    &[Attr::ByVal, Attr::ByRef, Attr::Align, Attr::SignExt, Attr::ZeroExt, Attr::InReg, Attr::NoUndef];
const ARGUMENT_LISTS: &[&str] = &["addr_space", "access_qual", "type", "base_type", "type_qual"];
/// What `kerf-work-items` asks of the host, if it has run already.
const WORK_ITEMS: &str = HostContract::KEY;
const SUB_GROUP_SIZE: &str = "intel_reqd_sub_group_size";

pub fn declare(binding: &Binding) -> Result<Function> {
    let (module, first) = (binding.module, binding.stages[0].kernel.function);
    let types: Vec<_> = binding.parameters().map(|(_, name)| name.slot.ty).collect();
    let kernel = module.add_function(&binding.plan.name, module.context().void().function(&types), Linkage::External);
    kernel.set_calling_convention(binding.target.kernel_convention);
    kernel.add_flag(Attr::Convergent);
    kernel.add_flag(Attr::NoUnwind);
    if first.calling_convention() == CallingConvention::AMDGPU_KERNEL {
        kernel.set_visibility(GlobalVisibility::Protected);
    }
    let stub = binding.stub.map(|stub| stub.kernel.function);
    let mut functions = stub.into_iter().chain(binding.stages.iter().map(|stage| stage.kernel.function));
    kernel.describe_like(functions.find(|function| function.location().is_some()).unwrap_or(first));
    share_settings(kernel, binding)?;
    limit_group_size(kernel, binding);
    for (param, (_, name)) in kernel.params().zip(binding.parameters()) {
        param.set_name(&name.text);
        let Some(model) = name.slot.argument.as_ref().map(|argument| argument.param) else { continue };
        let marks = model.function().attributes(AttrIndex::Param(model.index()));
        let marks = marks.into_iter().filter(|attribute| attribute.key_and_value().is_some());
        for attribute in PASSING.iter().filter_map(|&key| model.attribute(key)).chain(marks) {
            param.add_attribute(attribute);
        }
        section::inherit(WORK_ITEMS, Subject::Argument(model), Subject::Argument(param))?;
    }
    for stage in &binding.stages {
        section::inherit(WORK_ITEMS, Subject::Kernel(stage.kernel.function), Subject::Kernel(kernel))?;
    }
    list_arguments(kernel, binding);
    Ok(kernel)
}

/// Keeps the settings that all stages have. Any other is a promise about one stage, such as an id that it does not read.
fn share_settings(kernel: Function, binding: &Binding) -> Result<()> {
    let functions: Vec<_> = binding.stages.iter().map(|stage| stage.kernel.function).collect();
    let differs = |key: Attr| functions.iter().position(|function| function.setting(key) != functions[0].setting(key));
    let clash = |first, other, what: &str| {
        let (first, other) = (binding.stage_name(first), binding.stage_name(other));
        Err(Error::new(format!("{first} and {other} differ in {what}; compile them with the same options")))
    };
    if let Some((key, other)) = MUST_AGREE.iter().find_map(|&key| Some((key, differs(key)?))) {
        return clash(0, other, &format!("'{key}'"));
    }
    for (key, value) in functions[0].attributes(AttrIndex::Function).iter().filter_map(|each| each.key_and_value()) {
        if differs(Attr::Named(&key)).is_none() && !SIZE_SETTINGS.iter().any(|size| size.name() == key) {
            kernel.set_setting(Attr::Named(&key), &value);
        }
    }
    let mut sizes = functions.iter().enumerate().filter_map(|(index, f)| Some((index, f.metadata(SUB_GROUP_SIZE)?)));
    let Some((first, size)) = sizes.next() else { return Ok(()) };
    kernel.set_metadata(SUB_GROUP_SIZE, size);
    let Some((other, _)) = sizes.find(|&(_, other)| other != size) else { return Ok(()) };
    clash(first, other, "their sub-group size")
}

/// Takes over the limits of the stage, or of the stub, that has the tightest.
fn limit_group_size(kernel: Function, binding: &Binding) {
    let kernels = binding.stages.iter().map(|stage| &stage.kernel).chain(binding.stub.map(|stub| &stub.kernel));
    let tightest =
        kernels.min_by_key(|each| (each.required_group_size.is_none(), each.max_group_size.unwrap_or(u64::MAX)));
    let model = tightest.expect("a plan has a stage");
    for &key in SIZE_SETTINGS {
        if let Some(value) = model.function.setting(key) {
            kernel.set_setting(key, &value);
        }
    }
    for kind in [REQUIRED_SIZE, HIDDEN_REQUIRED_SIZE] {
        kernel.set_metadata(kind, model.function.metadata(kind).unwrap_or(Metadata::NULL));
    }
    // Older versions of LLVM keep NVPTX's limits outside the function.
    if binding.target == &nvptx::TARGET && kernel.metadata(REQUIRED_SIZE).is_none() {
        if let Some(size) = model.required_group_size {
            kernel.set_block_size(BlockSize::Exactly, size);
        } else if let Some(Ok(most)) = model.max_group_size.map(u32::try_from) {
            kernel.set_block_size(BlockSize::AtMost, [most, 1, 1]);
        }
    }
}

fn list_arguments(kernel: Function, binding: &Binding) {
    let context = kernel.context();
    if !binding.stages.iter().all(|stage| is_opencl(stage.kernel.function)) {
        return;
    }
    for list in ARGUMENT_LISTS.iter().map(|list| format!("kernel_arg_{list}")) {
        let entry = |(_, name): (usize, &Name)| {
            let Some(param) = name.slot.argument.as_ref().map(|argument| argument.param) else {
                return Some(plain_entry(&list, name.slot.ty));
            };
            param.function().metadata(&list)?.as_tuple()?.get(param.index()).copied()
        };
        if let Some(entries) = binding.parameters().map(entry).collect::<Option<Vec<_>>>() {
            kernel.set_metadata(&list, context.md_tuple(&entries));
        }
    }
    let names: Vec<_> = binding.parameters().map(|(_, name)| name.text.as_str()).collect();
    kernel.set_metadata("kernel_arg_name", context.md_strings(&names));
}

/// For a name that is a member of a struct, or part of a formula.
fn plain_entry(list: &str, ty: Type) -> Metadata {
    let context = ty.context();
    context.md_string(match (list, ty.kind()) {
        ("kernel_arg_addr_space", _) => return context.md_i32(ty.is_pointer().into()),
        ("kernel_arg_access_qual", _) => "none",
        ("kernel_arg_type_qual", _) => "",
        (_, TypeKind::Int { bits: 8 }) => "char",
        (_, TypeKind::Int { bits: 16 }) => "short",
        (_, TypeKind::Int { bits: 32 }) => "int",
        (_, TypeKind::Int { bits: 64 }) => "long",
        (_, TypeKind::Float { bits: 16 }) => "half",
        (_, TypeKind::Float { bits: 32 }) => "float",
        (_, TypeKind::Float { bits: 64 }) => "double",
        _ if ty.is_pointer() => "void*",
        _ => "struct",
    })
}

pub fn is_opencl(kernel: Function) -> bool {
    kernel.metadata("kernel_arg_addr_space").is_some()
}

/// Says what is known of the buffers once the stages have been read.
pub fn describe_buffers(kernel: Function, stages: &Stages, hazards: &Hazards) {
    // LLVM moves accesses through a `noalias` pointer across barriers, although other work-items write there.
    let communicates = !hazards.barriers.is_empty()
        || stages.footprints.iter().map(|footprint| &footprint.effects).any(|effects| {
            !effects.collectives.is_empty() || effects.touches.iter().any(|touch| touch.kind == AccessKind::Update)
        });
    // It would also move a load that it takes for constant ahead of the wait for another launch.
    let waits = stages.footprints.iter().any(|footprint| hints::waits_for_launch(footprint.function));
    let context = kernel.context();
    let mut qualifiers = kernel.metadata("kernel_arg_type_qual").and_then(Metadata::as_tuple).unwrap_or_default();
    for (param, (index, name)) in kernel.params().zip(stages.binding.parameters()) {
        let is_written = stages.written.contains(&Object::Argument(index));
        if matches!(name.slot.kind, ArgumentKind::Buffer(_)) && !waits && !(is_written && communicates) {
            param.add_flag(Attr::NoAlias);
        }
        if let Some(words) = qualifiers.get_mut(param.index()).filter(|_| is_written) {
            let is_volatile = words.as_string().is_some_and(|words| words.contains("volatile"));
            *words = context.md_string(if is_volatile { "volatile" } else { "" });
        }
    }
    if !qualifiers.is_empty() {
        kernel.set_metadata("kernel_arg_type_qual", context.md_tuple(&qualifiers));
    }
}
