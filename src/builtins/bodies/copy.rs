//! Asynchronous copies, made synchronous: the work-items share out the elements, and waiting is a barrier.

use crate::builtins::lookup::Builtin;
use crate::builtins::table::BuiltinKind;
use crate::llvm::{Attr, Builder, Function, Module, Type, Value};
use crate::target;
use crate::target::spir::{self, BARRIER};

const LOCAL_ID: &str = "_Z12get_local_idj";
const LOCAL_SIZE: &str = "_Z14get_local_sizej";

pub enum GroupCopy {
    Start { element: Type },
    Wait,
    Prefetch,
}

impl GroupCopy {
    pub fn plan(function: Function, builtin: &Builtin) -> Option<GroupCopy> {
        let (module, returns) = (function.module(), function.return_type());
        match (builtin.kind, &function.param_types()[..]) {
            (BuiltinKind::AsyncCopy, &[_, _, count, ref stride @ .., event]) => {
                let strides = usize::from(builtin.name.contains("strided"));
                let has_ids = [LOCAL_ID, LOCAL_SIZE].iter().all(|name| is_usable(module, name, count));
                if !has_ids || !count.is_int() || stride != vec![count; strides] || event != returns {
                    return None;
                }
                // OpenCL has three-lane vectors copied as four.
                let element = builtin.parameters[0].data_type(module.context())?;
                Some(Self::Start {
                    element: if element.lanes() == Some(3) { element.scalar().vector(4) } else { element },
                })
            }
            (BuiltinKind::WaitForCopies, [_, _]) if returns.is_void() && is_usable(module, BARRIER, returns) => {
                Some(Self::Wait)
            }
            (BuiltinKind::Prefetch, [_, _]) if returns.is_void() => Some(Self::Prefetch),
            _ => None,
        }
    }

    /// Returns the event, if there is one to return.
    pub fn build(&self, builder: &Builder) -> Option<Value> {
        match *self {
            Self::Start { element } => return Some(copy(builder, element)),
            Self::Wait => target::of(builder.module()).unwrap_or(&spir::TARGET).barrier(builder),
            Self::Prefetch => {}
        }
        None
    }
}

fn copy(builder: &Builder, element: Type) -> Value {
    let [to, from, count, ref stride @ .., event] = builder.function().param_values()[..] else {
        unreachable!("the plan counted the parameters")
    };
    let (mut position, mut work_items) = (count.ty().zero(), count.ty().const_int(1));
    for dimension in 0..3 {
        let [id, size] = [LOCAL_ID, LOCAL_SIZE].map(|name| call(builder, name, count.ty(), dimension));
        position = builder.add(position, builder.mul(id, work_items));
        work_items = builder.mul(work_items, size);
    }
    let align = builder.module().data_layout().alloc_size(element);
    builder.for_step("copy", position, count, work_items, |index| {
        let [source, target] = [from, to].map(|base| {
            let stride = stride.first().filter(|_| base.ty().address_space() != Some(spir::TARGET.spaces.local));
            builder.gep_inbounds(element, base, &[stride.map_or(index, |&stride| builder.mul(index, stride))])
        });
        builder.store(builder.load(element, source, align), target, align);
    });
    event
}

/// Each of the three builtins takes one `uint`.
fn type_of_builtin(returns: Type) -> Type {
    returns.function(&[returns.context().i32()])
}

fn is_usable(module: Module, name: &str, returns: Type) -> bool {
    module
        .symbol(name)
        .is_none_or(|symbol| symbol.as_function().is_some() && symbol.value_type() == type_of_builtin(returns))
}

fn call(builder: &Builder, name: &str, returns: Type, operand: u32) -> Value {
    let callee = spir::declare(builder.module(), name, type_of_builtin(returns), &[Attr::Convergent, Attr::NoUnwind]);
    builder.call(callee, &[builder.i32(operand)]).value()
}
