//! Answers `to_global`, `to_local`, `to_private` and `get_fence` from the object that a generic pointer is in.

use crate::analysis::origin::{Origins, Root};
use crate::builtins::{Builtin, BuiltinKind};
use crate::llvm::{Builder, Call, Function, IntPredicate, Opcode};
use crate::rewrite::offsets::OffsetBuilder;
use crate::target::spir;

/// `CLK_GLOBAL_MEM_FENCE`
const GLOBAL_MEMORY: u32 = 2;

fn asks_for_space(call: Call) -> bool {
    let is_known = |builtin: Builtin| match builtin.kind {
        BuiltinKind::SpaceTest => call.ty().is_pointer(),
        _ => builtin.name == "get_fence" && call.ty() == call.context().i32(),
    };
    matches!(&call.args()[..], [pointer] if pointer.ty().is_pointer()) && Builtin::of(call).is_some_and(is_known)
}

pub fn lower(function: Function) {
    let calls: Vec<_> = function.calls().filter(|&call| asks_for_space(call)).collect();
    if calls.is_empty() {
        return;
    }
    // First each cast succeeds, so that the origin of its result is in sight for a further question.
    let cast = |call: &Call| {
        let builder = Builder::before(call.inst());
        let choice = call.ty().is_pointer().then(|| {
            let succeeds = builder.freeze(call.context().i1().poison());
            builder.select(succeeds, builder.cast(Opcode::AddrSpaceCast, call.arg(0), call.ty()), call.ty().zero())
        });
        if let Some(choice) = choice {
            call.replace_uses_with(choice);
        }
        choice.and_then(|it| it.as_select()).map(|it| it.condition())
    };
    let conditions: Vec<_> = calls.iter().map(cast).collect();

    let (origins, int) = (Origins::of(function), function.context().i32());
    let space_of = |root: Root| int.const_int(root.value().ty().address_space().expect("a pointer").into());
    let mut spaces = OffsetBuilder::tags(function, &origins, space_of);
    let found: Vec<_> = calls.iter().map(|call| spaces.of(call.arg(0))).collect();
    for ((call, condition), space) in calls.into_iter().zip(conditions).zip(found) {
        let builder = Builder::before(condition.and_then(|it| it.as_inst()).unwrap_or(call.inst()));
        let is = |number| builder.icmp(IntPredicate::EQ, space, builder.i32(number));
        match (condition, call.ty().address_space()) {
            (Some(condition), Some(wanted)) => condition.replace_uses_with(is(wanted)),
            _ => {
                let flags = [spir::LOCAL_MEMORY, GLOBAL_MEMORY].map(|flag| builder.i32(flag));
                call.replace_uses_with(builder.select(is(spir::TARGET.spaces.local), flags[0], flags[1]));
            }
        }
        call.erase();
    }
}
