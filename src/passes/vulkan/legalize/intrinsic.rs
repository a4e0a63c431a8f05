//! Calls of intrinsics, which the expansions tell apart by name.

use crate::llvm::{Builder, Inst, Value};

/// A call of an intrinsic that has operands.
pub struct Intrinsic {
    pub call: Inst,
    /// Without `llvm.` and the types: `sadd.sat`.
    pub name: String,
    pub args: Vec<Value>,
}

impl Intrinsic {
    pub fn of(inst: Inst) -> Option<Intrinsic> {
        let call = inst.as_call()?;
        let name = call.callee()?.intrinsic_name()?.strip_prefix("llvm.")?.to_owned();
        Some(Intrinsic { call: inst, name, args: call.args() }).filter(|intrinsic| !intrinsic.args.is_empty())
    }
}

/// Calls the intrinsic of this name for the type of the first argument.
pub fn call(builder: &Builder, name: &str, args: &[Value]) -> Value {
    builder.intrinsic(&format!("llvm.{name}"), &[args[0].ty()], args)
}
