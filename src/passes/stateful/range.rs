//! Bounds on the byte offset of a pointer from its root.
//!
//! Two proofs are intersected. ScalarEvolution sees the whole sum, so it knows what cancels and how far a loop goes.
//! Interval arithmetic over the origin graph also passes selects and irregular phis, and uses what the conditions
//! around an access say about each index. Both work on the scaled sum at the pointer's own width: an index in range
//! proves nothing if its product may wrap, and neither does a counter that only ever adds.

use std::collections::{BTreeSet, HashMap};
use std::ops::RangeInclusive;

use indexmap::IndexMap;

use crate::analysis::origin::{ByteOffset, Origins, Step};
use crate::llvm::graph::reach;
use crate::llvm::{Facts, Function, Inst, Opcode, Value};

/// Signed and inclusive.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Interval {
    pub min: i128,
    pub max: i128,
}

impl Interval {
    const ZERO: Interval = Interval { min: 0, max: 0 };

    fn full(bits: u32) -> Interval {
        let half = 1 << (bits.min(64) - 1);
        Interval { min: -half, max: half - 1 }
    }

    fn hull(self, other: Interval) -> Interval {
        Interval { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// Disjoint bounds mean that the value is poison; the first is then as good as any.
    fn meet(self, other: Interval) -> Interval {
        let both = Interval { min: self.min.max(other.min), max: self.max.min(other.max) };
        if both.min <= both.max { both } else { self }
    }

    /// `self + other * scale`, unless that is too large to hold.
    fn add_scaled(self, other: Interval, scale: u64) -> Option<Interval> {
        let bound = |own: i128, others: i128| own.checked_add(others.checked_mul(scale.into())?);
        Some(Interval { min: bound(self.min, other.min)?, max: bound(self.max, other.max)? })
    }

    /// Gives up the bounds that are still moving, but stops at 0 on the way down.
    fn widen(self, next: Interval, full: Interval) -> Interval {
        let floor = if next.min >= 0 { 0 } else { full.min };
        let min = if next.min < self.min { floor } else { self.min };
        Interval { min, max: if next.max > self.max { full.max } else { self.max } }
    }
}

impl From<RangeInclusive<i64>> for Interval {
    fn from(range: RangeInclusive<i64>) -> Interval {
        Interval { min: (*range.start()).into(), max: (*range.end()).into() }
    }
}

/// How often a phi or select may grow before it is widened.
const PATIENCE: u32 = 3;
/// How many GEPs above an access are looked at again under the access's own conditions.
const REVISITED_STEPS: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effort {
    /// Known bits and sign bits alone.
    Glance,
    Proof,
}

pub struct Ranges<'a> {
    effort: Effort,
    origins: &'a Origins,
    facts: &'a Facts,
    function: Function,
    /// What holds for each derived pointer wherever it is defined.
    known: HashMap<Value, Interval>,
}

impl<'a> Ranges<'a> {
    /// [`Ranges::at`] may then be asked about any of the `addresses`.
    pub fn solve(
        function: Function,
        addresses: impl Iterator<Item = Value>,
        origins: &'a Origins,
        facts: &'a Facts,
        effort: Effort,
    ) -> Ranges<'a> {
        let mut ranges = Ranges { effort, origins, facts, function, known: HashMap::new() };
        let needed = reach(addresses, |pointer| origins.step(pointer).map(Step::sources).unwrap_or_default());
        let derived = function.instructions().filter(|inst| needed.contains(&**inst) && origins.step(**inst).is_some());
        let mut growths: IndexMap<Value, u32> = derived.map(|inst| (inst.value(), 0)).collect();
        let mut pending: BTreeSet<_> = (0..growths.len()).collect();
        while let Some((&pointer, count)) = pending.pop_first().and_then(|index| growths.get_index_mut(index)) {
            let old = ranges.known.get(&pointer).copied();
            let Some(new) = ranges.evaluate(pointer) else { continue };
            let is_merge = pointer.is(Opcode::Phi) || pointer.is(Opcode::Select);
            let new = match old {
                Some(old) if is_merge && *count >= PATIENCE => old.widen(new, ranges.full(pointer)),
                _ => old.map_or(new, |old| old.hull(new)),
            };
            *count += u32::from(old != Some(new));
            ranges.known.insert(pointer, new);
            // A phi looks past the GEPs that feed it, so it may change even if they do not.
            if old != Some(new) || pointer.is(Opcode::GetElementPtr) {
                pending.extend(pointer.users().filter_map(|user| growths.get_index_of(&user)));
            }
        }
        ranges
    }

    /// The offset of `pointer` whenever `at` runs.
    pub fn at(&self, pointer: Value, at: Inst) -> Interval {
        self.revisit(pointer, at).unwrap_or(self.full(pointer))
    }

    /// `None` while nothing is known to reach the pointer.
    fn evaluate(&self, pointer: Value) -> Option<Interval> {
        let inst = pointer.as_inst()?;
        let range = match *self.origins.step(pointer)? {
            Step::Offset { base, ref offset } => self.advance(self.lookup(base)?, pointer, offset, inst),
            // A frozen pointer may have been poison, of which `inbounds` and `nsw` say nothing.
            Step::Cast(_) if pointer.is(Opcode::Freeze) => return Some(self.full(pointer)),
            Step::Cast(source) if self.full(source) != self.full(pointer) => return Some(self.full(pointer)),
            Step::Cast(source) => self.lookup(source)?,
            Step::Select { if_true, if_false, .. } => {
                [if_true, if_false].into_iter().filter_map(|source| self.lookup(source)).reduce(Interval::hull)?
            }
            Step::Phi(phi) => {
                let on_edges = phi.incoming().filter_map(|(source, from)| self.revisit(source, from.terminator()?));
                on_edges.reduce(Interval::hull)?
            }
        };
        Some(self.sharpen(range, pointer, inst))
    }

    fn lookup(&self, pointer: Value) -> Option<Interval> {
        match self.origins.step(pointer) {
            None => Some(Interval::ZERO),
            Some(_) if pointer.is_constant() => Some(self.full(pointer)),
            Some(_) => self.known.get(&pointer).copied(),
        }
    }

    /// Adds up the last few GEPs again. They dominate `at`, so their indices still have the same values there.
    fn revisit(&self, pointer: Value, at: Inst) -> Option<Interval> {
        let (mut top, mut steps) = (pointer, Vec::new());
        while let Some(Step::Offset { base, offset }) = self.origins.step(top).filter(|_| steps.len() < REVISITED_STEPS)
        {
            steps.push((top, offset));
            top = *base;
        }
        let sum = steps.iter().rev().fold(self.lookup(top)?, |sum, (gep, offset)| self.advance(sum, *gep, offset, at));
        Some(self.sharpen(sum, pointer, at))
    }

    fn sharpen(&self, range: Interval, pointer: Value, at: Inst) -> Interval {
        let root = self.origins.root(pointer).filter(|_| self.effort == Effort::Proof);
        let whole = root.and_then(|root| self.facts.distance(pointer, root.value(), at));
        whole.map_or(range, |whole| range.meet(whole.into()))
    }

    fn advance(&self, start: Interval, gep: Value, offset: &ByteOffset, at: Inst) -> Interval {
        let full = self.full(gep);
        let range = if self.effort == Effort::Proof { Facts::range } else { Facts::rough_range };
        let constant = start.add_scaled((offset.constant..=offset.constant).into(), 1);
        let sum = offset.terms.iter().fold(constant, |sum, term| {
            term.index.ty().int_bits().filter(|&bits| bits <= 64)?;
            sum?.add_scaled(range(self.facts, term.index, at).into(), term.scale)
        });
        match sum {
            Some(sum) if full.hull(sum) == full => sum,
            // Wrapping would have made it poison.
            Some(sum) if gep.stays_in_bounds() => full.meet(sum),
            _ => full,
        }
    }

    fn full(&self, pointer: Value) -> Interval {
        Interval::full(self.function.module().data_layout().index_bits(pointer.ty()))
    }
}
