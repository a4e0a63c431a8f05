//! Integer and pointer arithmetic, in the forms that clang writes and those that InstCombine turns them into.

use super::{Number, Values};
use crate::analysis::footprint::algebra::{Interval, Kind, Operation, Poly, View};
use crate::analysis::origin::{ByteOffset, Step};
use crate::builtins::{Builtin, Element};
use crate::llvm::graph::reach;
use crate::llvm::{Call, Inst, Opcode, Value};
use crate::target::queries::Read;

impl Values<'_> {
    pub(super) fn arithmetic(&self, inst: Inst) -> Option<Number> {
        use Opcode::*;
        let (ty, bits) = (inst.ty(), self.bits(inst.ty())?);
        if ty.is_pointer() {
            return match self.origins.step(inst.value())? {
                Step::Offset { base, offset } => self.advance(inst, *base, offset),
                Step::Cast(source) if !inst.is(Freeze) && self.bits(source.ty()) == Some(bits) => {
                    Some(self.number(*source))
                }
                _ => None,
            };
        }
        if let Some(call) = inst.as_call() {
            return self.extreme(call);
        }
        let first = inst.operands().next().filter(|first| first.ty().is_int() && self.bits(first.ty()).is_some())?;
        let second = inst.operands().nth(1);
        let constant = second.and_then(Value::as_i64);
        let shift = constant.and_then(|amount| u32::try_from(amount).ok()).filter(|&amount| amount < bits);
        Some(match inst.op() {
            Add => self.combine(inst, |a, b| a + b),
            Or if inst.exactness().signed => self.combine(inst, |a, b| a + b),
            Sub => self.combine(inst, |a, b| a - b),
            Mul => self.combine(inst, |a, b| a * b),
            Shl => shift.map(|amount| self.combine(inst, |a, _| a * (1i128 << amount)))?,
            Trunc => self.combine(inst, |a, _| a.clone()),
            SExt => self.exact(ty, View::Signed, self.extend(first, View::Signed)),
            ZExt => {
                let view = if inst.exactness().signed { View::Signed } else { View::Unsigned };
                let poly = self.extend(first, view);
                Number { modular: poly.clone(), signed: poly.clone(), unsigned: poly }
            }
            Freeze if is_only_divided(inst) || self.is_never_poison(first) => self.number(first),
            AShr => self.shift_right(first, View::Signed, bits, shift?),
            LShr => self.shift_right(first, View::Unsigned, bits, shift?),
            UDiv | URem => self.divide(inst, first, second?, View::Unsigned)?,
            SDiv | SRem => self.divide(inst, first, second?, View::Signed)?,
            Xor if constant == Some(-1) => self.modular(ty, -&self.number(first).modular - 1),
            And => self.mask(inst, first, bits, second?.as_u64()?)?,
            Or | Xor => self.change_low_bits(inst, first, u64::try_from(constant?).ok()?),
            _ => return None,
        })
    }

    /// Whether it is computed from ids, arguments and constants, with no `nsw` or `nuw` that might be broken.
    fn is_never_poison(&self, value: Value) -> bool {
        use Opcode::*;
        let sources =
            |inst: Inst| inst.operands().filter_map(Value::as_inst).filter(move |_| Read::of(inst.value()).is_none());
        let fits = |inst: Inst, view: View| {
            let range = self.bits(inst.ty()).filter(|_| self.is_known(inst.value())).map(|bits| view.range(bits));
            range.is_some_and(|range| self.prover.is_within(&self.view(inst.value(), view), range))
        };
        let is_safe = |inst: Inst| {
            let (flags, shift) = (inst.exactness(), inst.as_binary().and_then(|it| it.right().as_u64()));
            let keeps_flags =
                || (!flags.signed || fits(inst, View::Signed)) && (!flags.unsigned || fits(inst, View::Unsigned));
            let shifts_back =
                |first: Value| first.is(Shl) && first.as_binary().and_then(|it| it.right().as_u64()) == shift;
            !inst.operands().any(Value::is_undefined)
                && match inst.op() {
                    Phi | SExt | And => true,
                    ZExt => !flags.signed || self.prover.non_negative(&self.view(inst.value(), View::Signed)),
                    Add | Sub | Mul | Trunc => keeps_flags(),
                    Shl => shift.zip(self.bits(inst.ty())).is_some_and(|(by, bits)| by < bits.into()) && keeps_flags(),
                    AShr => inst.as_binary().is_some_and(|it| shifts_back(it.left())),
                    _ => Read::of(inst.value()).is_some(),
                }
        };
        !value.is_undefined() && reach(value.as_inst(), sources).into_iter().all(is_safe)
    }

    /// An operation that commutes with reduction modulo 2^bits. A unary one gets its operand twice.
    fn combine(&self, inst: Inst, operation: impl Fn(&Poly, &Poly) -> Poly) -> Number {
        let (left, right) = (inst.operands().next().expect("an operand"), inst.operands().last().expect("an operand"));
        let mut number = self.modular(inst.ty(), operation(&self.number(left).modular, &self.number(right).modular));
        let exactly = |view| operation(&self.view(left, view), &self.view(right, view));
        if inst.exactness().signed {
            number.signed = exactly(View::Signed);
        }
        if inst.exactness().unsigned {
            number.unsigned = exactly(View::Unsigned);
        }
        number
    }

    /// The distance from the root after a `getelementptr`. Only one that is `inbounds` is sure not to wrap.
    fn advance(&self, gep: Inst, base: Value, offset: &ByteOffset) -> Option<Number> {
        let (bits, base) = (self.bits(gep.ty())?, self.number(base));
        let mut distance = Poly::from(i128::from(offset.constant));
        let mut is_exact = gep.exactness().signed && View::Signed.range(bits).contains(self.prover.bounds(&distance));
        for term in &offset.terms {
            is_exact &= self.bits(term.index.ty())? <= bits;
            distance = distance + self.view(term.index, View::Signed) * i128::from(term.scale);
        }
        Some(if is_exact {
            self.exact(gep.ty(), View::Signed, base.signed + distance)
        } else {
            self.modular(gep.ty(), base.modular + distance)
        })
    }

    fn extend(&self, value: Value, view: View) -> Poly {
        match self.decided(value) {
            Some(truth) => (i128::from(truth) * if view == View::Signed { -1 } else { 1 }).into(),
            None => self.view(value, view),
        }
    }

    /// InstCombine spells a narrow integer's extension as a shift to the left and back.
    fn shift_right(&self, value: Value, view: View, bits: u32, amount: u32) -> Number {
        let divisor = Poly::from(1i128 << amount);
        let (quotient, rest) = self.atoms.modulo(bits, &self.number(value).modular).divide(&divisor);
        let whole = self.view(value, view);
        let shifted = match whole.divide(&divisor) {
            (exact, rest) if rest.is_zero() => exact,
            _ if rest.is_zero() => self.atoms.wrap(view, bits - amount, &quotient),
            _ => self.atoms.poly(Kind::Quotient(whole, divisor)),
        };
        self.exact(value.ty(), view, self.prover.resolve(&shifted))
    }

    /// C's division is Euclid's only for a dividend that is not negative.
    fn divide(&self, inst: Inst, dividend: Value, divisor: Value, view: View) -> Option<Number> {
        let [dividend, divisor] = [dividend, divisor].map(|operand| self.view(operand, view));
        if divisor.is_zero() || (view == View::Signed && !self.prover.non_negative(&dividend)) {
            return None;
        }
        let part = if inst.is(Opcode::UDiv) || inst.is(Opcode::SDiv) { Kind::Quotient } else { Kind::Remainder };
        Some(self.exact(inst.ty(), view, self.prover.resolve(&self.atoms.poly(part(dividend, divisor)))))
    }

    /// The lowest bits of an integer, as a number.
    fn low_bits(&self, value: Value, count: u32) -> Poly {
        let wrapped = || self.atoms.wrap(View::Unsigned, count, &self.number(value).modular);
        if count == 0 { 0.into() } else { self.prover.resolve(&wrapped()) }
    }

    /// `x & 0b1100` is `x % 16`, rounded down to a multiple of 4. Of a mask with gaps only a bound is known.
    fn mask(&self, inst: Inst, value: Value, bits: u32, mask: u64) -> Option<Number> {
        let start = mask.trailing_zeros();
        let length = mask.checked_shr(start)?.trailing_ones();
        let result = if length != mask.count_ones() {
            self.pure_atom(inst, Operation::Plain(Opcode::And), Interval::new(0, mask.into()))
        } else if start == 0 {
            self.low_bits(value, length)
        } else if self.low_bits(value, start).is_zero() {
            self.low_bits(value, start + length)
        } else {
            self.round_down(&self.low_bits(value, (start + length).min(bits)), start)
        };
        Some(self.exact(inst.ty(), View::Unsigned, result))
    }

    /// To a multiple of 2^count.
    fn round_down(&self, poly: &Poly, count: u32) -> Poly {
        self.prover.resolve(&self.atoms.poly(Kind::Quotient(poly.clone(), (1i128 << count).into()))) * (1i128 << count)
    }

    /// `or` or `xor` with a constant that is not negative: the bits above the constant's stay as they are.
    fn change_low_bits(&self, inst: Inst, value: Value, constant: u64) -> Number {
        let count = u64::BITS - constant.leading_zeros();
        let low = self.pure_atom(inst, Operation::LowBits(inst.op()), Interval::new(0, (1 << count) - 1));
        self.exact(inst.ty(), View::Signed, self.round_down(&self.view(value, View::Signed), count) + low)
    }

    /// A minimum or maximum of two integers.
    fn extreme(&self, call: Call) -> Option<Number> {
        let args = call.args();
        if args.len() != 2 || args.iter().any(|arg| arg.ty() != call.ty()) {
            return None;
        }
        let (view, sign) = match Builtin::of(call) {
            _ if call.is_intrinsic("llvm.smin") => (View::Signed, 1),
            _ if call.is_intrinsic("llvm.smax") => (View::Signed, -1),
            _ if call.is_intrinsic("llvm.umin") => (View::Unsigned, 1),
            _ if call.is_intrinsic("llvm.umax") => (View::Unsigned, -1),
            Some(builtin) => match (builtin.name.as_str(), builtin.parameters.as_slice()) {
                (_, [a, b]) if a != b || a.lanes.is_some() => return None,
                ("min", [a, _]) if matches!(a.element, Element::Signed(32 | 64)) => (View::Signed, 1),
                ("max", [a, _]) if matches!(a.element, Element::Signed(32 | 64)) => (View::Signed, -1),
                ("min", [a, _]) if matches!(a.element, Element::Unsigned(32 | 64)) => (View::Unsigned, 1),
                ("max", [a, _]) if matches!(a.element, Element::Unsigned(32 | 64)) => (View::Unsigned, -1),
                _ => return None,
            },
            None => return None,
        };
        let [a, b] = [args[0], args[1]].map(|arg| self.view(arg, view) * sign);
        Some(self.exact(call.ty(), view, self.atoms.poly(Kind::Minimum(a, b)) * sign))
    }
}

/// LLVM freezes the operands of a division when it derives the remainder from it, so that both see one value. The source
/// divided the unfrozen ones. Any other user may rely on the freeze, and see a value that the operand's `nsw` rules out.
fn is_only_divided(freeze: Inst) -> bool {
    use Opcode::*;
    freeze.users().all(|user| matches!(user.opcode(), Some(UDiv | SDiv | URem | SRem)))
}
