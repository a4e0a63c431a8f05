//! Decides which accesses of a draft are promoted, and how each buffer is bound.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};

use super::cost_model::CostModel;
use super::legality::Legality;
use super::options::BufferOffset;
use super::plan::PromotionPlan;
use super::prepare::Draft;
use super::range::Ranges;
use crate::analysis::origin::{Extent, Usage};
use crate::kernel::promotion::{Addressing, Base, PromotedBuffer};
use crate::llvm::{Facts, Function, Inst, Metadata};
use crate::target::queries::Read;

pub fn plan(draft: &Draft) -> PromotionPlan {
    let bounded = bound_work_item_reads(draft.function);
    let mut plan = choose_accesses(draft);
    for read in bounded {
        read.set_metadata("range", Metadata::NULL);
    }
    if draft.mode.max_slots().is_some() {
        plan.slot_count = draft.buffers.writable_images();
        for buffer in plan.buffers.values_mut() {
            buffer.slot = Some(plan.slot_count);
            plan.slot_count += 1;
        }
    }
    add_hidden_arguments(&mut plan, draft);
    log::debug!("{:?}", plan.buffers.values());
    plan
}

/// Tells LLVM's analyses, for as long as they run, that no launch is anywhere near 2^64 work-items.
fn bound_work_item_reads(draft: Function) -> Vec<Inst> {
    let is_open = |inst: &Inst| inst.ty().int_bits() == Some(64) && inst.metadata("range").is_none();
    let reads: Vec<_> = draft.instructions().filter(|inst| is_open(inst) && Read::of(**inst).is_some()).collect();
    for read in &reads {
        read.set_bounds(0..=(1 << 48) - 1);
    }
    reads
}

/// Takes the accesses that are legal and pay, as far as there is room for their buffers.
fn choose_accesses(draft: &Draft) -> PromotionPlan {
    let cost_model = (!draft.mode.binds_descriptors()).then(|| CostModel::new(draft.function, &draft.origins));
    let facts = Facts::of(draft.function);
    let legality = Legality::new(draft, &facts);
    let mut plan = PromotionPlan::default();
    let candidates = legality.candidates(&mut plan.refusals);
    // Offsets are needed only of those accesses that may be to a buffer.
    let addresses = candidates.iter().map(|access| access.address).filter(|&it| legality.buffers_behind(it).is_ok());
    let ranges = Ranges::solve(draft, addresses.collect(), &facts);
    for access in candidates {
        let mut verdict = legality.check(access, &ranges);
        if let Some(cost_model) = &cost_model {
            verdict = verdict.and_then(|site| cost_model.check(site, &facts));
        }
        log::debug!("{}: {}", access.inst.value(), verdict.as_ref().err().map_or("may be promoted", String::as_str));
        match verdict {
            Ok(site) => plan.sites.push(site),
            Err(refusal) => plan.refusals.push((access.inst, refusal)),
        }
    }
    keep_busiest(&mut plan, draft, &facts);
    bind(&mut plan, &legality);
    if let Some(cost_model) = cost_model {
        cost_model.choose_anchors(&mut plan.sites, &facts);
    }
    plan
}

/// Drops the accesses of the buffers for which there is no room. An access counts eightfold for each loop around it.
fn keep_busiest(plan: &mut PromotionPlan, draft: &Draft, facts: &Facts) {
    let wanted = draft.options.max_buffers.map_or(draft.mode.default_max_buffers(), |count| count as usize);
    let free_slots = draft.mode.max_slots().map(|slots| slots.saturating_sub(draft.buffers.writable_images()));
    let room = free_slots.map_or(wanted, |free| wanted.min(free as usize));
    let mut weights = BTreeMap::<usize, u64>::new();
    for site in &plan.sites {
        for &index in &site.buffers {
            *weights.entry(index).or_default() += 8u64.pow(facts.loop_depth(site.access.inst.block()).min(8));
        }
    }
    let mut ranking: Vec<_> = weights.keys().copied().collect();
    ranking.sort_by_key(|index| Reverse(weights[index]));
    let dropped: HashSet<_> = ranking.into_iter().skip(room).collect();
    for site in std::mem::take(&mut plan.sites) {
        if let Some(&index) = site.buffers.iter().find(|index| dropped.contains(index)) {
            let refusal =
                format!("{} is not among the busiest buffers; raise max-buffers", draft.buffers.describe(index));
            plan.refusals.push((site.access.inst, refusal));
        } else {
            plan.sites.push(site);
        }
    }
}

/// Each buffer gets what the most demanding of its accesses needs.
fn bind(plan: &mut PromotionPlan, legality: &Legality) {
    for site in &plan.sites {
        // Stopping at 2 GiB leaves a margin for the access's own size, which no proof looks at.
        let fits = site.offset.low >= 0 && site.offset.high <= i32::MAX.into();
        let is_typed = matches!(site.access.extent, Extent::Typed(_));
        let usage = Usage::of_access(site.access);
        for &arg in &site.buffers {
            let buffer = plan.buffers.entry(arg).or_insert(PromotedBuffer { arg, ..Default::default() });
            if legality.needs_offset_argument(arg, site.offset) {
                buffer.base = Base::Allocation;
            }
            buffer.addressing = Addressing::Stateful;
            buffer.needs_size_promise |= !(fits && is_typed) || buffer.base == Base::Allocation;
            buffer.read |= usage.read;
            buffer.written |= usage.written;
            buffer.atomic |= usage.atomic;
        }
    }
}

/// They follow the kernel's own arguments: first all the offsets, and then all the handles.
fn add_hidden_arguments(plan: &mut PromotionPlan, draft: &Draft) {
    let mut free_indices = draft.function.param_count()..;
    for &arg in &draft.buffers.eligible {
        let starts_at_allocation = plan.promoted(arg).is_some_and(|buffer| buffer.base == Base::Allocation);
        if starts_at_allocation || draft.options.buffer_offset == Some(BufferOffset::Required) {
            let buffer = plan.buffers.entry(arg).or_insert(PromotedBuffer { arg, ..Default::default() });
            buffer.offset_arg = free_indices.next();
        }
    }
    for buffer in plan.buffers.values_mut() {
        if draft.mode.passes_handles() && buffer.addressing == Addressing::Stateful {
            buffer.handle_arg = free_indices.next();
        }
    }
}
