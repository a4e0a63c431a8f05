//! Takes apart the vectors and aggregates that LLVM's scalarizer leaves whole.

use super::Intrinsic;
use crate::llvm::{Builder, Function, Inst, Opcode, Phi, Value};
use crate::passes::vulkan::bits::{self, Bits};

/// Vector `bitcast`s and reductions.
pub fn expand(builder: &Builder, inst: Inst) -> Option<Value> {
    if inst.is(Opcode::BitCast) && (inst.ty().is_vector() || inst.operand(0).ty().is_vector()) {
        return bits::is_plain(inst.ty()).then(|| Bits::of(builder, inst.operand(0)).read(builder, 0, inst.ty()));
    }
    let Intrinsic { name, args, .. } = Intrinsic::of(inst.as_call()?)?;
    let name = name.strip_prefix("vector.reduce.")?;
    let (&vector, start) = args.split_last()?;
    let call = |name: &str, left, right| builder.intrinsic(&format!("llvm.{name}"), &[inst.ty()], &[left, right]);
    let lanes = (0..vector.ty().lanes()?).map(|lane| builder.extract_element(vector, builder.i32(lane)));
    start.iter().copied().chain(lanes).reduce(|left, right| match name {
        "add" => builder.add(left, right),
        "mul" => builder.mul(left, right),
        "and" => builder.and(left, right),
        "or" => builder.or(left, right),
        "xor" => builder.xor(left, right),
        "fadd" => builder.fadd(left, right),
        "fmul" => builder.fmul(left, right),
        "fmin" | "fmax" => call(&format!("{}num", &name[1..]), left, right),
        _ => call(name.trim_start_matches('f'), left, right),
    })
}

/// Makes a phi, select or freeze of an aggregate one of each member, so that every `extractvalue` meets its
/// `insertvalue` and folds.
pub fn split_joins(function: Function) {
    let is_join =
        |inst: &Inst| inst.ty().is_aggregate() && matches!(inst.op(), Opcode::Phi | Opcode::Select | Opcode::Freeze);
    let mut pending: Vec<_> = function.instructions().filter(is_join).collect();
    while let Some(join) = pending.pop() {
        let members = bits::members(join.ty(), function.module().data_layout()).into_iter().enumerate();
        let builder = Builder::before(join);
        let member = |operand, index| builder.extract_value(join.operand(operand), index);
        let parts: Vec<_> = members
            .map(|(index, (ty, _))| match join.as_phi() {
                Some(phi) => member_phi(phi, builder.phi(ty), index),
                None if join.is(Opcode::Freeze) => builder.freeze(member(0, index)),
                None => builder.select(join.operand(0), member(1, index), member(2, index)),
            })
            .collect();
        let builder = if join.is(Opcode::Phi) {
            Builder::before(join.block().first_non_phi().expect("a terminator"))
        } else {
            builder
        };
        let whole =
            parts.iter().enumerate().fold(join.ty().poison(), |whole, (i, &part)| builder.insert_value(whole, part, i));
        join.replace_with(whole);
        pending.extend(parts.into_iter().filter_map(Value::as_inst).filter(is_join));
    }
}

fn member_phi(whole: Phi, part: Phi, index: usize) -> Value {
    // Two edges from one block must bring the same value.
    let mut extracted = std::collections::HashMap::new();
    for (value, from) in whole.incoming() {
        let extract = || Builder::before(from.terminator().expect("a branch")).extract_value(value, index);
        part.add_incoming(*extracted.entry(from).or_insert_with(extract), from);
    }
    part.value()
}
