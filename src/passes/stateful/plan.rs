//! Decides which accesses of a draft are promoted, and how each buffer is bound.

use std::collections::BTreeMap;

use super::buffers::Buffers;
use super::judge::Judge;
use super::profit::{Anchor, Profit};
use super::range::Interval;
use super::refusal::Refusal;
use super::settings::Settings;
use crate::analysis::origin::{Access, Extent, Origins, Usage};
use crate::kernel::promotion::{Base, Mode};
use crate::llvm::{Facts, Function, Inst, Metadata, Opcode, Remark};
use crate::target::queries::Read;

/// An address-space number has 13 bits for the slot.
const SLOTS: usize = 1 << 13;

/// An access to promote.
pub struct Site {
    pub access: Access,
    /// The indices of the arguments that it may go through, ascending.
    pub buffers: Vec<usize>,
    pub offset: Interval,
    /// A guess at how often it runs.
    pub weight: u64,
    /// In the stock modes.
    pub anchor: Option<Anchor>,
    pub is_invariant: bool,
}

/// A buffer with promoted accesses.
pub struct Binding {
    pub slot: u32,
    pub base: Base,
    pub needs_size_promise: bool,
    pub usage: Usage,
}

pub struct Plan {
    /// In layout order, but for calls, which come last.
    pub sites: Vec<Site>,
    /// By argument index.
    pub bindings: BTreeMap<usize, Binding>,
    pub first_slot: u32,
    refusals: Vec<(Inst, Refusal)>,
}

impl Plan {
    pub fn build(draft: Function, origins: &Origins, buffers: &Buffers, settings: &Settings) -> Plan {
        let profit = Profit::new(draft, origins, settings);
        let bounded = bound_work_item_reads(draft);
        let facts = Facts::of(draft);
        let judge = Judge::new(draft, origins, buffers, settings, &facts);
        let first_slot = buffers.writable_images();
        let mut plan = Plan { sites: Vec::new(), bindings: BTreeMap::new(), first_slot, refusals: Vec::new() };
        let candidates = judge.candidates(&mut plan.refusals);
        let ranges = judge.ranges(&candidates);
        for access in candidates {
            match judge.site(access, &ranges, &profit) {
                Ok(site) => plan.sites.push(site),
                Err(refusal) => plan.refusals.push((access.inst, refusal)),
            }
        }
        let room = if settings.mode == Mode::Bindful { SLOTS.saturating_sub(first_slot as usize) } else { usize::MAX };
        plan.keep_busiest(settings.max_buffers.min(room));
        plan.bind(&judge);
        profit.choose_anchors(&mut plan.sites, &facts);
        drop(facts);
        bounded.into_iter().for_each(|read| read.set_metadata("range", Metadata::NULL));
        plan
    }

    fn keep_busiest(&mut self, cap: usize) {
        let mut weights = BTreeMap::<usize, u64>::new();
        for site in &self.sites {
            site.buffers.iter().for_each(|&index| *weights.entry(index).or_default() += site.weight);
        }
        let mut ranking: Vec<_> = weights.keys().copied().collect();
        ranking.sort_by_key(|index| std::cmp::Reverse(weights[index]));
        ranking.iter().skip(cap).for_each(|index| _ = weights.remove(index));
        self.sites.retain(|site| {
            let dropped = site.buffers.iter().find(|index| !weights.contains_key(index));
            self.refusals.extend(dropped.map(|&index| (site.access.inst, Refusal::OverCap(index))));
            dropped.is_none()
        });
    }

    fn bind(&mut self, judge: &Judge) {
        for site in &self.sites {
            for &index in &site.buffers {
                let unused =
                    Binding { slot: 0, base: Base::Pointer, needs_size_promise: false, usage: Usage::default() };
                let binding = self.bindings.entry(index).or_insert(unused);
                if judge.needs_offset_argument(index, site.offset) {
                    binding.base = Base::Allocation;
                }
                // The margin is for the access's own size, which no proof looks at.
                let fits = site.offset.min >= 0 && site.offset.max <= i32::MAX.into();
                let is_typed = matches!(site.access.extent, Extent::Typed(_));
                binding.needs_size_promise |= !(fits && is_typed) || binding.base == Base::Allocation;
                binding.usage = binding.usage | Usage::of_access(site.access);
            }
        }
        self.bindings.values_mut().zip(self.first_slot..).for_each(|(binding, slot)| binding.slot = slot);
    }

    pub fn report(&self, buffers: &Buffers) {
        let (kernel, name) = (buffers.kernel, buffers.kernel.name());
        for &(inst, refusal) in &self.refusals {
            let operation = match inst.op() {
                Opcode::Load => "load",
                Opcode::Store => "store",
                Opcode::AtomicRMW | Opcode::AtomicCmpXchg => "atomic",
                _ => "call",
            };
            let message = format!("'{name}': {operation} stays stateless: {}", refusal.explain(buffers));
            Remark::Missed("Stateless").emit_at(kernel, inst.location().or(kernel.location()).as_ref(), &message);
        }
        if !self.sites.is_empty() {
            let (promoted, all) = (self.sites.len(), self.sites.len() + self.refusals.len());
            Remark::Applied("Stateful")
                .emit(kernel.value(), &format!("'{name}': promoted {promoted} of {all} accesses"));
        }
    }
}

/// Tells LLVM's analyses, for as long as they run, that no launch is anywhere near 2^64 work-items.
fn bound_work_item_reads(draft: Function) -> Vec<Inst> {
    let is_open = |inst: &Inst| inst.ty().int_bits() == Some(64) && inst.metadata("range").is_none();
    let reads: Vec<_> = draft.instructions().filter(|inst| is_open(inst) && Read::of(**inst).is_some()).collect();
    reads.iter().for_each(|read| read.set_bounds(0..=(1 << 48) - 1));
    reads
}
