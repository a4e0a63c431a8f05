//! Takes apart the vectors and aggregates that LLVM's scalarizer leaves whole.

use super::intrinsic::{Intrinsic, call};
use crate::llvm::{Builder, Function, Inst, Opcode, Phi, Value};
use crate::passes::vulkan::bits::{self, Bits};

/// Vector `bitcast`s and reductions.
pub fn expand(builder: &Builder, inst: Inst) -> Option<Value> {
    if let Some(source) = inst.source_of(Opcode::BitCast).filter(|it| it.ty().is_vector() || inst.ty().is_vector()) {
        return bits::is_plain(inst.ty()).then(|| Bits::of(builder, source).read(builder, 0, inst.ty()));
    }
    let Intrinsic { name, args, .. } = Intrinsic::of(inst)?;
    let name = name.strip_prefix("vector.reduce.")?;
    let (&vector, start) = args.split_last()?;
    let lanes = (0..vector.ty().lanes()?).map(|lane| builder.extract_element(vector, builder.i32(lane)));
    start.iter().copied().chain(lanes).reduce(|left, right| match name {
        "add" => builder.add(left, right),
        "mul" => builder.mul(left, right),
        "and" => builder.and(left, right),
        "or" => builder.or(left, right),
        "xor" => builder.xor(left, right),
        "fadd" => builder.fadd(left, right),
        "fmul" => builder.fmul(left, right),
        "fmin" | "fmax" => call(builder, &format!("{}num", &name[1..]), &[left, right]),
        _ => call(builder, name.trim_start_matches('f'), &[left, right]),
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
        let part_of_join = |(index, (ty, _))| {
            let member = |whole| builder.extract_value(whole, index);
            match (join.as_phi(), join.as_select()) {
                (Some(phi), _) => member_phi(phi, builder.phi(ty), index),
                (_, Some(it)) => builder.select(it.condition(), member(it.if_true()), member(it.if_false())),
                _ => builder.freeze(member(join.as_freeze().expect("the third kind of join").source())),
            }
        };
        let parts: Vec<_> = members.map(part_of_join).collect();
        let after_phis = || Builder::before(join.block().first_non_phi().expect("a terminator"));
        let builder = if join.is(Opcode::Phi) { after_phis() } else { builder };
        let mut whole = join.ty().poison();
        for (index, &part) in parts.iter().enumerate() {
            whole = builder.insert_value(whole, part, index);
        }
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
