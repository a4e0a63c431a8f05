//! Builtins that look across the lanes of a vector of any type: `any`, `all`, `shuffle` and `shuffle2`.

use crate::builtins::lookup::Builtin;
use crate::llvm::{Builder, Function, IntPredicate, Opcode, Type, Value};

pub enum AcrossLanes {
    /// Joins the lanes' top bits with this operation.
    TopBits(Opcode),
    Shuffle,
}

impl AcrossLanes {
    pub fn plan(function: Function, builtin: &Builtin) -> Option<AcrossLanes> {
        let returns = function.return_type();
        let tests = |operand: Type| operand.scalar().is_int() && returns == returns.context().i32();
        let shuffles = |source: Type, mask: Type| {
            let are_vectors = source.lanes().is_some_and(u32::is_power_of_two) && mask.is_vector();
            are_vectors
                && mask.scalar().is_int()
                && (source.scalar(), mask.lanes()) == (returns.scalar(), returns.lanes())
        };
        match (builtin.name.as_str(), &function.param_types()[..]) {
            ("any", &[operand]) if tests(operand) => Some(Self::TopBits(Opcode::Or)),
            ("all", &[operand]) if tests(operand) => Some(Self::TopBits(Opcode::And)),
            ("shuffle", &[source, mask]) if shuffles(source, mask) => Some(Self::Shuffle),
            ("shuffle2", &[first, second, mask]) if first == second && shuffles(first, mask) => Some(Self::Shuffle),
            _ => None,
        }
    }

    pub fn build(&self, builder: &Builder) -> Value {
        let params = builder.function().param_values();
        match *self {
            Self::TopBits(join) => top_bits(builder, join, params[0]),
            Self::Shuffle => shuffle(builder, &params[..params.len() - 1], params[params.len() - 1]),
        }
    }
}

fn top_bits(builder: &Builder, join: Opcode, operand: Value) -> Value {
    let joined = operand.ty().lanes().map_or(operand, |lanes| {
        let lane = |index| builder.extract_element(operand, builder.i32(index));
        (1..lanes).map(lane).fold(lane(0), |so_far, next| builder.binary(join, so_far, next))
    });
    builder.zext_or_trunc(builder.icmp(IntPredicate::SLT, joined, joined.ty().zero()), builder.context().i32())
}

/// The low bits of a mask lane choose the lane, the next one chooses among two sources, and the rest are ignored.
fn shuffle(builder: &Builder, sources: &[Value], mask: Value) -> Value {
    let width = sources[0].ty().lanes().expect("a vector");
    builder.vector(builder.function().return_type(), |index| {
        let choice = builder.zext_or_trunc(builder.extract_element(mask, index), builder.context().i32());
        let lane = builder.and(choice, builder.i32(width - 1));
        let first = builder.extract_element(sources[0], lane);
        sources.get(1).map_or(first, |&second| {
            let is_first = builder.icmp(IntPredicate::EQ, builder.and(choice, builder.i32(width)), builder.i32(0));
            builder.select(is_first, first, builder.extract_element(second, lane))
        })
    })
}
