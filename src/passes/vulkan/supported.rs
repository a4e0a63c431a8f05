//! Refuses, in the user's terms, the parts of OpenCL that a flattened kernel still uses and that have no lowering.

use super::step::refuse;
use crate::builtins::{self, Builtin, BuiltinKind};
use crate::kernel::grid::{ArgumentKind, GridKernel};
use crate::llvm::graph::post_order;
use crate::llvm::{Call, Function, Result, Value};
use crate::target::vulkan::Operation;
use crate::target::vulkan::image::ImageShape;

const WAY_OUT: &str = "remove it, or name the other kernels with kernels=a+b";

const HIDE: &str = "if the source tests for its extension, compile with -include kerf/vulkan.h";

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
            ArgumentKind::Image(_) if ImageShape::of(argument.param.ty()).is_some() => continue,
            ArgumentKind::Image(_) => "a depth or multisampled image",
            ArgumentKind::Sampler => continue,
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
        Some(BuiltinKind::MakeSampler) => return None, // Its user is the culprit.
        Some(BuiltinKind::ImageRead | BuiltinKind::Image) if call.args().into_iter().any(is_chosen_handle) => {
            format!("the image or the sampler of '{name}' is chosen at run time; choose between whole calls instead")
        }
        Some(BuiltinKind::ImageRead | BuiltinKind::Image) => {
            format!("'{name}' is supported only on an image argument without depth, samples or mipmaps; {HIDE}")
        }
        Some(BuiltinKind::Other | BuiltinKind::BlockRead | BuiltinKind::BlockWrite | BuiltinKind::Math)
            if !builtins::is_left_out(&name) =>
        {
            format!("'{name}' has no body, and is not a supported builtin; {HIDE}")
        }
        _ if builtins::is_left_out(&name) => {
            format!("'{name}' comes from libclc, which this kerf was built without; rebuild it with KERF_LIBCLC unset")
        }
        _ => {
            format!("'{name}' has no body, and is not a supported builtin; define it, with `static` if it is `inline`")
        }
    })
}

fn is_chosen_handle(value: Value) -> bool {
    value.ty().name().is_some() && value.as_param().is_none() && value.as_call().is_none()
}

fn reaches_cycle(start: Function) -> bool {
    let order = post_order(start, Function::callees);
    order.iter().enumerate().any(|(place, caller)| caller.callees().any(|it| order.get_index_of(&it) >= Some(place)))
}
