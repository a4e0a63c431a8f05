//! The proof that a temporary can live in registers.
//!
//! Its accesses must fall into *partitions*: within a partition all offsets differ by constants and belong to one work-item, and
//! different partitions never meet. A partition then becomes a few bytes of stack, which SROA turns into values. A partition that moves
//! with the main loop lasts for one iteration, so the loops of the stages that use it have to be merged.
//!
//! For `t[2 * i] = a; t[2 * i + 1] = b` and then `y[i] = t[2 * i + 1]`, all with 4 bytes:
//!
//! 1. The offsets are `8 * i` plus 0, 4 and 4. That makes one partition of 8 bytes.
//! 2. Any two of the accesses that meet belong to one work-item, so each work-item can have a copy of its own.
//! 3. Whenever the read runs, bytes 4 to 7 have been written, so the buffer's old contents are never needed.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::Range;

use indexmap::IndexMap;

use super::hazards::Hazards;
use super::stages::{Site, Stages};
use crate::analysis::footprint::algebra::{Poly, Scope};
use crate::analysis::footprint::{Coverage, Object, Sharing};
use crate::analysis::origin::{AccessKind, Origins, Role};
use crate::llvm::{Error, Inst, Result};

/// More would not stay in registers.
const MAX_PARTITION_BYTES: i128 = 1024;

pub struct Partition {
    /// In the order of the stages, each with its bytes within the partition.
    pub accesses: Vec<(Site, Range<u64>)>,
    /// How many main loops it moves with.
    pub depth: usize,
}

pub fn plan(stages: &Stages, hazards: &mut Hazards) -> Result<Vec<Partition>> {
    let mut sites: HashMap<Object, Vec<Site>> = HashMap::new();
    for site in stages.sites() {
        sites.entry(stages.touch(site).object).or_default().push(site);
    }
    for stage in 0..stages.footprints.len() {
        check_addresses_are_unused(stages, stage)?;
    }
    let mut all = Vec::new();
    for (index, name) in stages.binding.names.values().enumerate().filter(|(_, name)| name.is_temp) {
        let temp = Temp { stages, name: &name.text };
        let partitions = temp.partitions(sites.remove(&Object::Argument(index)).unwrap_or_default())?;
        temp.check_ownership(&partitions, hazards)?;
        for partition in partitions {
            temp.check_written(&partition)?;
            let count = partition.accesses.len();
            log::debug!("  {count} accesses of '{}' go to registers: each read follows a write", name.text);
            all.push(partition);
        }
    }
    Ok(all)
}

fn check_addresses_are_unused(stages: &Stages, stage: usize) -> Result<()> {
    let footprint = &stages.footprints[stage];
    let origins = Origins::of(footprint.function);
    let roles = footprint.function.instructions().flat_map(Role::of_operands);
    for (edge, _) in roles.filter(|(_, role)| matches!(role, Role::Inspect | Role::Escape(_))) {
        let params = origins.roots([edge.value()]).into_iter().filter_map(|root| root.as_argument());
        let mut names = params.map(|param| &stages.binding.names[footprint.effects.numbers[param.index()]]);
        if let Some(temp) = names.find(|name| name.is_temp) {
            let stage = stages.binding.stage_name(stage);
            let why = format!("{stage} compares, converts or passes on its address; take it out of 'temp'");
            return Err(Error::new(format!("'{}' cannot be a temporary: {why}", temp.text)).at(edge.user));
        }
    }
    Ok(())
}

struct Temp<'s, 'a> {
    stages: &'s Stages<'a>,
    name: &'a str,
}

impl Temp<'_, '_> {
    fn refusal(&self, why: &str, sites: &[Site]) -> Error {
        let (name, way_out) = (self.name, format!("take '{}' out of 'temp' to keep it as a buffer", self.name));
        self.stages.refusal(&format!("'{name}' cannot be a temporary: {why}"), sites, &way_out)
    }

    /// Groups the accesses by their offsets less the constant term.
    fn partitions(&self, sites: Vec<Site>) -> Result<Vec<Partition>> {
        let stages = self.stages;
        let mut by_base: IndexMap<Poly, Vec<(Site, Range<i128>)>> = IndexMap::new();
        for site in sites {
            let touch = stages.touch(site);
            let is_plain = touch.kind != AccessKind::Update && touch.operand.is_some() && touch.inst.access().is_some();
            let Some(span) = stages.span(site).filter(|_| is_plain) else {
                return Err(self.refusal("this is not a plain load or store of that buffer alone", &[site]));
            };
            let innermost = stages.footprints[site.stage].depth(touch.inst.block()).checked_sub(1);
            let widest = innermost.map_or(Scope::Item, Scope::Iteration);
            if stages.atoms.scope(&span.offset) > widest {
                return Err(self.refusal("this index varies in a way that registers cannot follow", &[site]));
            }
            let start = span.offset.constant_term();
            by_base.entry(&span.offset - start).or_default().push((site, start..start + i128::from(span.size)));
        }
        by_base.into_iter().map(|(base, accesses)| self.partition(&base, accesses)).collect()
    }

    fn partition(&self, base: &Poly, accesses: Vec<(Site, Range<i128>)>) -> Result<Partition> {
        let (lowest, start) =
            accesses.iter().map(|(site, bytes)| (*site, bytes.start)).min_by_key(|a| a.1).expect("one");
        if let Some((far, _)) = accesses.iter().find(|(_, bytes)| bytes.end - start > MAX_PARTITION_BYTES) {
            let why = format!("a work-item's part of it spans over {MAX_PARTITION_BYTES} bytes");
            return Err(self.refusal(&why, &[lowest, *far]));
        }
        let shift =
            |(site, bytes): (Site, Range<i128>)| (site, (bytes.start - start) as u64..(bytes.end - start) as u64);
        let depth = if let Scope::Iteration(level) = self.stages.atoms.scope(base) { level + 1 } else { 0 };
        Ok(Partition { accesses: accesses.into_iter().map(shift).collect(), depth })
    }

    /// Accesses of one stage are compared too, and each with itself.
    fn check_ownership(&self, partitions: &[Partition], hazards: &mut Hazards) -> Result<()> {
        let mut sites = IndexMap::new();
        for (index, partition) in partitions.iter().enumerate() {
            sites.extend(partition.accesses.iter().map(|(site, _)| (*site, index)));
        }
        let mut pairs = hazards.conflicts(self.stages, sites.keys().copied(), |_, _| true)?;
        pairs.sort_by_key(|(first, _)| sites.get_index_of(first));
        for (first, second) in pairs {
            let (partition, other_partition) = (sites[&first], sites[&second]);
            let why = match hazards.compare(self.stages, first, second) {
                Sharing::Nobody => continue,
                Sharing::Group | Sharing::Unknown => "different work-items may touch the same bytes",
                _ if partition != other_partition => "these accesses may meet, but not at a fixed distance",
                sharing if !sharing.is_in_step(partitions[partition].depth) => {
                    "different iterations may touch the same bytes"
                }
                _ => continue,
            };
            let shown = if first == second { vec![first] } else { vec![first, second] };
            return Err(self.refusal(why, &shown));
        }
        Ok(())
    }

    /// Each byte that is read must be sure to have been written, in the reader's stage or in one before it. Between two
    /// *cuts*, where a write starts or ends, all bytes have the same writers, so the first stands for them all.
    fn check_written(&self, partition: &Partition) -> Result<()> {
        let stages = self.stages;
        let (writes, reads): (Vec<_>, Vec<_>) =
            partition.accesses.iter().partition(|(site, _)| stages.touch(*site).writes());
        let cuts: BTreeSet<_> = writes.iter().flat_map(|(_, bytes)| [bytes.start, bytes.end]).collect();
        let writers: BTreeSet<_> = writes.iter().map(|(site, _)| site.stage).collect();
        let mut coverages = HashMap::new();
        for &(read, ref bytes) in reads {
            let inst = stages.touch(read).inst;
            let facts = stages.footprints[read.stage].guards_of(inst);
            let mut is_written_by = |stage: usize, byte: u64| {
                let covering = writes.iter().filter(|(site, bytes)| site.stage == stage && bytes.contains(&byte));
                let marks: HashSet<Inst> = covering.map(|(site, _)| stages.touch(*site).inst).collect();
                let make = || Coverage::new(&stages.footprints[stage], facts);
                let (coverage, goal) = (coverages.entry((stage, facts)).or_insert_with(make), Some(inst));
                !marks.is_empty()
                    && coverage.passes_in_iteration(partition.depth, &marks, goal.filter(|_| stage == read.stage))
            };
            let mut starts = [bytes.start].into_iter().chain(cuts.range(bytes.start + 1..bytes.end).copied());
            let is_unwritten = |&byte: &u64| !writers.range(..=read.stage).any(|&stage| is_written_by(stage, byte));
            if let Some(byte) = starts.find(is_unwritten) {
                log::debug!("  the conditions of {} do not imply those of a write", stages.describe(read));
                let nearest = writes.iter().rfind(|(site, bytes)| site.stage <= read.stage && bytes.contains(&byte));
                let sites: Vec<_> = nearest.map(|(site, _)| *site).into_iter().chain([read]).collect();
                return Err(self.refusal("it may be read before it is written", &sites));
            }
        }
        Ok(())
    }
}
