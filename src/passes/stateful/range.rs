//! Bounds on the byte offset of a pointer from its root.
//!
//! Two proofs are intersected. ScalarEvolution sees the whole sum, so it knows what cancels and how far a loop goes.
//! Interval arithmetic over the origin graph also passes selects and irregular phis, and uses what the conditions
//! around an access say about each index. Both work on the scaled sum at the pointer's own width: an index in range
//! proves nothing if its product may wrap, and neither does a counter that only ever adds.
//!
//! ```text
//! p = phi(a, p + 4)   rounds:  [0, 0], [0, 4], [0, 8], then widened to [0, max]
//! ```
//!
//! The next round adds 4 to that. With `inbounds` the sum cannot wrap, so [0, max] stands; without, nothing is known.

use std::collections::{BTreeSet, HashMap};
use std::ops::RangeInclusive;

use indexmap::IndexMap;

use super::options::BufferOffset;
use super::prepare::Draft;
use crate::analysis::footprint::algebra::Interval;
use crate::analysis::origin::{ByteOffset, Step};
use crate::llvm::graph::reach;
use crate::llvm::{Facts, Inst, Opcode, Value};

/// How often a phi or select may grow before it is widened.
const PATIENCE: u32 = 3;
/// How many GEPs above an access are looked at again under the access's own conditions.
const REVISITED_STEPS: usize = 8;

pub struct Ranges<'a> {
    /// Otherwise known bits and sign bits will do, which take no analysis.
    needs_proof: bool,
    draft: &'a Draft<'a>,
    facts: &'a Facts,
    /// What holds for each derived pointer wherever it is defined.
    known: HashMap<Value, Interval>,
}

impl<'a> Ranges<'a> {
    /// [`Ranges::at`] may then be asked about any of the `addresses`.
    pub fn solve(draft: &'a Draft, addresses: Vec<Value>, facts: &'a Facts) -> Ranges<'a> {
        let Draft { function, origins, options, .. } = draft;
        // Where every buffer is bound by its allocation, ranges only serve to notice a plainly broken promise.
        let needs_proof = options.buffer_offset != Some(BufferOffset::Required) || options.positive_offsets;
        let mut ranges = Ranges { needs_proof, draft, facts, known: HashMap::new() };
        let needed = reach(addresses, |pointer| origins.step(pointer).map(Step::sources).unwrap_or_default());
        let derived = function.instructions().filter(|inst| needed.contains(&**inst) && origins.step(**inst).is_some());
        // A fixed point, in layout order. Each interval only grows, and widening bounds how often.
        let mut growths: IndexMap<Value, u32> = derived.map(|inst| (inst.value(), 0)).collect();
        let mut pending: BTreeSet<_> = (0..growths.len()).collect();
        while let Some((&pointer, count)) = pending.pop_first().and_then(|index| growths.get_index_mut(index)) {
            let old = ranges.known.get(&pointer).copied();
            let Some(new) = ranges.evaluate(pointer) else { continue };
            let is_merge = pointer.is(Opcode::Phi) || pointer.is(Opcode::Select);
            let new = match old {
                Some(old) if is_merge && *count >= PATIENCE => widen(old, new, ranges.full(pointer)),
                Some(old) => hull(old, new),
                None => new,
            };
            log::debug!("{pointer}: offset in {}..={}", new.low, new.high);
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
        let range = match *self.draft.origins.step(pointer)? {
            Step::Offset { base, ref offset } => self.advance(self.lookup(base)?, pointer, offset, inst),
            // A frozen pointer may have been poison, of which `inbounds` and `nsw` say nothing.
            Step::Cast(_) if pointer.is(Opcode::Freeze) => return Some(self.full(pointer)),
            Step::Cast(source) if self.full(source) != self.full(pointer) => return Some(self.full(pointer)),
            Step::Cast(source) => self.lookup(source)?,
            Step::Select { if_true, if_false, .. } => {
                [if_true, if_false].into_iter().filter_map(|source| self.lookup(source)).reduce(hull)?
            }
            Step::Phi(phi) => {
                let on_edges = phi.incoming().filter_map(|(source, from)| self.revisit(source, from.terminator()?));
                on_edges.reduce(hull)?
            }
        };
        Some(self.sharpen(range, pointer, inst))
    }

    /// A root is at offset 0 from itself.
    fn lookup(&self, pointer: Value) -> Option<Interval> {
        match self.draft.origins.step(pointer) {
            None => Some(Interval::point(0)),
            Some(_) if pointer.is_constant() => Some(self.full(pointer)),
            Some(_) => self.known.get(&pointer).copied(),
        }
    }

    /// Adds up the last few GEPs again. They dominate `at`, so their indices still have the same values there.
    fn revisit(&self, pointer: Value, at: Inst) -> Option<Interval> {
        let (mut top, mut steps) = (pointer, Vec::new());
        while steps.len() < REVISITED_STEPS
            && let Some(Step::Offset { base, offset }) = self.draft.origins.step(top)
        {
            steps.push((top, offset));
            top = *base;
        }
        let sum = steps.iter().rev().fold(self.lookup(top)?, |sum, (gep, offset)| self.advance(sum, *gep, offset, at));
        Some(self.sharpen(sum, pointer, at))
    }

    /// Intersects with what ScalarEvolution knows of the whole distance from the root.
    fn sharpen(&self, range: Interval, pointer: Value, at: Inst) -> Interval {
        let root = self.draft.origins.root(pointer).filter(|_| self.needs_proof);
        let whole = root.and_then(|root| self.facts.distance(pointer, root.value(), at));
        whole.map_or(range, |whole| meet(range, interval(whole)))
    }

    /// The offset of a GEP whose base is at `start`. The sum is exact, so it holds if the pointer's width has room for it.
    fn advance(&self, start: Interval, gep: Value, offset: &ByteOffset, at: Inst) -> Interval {
        let full = self.full(gep);
        let range = if self.needs_proof { Facts::range } else { Facts::rough_range };
        let mut sum = start + Interval::point(offset.constant.into());
        for term in &offset.terms {
            if term.index.ty().int_bits().is_none_or(|bits| bits > 64) {
                return full;
            }
            sum = sum + interval(range(self.facts, term.index, at)) * Interval::point(term.scale.into());
        }
        // With `inbounds`, wrapping would have made it poison.
        if full.contains(sum) || gep.stays_in_bounds() { meet(full, sum) } else { full }
    }

    /// Every signed offset at the pointer's width.
    fn full(&self, pointer: Value) -> Interval {
        let half = 1 << (self.draft.function.module().data_layout().index_bits(pointer.ty()).min(64) - 1);
        Interval::new(-half, half - 1)
    }
}

fn interval(range: RangeInclusive<i64>) -> Interval {
    Interval::new((*range.start()).into(), (*range.end()).into())
}

fn hull(first: Interval, second: Interval) -> Interval {
    Interval::new(first.low.min(second.low), first.high.max(second.high))
}

/// Disjoint bounds mean that the value is poison; the first is then as good as any.
fn meet(first: Interval, second: Interval) -> Interval {
    let both = first.intersect(second);
    if both.is_empty() { first } else { both }
}

/// Gives up the bounds that are still moving, but stops at 0 on the way down.
fn widen(old: Interval, new: Interval, full: Interval) -> Interval {
    let floor = if new.low >= 0 { 0 } else { full.low };
    let low = if new.low < old.low { floor } else { old.low };
    Interval::new(low, if new.high > old.high { full.high } else { old.high })
}
