//! Refuses, in the user's terms, the parts of OpenCL that a flattened kernel still uses and that have no lowering.

use super::step::refuse;
use crate::builtins::{self, Builtin, BuiltinKind};
use crate::kernel::grid::{ArgumentKind, GridKernel};
use crate::llvm::graph::post_order;
use crate::llvm::{Call, Function, Result};
use crate::target::vulkan::Operation;

const WAY_OUT: &str = "remove it, or name the other kernels with kernels=a+b";

pub fn check(kernel: &GridKernel) -> Result<()> {
    for call in kernel.function.calls() {
        if let Some(reason) = objection_to(call) {
            return refuse(call.value(), reason);
        }
    }
    for argument in kernel.arguments() {
        let what = match argument.kind {
            ArgumentKind::Buffer(_) | ArgumentKind::Local => continue,
            ArgumentKind::Value(ty) if ty.is_sized() => continue,
            ArgumentKind::Value(_) => "of an opaque type",
            ArgumentKind::Image(_) => "an image",
            ArgumentKind::Sampler => "a sampler",
            ArgumentKind::Pipe => "a pipe",
            ArgumentKind::Queue => "a queue",
        };
        let problem = format!("argument {} is {what}, which is not supported", argument.param.index());
        return refuse(argument.param.value(), format!("{problem}; {WAY_OUT}"));
    }
    Ok(())
}

fn objection_to(call: Call) -> Option<String> {
    let Some(callee) = call.callee() else {
        let what = if call.is_inline_assembly() { "inline assembly" } else { "an indirect call" };
        return Some(format!("{what} is not supported; {WAY_OUT}"));
    };
    if callee.is_intrinsic() || Operation::of(call).is_some() {
        return None;
    }
    let name = callee.source_name();
    Some(match Builtin::kind_of(call) {
        _ if callee.is_defined() && reaches_cycle(callee) => {
            format!("the call of '{name}' leads to recursion, which a shader cannot have; use a loop")
        }
        _ if callee.is_defined() => format!("'{name}' is variadic or too large to inline; call it from fewer places"),
        Some(BuiltinKind::ImageRead | BuiltinKind::Image) => format!("images are not supported ('{name}'); {WAY_OUT}"),
        _ if builtins::is_left_out(&name) => {
            format!("'{name}' comes from libclc, which this kerf was built without; rebuild it with KERF_LIBCLC unset")
        }
        Some(BuiltinKind::MakeSampler) => format!("samplers are not supported; {WAY_OUT}"),
        Some(BuiltinKind::Print) => format!("printf is not supported; {WAY_OUT}"),
        _ => {
            format!("'{name}' has no body, and is not a supported builtin; define it, with `static` if it is `inline`")
        }
    })
}

fn reaches_cycle(start: Function) -> bool {
    let order = post_order(start, Function::callees);
    order.iter().enumerate().any(|(place, caller)| caller.callees().any(|it| order.get_index_of(&it) >= Some(place)))
}
