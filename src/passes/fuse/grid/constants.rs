//! Gives a plan's literals the types of the parameters that they are passed to.

use super::slot::{Slot, signedness};
use crate::analysis::footprint::algebra::{Interval, View};
use crate::kernel::grid::ArgumentKind;
use crate::kernel::grid_plan::Operand;
use crate::llvm::{Type, TypeKind, Value};

/// The error completes "the parameter is of this type, but ...".
pub fn convert(formal: &Slot, literal: &Operand) -> Result<Value, String> {
    let (ty, misfit) = (formal.ty, format!("{literal} does not fit that"));
    match (ty.kind(), literal) {
        (_, Operand::Null | Operand::Integer { value: 0, .. }) if matches!(formal.kind, ArgumentKind::Buffer(_)) => {
            Ok(ty.zero())
        }
        (kind, &Operand::NegatedUnsigned { magnitude, bits }) => {
            // A signed parameter that is no wider than the literal undoes the wrapping.
            let negated = Operand::Integer { value: -i128::from(magnitude), is_unsigned: true };
            let wrapped = Operand::Integer { value: (1 << bits) - i128::from(magnitude), is_unsigned: true };
            match convert(formal, &negated) {
                Ok(constant) if matches!(kind, TypeKind::Int { bits: width } if width <= bits) => Ok(constant),
                _ => convert(formal, &wrapped).map_err(|problem| format!("{literal} is unsigned, and {problem}")),
            }
        }
        (TypeKind::Int { bits: bits @ ..=64 }, &Operand::Integer { value, .. }) => {
            let either = Interval::new(View::Signed.range(bits).low, View::Unsigned.range(bits).high);
            // As in C, -1 is the usual way to write an unsigned mask of all ones.
            let Interval { low, high } = match signedness(formal) {
                Some(View::Unsigned) if bits > 1 => either,
                known => known.map_or(either, |view| view.range(bits)),
            };
            if (low..=high).contains(&value) {
                return Ok(ty.const_int(value as u64));
            }
            Err(format!("{misfit}: it takes {low} to {high}"))
        }
        (TypeKind::Float { bits }, Operand::Integer { .. } | Operand::Real(_)) => {
            real(ty, bits, &literal.to_string()).ok_or(misfit)
        }
        _ => Err(misfit),
    }
}

/// A warning for a literal that [`convert`] took, but that fits only if the parameter is unsigned, which is not known.
pub fn doubt(formal: &Slot, literal: &Operand) -> Option<String> {
    let (&Operand::Integer { value, is_unsigned: false }, Some(bits @ ..=64)) = (literal, formal.ty.int_bits()) else {
        return None;
    };
    if signedness(formal).is_some() || View::Signed.range(bits).contains(Interval::point(value)) {
        return None;
    }
    let wrapped = value - (1 << bits);
    Some(format!("if it is signed, {value} does not fit, and is read as {wrapped}; if it is unsigned, write {value}u"))
}

/// `None` if the number is too large for the type, or so small that it would become zero.
fn real(ty: Type, bits: u32, text: &str) -> Option<Value> {
    let digits = text.trim_end_matches('f');
    let value =
        if bits == 32 || text.ends_with('f') { digits.parse::<f32>().ok()?.into() } else { digits.parse().ok()? };
    let constant = ty.const_float(value);
    let is_zero = !digits.split('e').next()?.contains(|digit| matches!(digit, '1'..='9'));
    let rounded = constant.as_f64()?;
    if rounded.is_finite() && (rounded != 0.0 || is_zero) { Some(constant) } else { None }
}
