//! The dot products of four bytes: `cl_khr_integer_dot_product`, and Arm's, which also has pairs of shorts.

use rspirv::spirv::Op;

use super::body::Body;
use crate::builtins::{Builtin, Element};
use crate::llvm::{Builder, Function, Type, Value};
use crate::passes::vulkan::bits::{self, Bits};
use crate::target::vulkan::Operation;

pub struct DotProduct {
    /// Of the two operands.
    signed: [bool; 2],
    sum: Sum,
}

/// What becomes of a third argument.
#[derive(PartialEq)]
enum Sum {
    None,
    Wrapping,
    Saturating,
}

impl DotProduct {
    pub fn named(builtin: &Builtin) -> Option<DotProduct> {
        let signed = match (builtin.name.split_once("4x8packed_"), &builtin.parameters[..]) {
            (Some((_, letters)), _) => [letters.starts_with('s'), letters[1..].starts_with('s')],
            (None, [left, right, ..]) => [left, right].map(|it| matches!(it.element, Element::Signed(_))),
            _ => return None,
        };
        let sum = match &builtin.name {
            name if name.contains("_acc_sat") => Sum::Saturating,
            name if name.contains("_acc") => Sum::Wrapping,
            _ => Sum::None,
        };
        Some(DotProduct { signed, sum })
    }
}

impl Body for DotProduct {
    fn signature(&self, declared: Function) -> Option<Type> {
        let (context, operand) = (declared.context(), *declared.param_types().first()?);
        let (int, shorts) = (context.i32(), context.int(16).vector(2));
        let fits = [int, context.i8().vector(4)].contains(&operand) || operand == shorts && self.sum == Sum::Wrapping;
        let params = [operand, operand, int];
        fits.then(|| int.function(&params[..if self.sum == Sum::None { 2 } else { 3 }]))
    }

    fn build(&self, builder: &Builder, args: &[Value]) -> Value {
        let int = builder.context().i32();
        if bits::width(args[0].ty().scalar()) == 16 {
            return builder.add(self.of_shorts(builder, args), args[2]);
        }
        let [left, right] = [args[0], args[1]].map(|operand| Bits::of(builder, operand).read(builder, 0, int));
        // In a mixed product the signed operand comes first.
        let (plain, saturating, [left, right]) = match self.signed {
            [true, true] => (Op::SDot, Op::SDotAccSat, [left, right]),
            [false, false] => (Op::UDot, Op::UDotAccSat, [left, right]),
            [true, false] => (Op::SUDot, Op::SUDotAccSat, [left, right]),
            [false, true] => (Op::SUDot, Op::SUDotAccSat, [right, left]),
        };
        let product = || Operation::PackedDot(plain).emit(builder, int, &[left, right]);
        match self.sum {
            Sum::None => product(),
            Sum::Wrapping => builder.add(product(), args[2]),
            Sum::Saturating => Operation::PackedDot(saturating).emit(builder, int, &[left, right, args[2]]),
        }
    }
}

impl DotProduct {
    fn of_shorts(&self, builder: &Builder, args: &[Value]) -> Value {
        let int = builder.context().i32();
        let factor = |operand: usize, lane| {
            let short = builder.extract_element(args[operand], builder.i32(lane));
            if self.signed[operand] { builder.sext_or_trunc(short, int) } else { builder.zext_or_trunc(short, int) }
        };
        let [first, second] = [0, 1].map(|lane| builder.mul(factor(0, lane), factor(1, lane)));
        builder.add(first, second)
    }
}
