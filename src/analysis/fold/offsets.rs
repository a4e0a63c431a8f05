//! Where in the data an access may land.

use std::collections::HashMap;

use crate::analysis::origin::{Origins, Step};
use crate::llvm::{Facts, Inst, TypeKind, Value};

/// Selects and phis that an address may pass through before its place counts as unknown.
const MAX_DEPTH: u32 = 3;

/// `first`, `first + stride` and so on, in bytes. The stride of a single offset is 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Offsets {
    pub first: u64,
    pub stride: u64,
    pub count: u64,
}

fn gcd(mut a: u64, mut b: u64) -> u64 {
    while b != 0 {
        (a, b) = (b, a % b);
    }
    a
}

impl Offsets {
    pub fn single(first: u64) -> Offsets {
        Offsets { first, stride: 0, count: 1 }
    }

    pub fn between(first: u64, last: u64, stride: u64) -> Offsets {
        match (last - first).checked_div(stride) {
            None | Some(0) => Offsets::single(first),
            Some(steps) => Offsets { first, stride, count: steps + 1 },
        }
    }

    pub fn last(self) -> u64 {
        self.first + self.stride * (self.count - 1)
    }

    /// The smallest progression that holds both.
    pub fn union(self, other: Offsets) -> Offsets {
        let stride = gcd(gcd(self.stride, other.stride), self.first.abs_diff(other.first));
        Offsets::between(self.first.min(other.first), self.last().max(other.last()), stride)
    }

    /// Whether `bytes` at one of these can touch `other_bytes` at one of the others.
    pub fn may_overlap(self, bytes: u64, other: Offsets, other_bytes: u64) -> bool {
        if self.last() + bytes <= other.first || other.last() + other_bytes <= self.first {
            return false;
        }
        // Two members of an array of structs are interleaved, but keep their distance modulo the stride.
        let period = gcd(self.stride, other.stride);
        if period == 0 {
            return true;
        }
        let distance = (other.first % period + period - self.first % period) % period;
        distance < bytes || period - distance < other_bytes
    }
}

/// Like [`Offsets`], before the bounds of the data apply: `start + stride * n`, from `least` to `most`.
#[derive(Clone, Copy)]
struct Progression {
    start: i128,
    stride: u64,
    least: i128,
    most: i128,
}

pub struct Locator<'a> {
    pub origins: &'a Origins,
    pub facts: &'a Facts,
    pub data: Value,
    pub size: u64,
}

impl Locator<'_> {
    /// Where the `bytes` that `access` loads or stores may start.
    pub fn locate(&self, access: Inst, address: Value, bytes: u64) -> Offsets {
        let last = self.size.saturating_sub(bytes);
        let anywhere = Offsets::between(0, last, 1);
        let Some(span) = self.span(access, address, MAX_DEPTH) else { return anywhere };
        let (least, most, stride) = (span.least.max(0), span.most.min(last.into()), i128::from(span.stride.max(1)));
        let first = least + (span.start - least).rem_euclid(stride);
        if first > most { anywhere } else { Offsets::between(first as u64, most as u64, span.stride) }
    }

    fn span(&self, access: Inst, address: Value, depth: u32) -> Option<Progression> {
        let (base, offset) = self.origins.split(address);
        let mut span = self.span_of_base(access, base, depth)?;
        let constant = i128::from(offset.constant);
        (span.start, span.least, span.most) = (span.start + constant, span.least + constant, span.most + constant);
        let lengths = array_lengths(address, |index| self.is_not_negative(index, access));
        for term in offset.terms {
            term.index.ty().int_bits().filter(|&bits| bits <= 64)?;
            // What holds at the access need not have held where a phi's operand was computed.
            let range = if depth == MAX_DEPTH { self.facts.range(term.index, access) } else { i64::MIN..=i64::MAX };
            let (mut least, mut most) = (i128::from(*range.start()), i128::from(*range.end()));
            if let Some(&length) = lengths.get(&term.index) {
                (least, most) = (least.max(0), most.min(i128::from(length) - 1));
            }
            span.least = span.least.checked_add(least.checked_mul(term.scale.into())?)?;
            span.most = span.most.checked_add(most.checked_mul(term.scale.into())?)?;
            span.stride = gcd(span.stride, term.scale);
        }
        Some(span)
    }

    fn is_not_negative(&self, index: Value, access: Inst) -> bool {
        index.ty().int_bits().is_some_and(|bits| bits <= 64) && *self.facts.range(index, access).start() >= 0
    }

    fn span_of_base(&self, access: Inst, base: Value, depth: u32) -> Option<Progression> {
        if base == self.data {
            return Some(Progression { start: 0, stride: 0, least: 0, most: 0 });
        }
        let step = self.origins.step(base).filter(|step| matches!(step, Step::Select { .. } | Step::Phi(_)))?;
        let mut all: Option<Progression> = None;
        let mut loop_stride = 0;
        for source in step.sources() {
            // A pointer that a loop advances: `p = phi(start, p + 4)`.
            let (from, offset) = self.origins.split(source);
            if from == base && offset.terms.is_empty() {
                loop_stride = gcd(loop_stride, offset.constant.unsigned_abs());
                continue;
            }
            let span = self.span(access, source, depth.checked_sub(1)?)?;
            let known = all.unwrap_or(span);
            all = Some(Progression {
                start: span.start,
                stride: gcd(gcd(span.stride, known.stride), span.start.abs_diff(known.start).try_into().ok()?),
                least: span.least.min(known.least),
                most: span.most.max(known.most),
            });
        }
        let all = all?;
        let unbounded =
            Progression { stride: gcd(all.stride, loop_stride), least: i64::MIN.into(), most: i64::MAX.into(), ..all };
        Some(if loop_stride == 0 { all } else { unbounded })
    }
}

/// The length of the array that each index of an address picks from. C lets no access leave its array, which is how
/// `t->sums[k]` is known to miss `t->counts` when nothing else bounds `k`.
fn array_lengths(mut address: Value, is_not_negative: impl Fn(Value) -> bool) -> HashMap<Value, u64> {
    let mut lengths = HashMap::new();
    while let Some(gep) = address.as_gep() {
        let mut ty = gep.source_type();
        for index in gep.indices().skip(1) {
            ty = match (ty.kind(), index.as_u64()) {
                (TypeKind::Array { element, length }, _) => {
                    lengths.insert(index, length);
                    element
                }
                (TypeKind::Struct, Some(field)) => ty.field(field as usize),
                _ => break,
            };
        }
        // Pointer arithmetic may come back from one past the end of an array, as in `(&a[n])[-1]`.
        if !gep.indices().next().is_some_and(&is_not_negative) {
            break;
        }
        address = gep.base();
    }
    // An array of no length, or of one, may be a struct's open end.
    lengths.retain(|_, length| *length > 1);
    lengths
}

#[cfg(test)]
mod tests {
    use super::*;

    fn all_offsets() -> impl Iterator<Item = Offsets> + Clone {
        let from = |first| (0..7).flat_map(move |stride| (0..4).map(move |steps| (first, stride, steps)));
        (0..9).flat_map(from).map(|(first, stride, steps)| Offsets::between(first, first + stride * steps, stride))
    }

    fn listed(offsets: Offsets) -> impl Iterator<Item = u64> {
        (0..offsets.count).map(move |index| offsets.first + index * offsets.stride)
    }

    #[test]
    fn overlap_and_union_miss_no_offset() {
        for (one, other) in all_offsets().flat_map(|one| all_offsets().map(move |other| (one, other))) {
            let union = one.union(other);
            assert!(listed(one).chain(listed(other)).all(|offset| listed(union).any(|each| each == offset)));
            for (bytes, other_bytes) in [(1, 1), (2, 4), (4, 1)] {
                let touch = listed(one).any(|a| listed(other).any(|b| a < b + other_bytes && b < a + bytes));
                assert!(!touch || one.may_overlap(bytes, other, other_bytes), "{one:?} and {other:?}");
            }
        }
    }

    #[test]
    fn members_of_an_array_of_structs_are_apart() {
        assert!(!Offsets::between(0, 72, 8).may_overlap(4, Offsets::between(4, 76, 8), 4));
    }
}
