//! The proof that a temporary can live in registers.
//!
//! Its accesses must fall into *cells*: within a cell all offsets differ by constants and belong to one work-item, and
//! different cells never meet. A cell then becomes a few bytes of stack, which SROA turns into values. A cell that moves
//! with the main loop lasts for one iteration, so the loops of the stages that use it have to be merged.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::Range;

use indexmap::IndexMap;

use super::hazards::Hazards;
use super::stage::{Site, Stages};
use crate::analysis::footprint::algebra::{Poly, Scope};
use crate::analysis::footprint::{Coverage, Object, Sharing};
use crate::analysis::origin::{AccessKind, Origins, Role};
use crate::llvm::{Error, Inst, Result};

/// More would not stay in registers.
const MAX_CELL_BYTES: i128 = 1024;

pub struct Cell {
    /// In the order of the stages, each with its bytes within the cell.
    pub accesses: Vec<(Site, Range<u64>)>,
    pub is_per_iteration: bool,
}

pub fn plan(stages: &Stages, hazards: &mut Hazards) -> Result<Vec<Cell>> {
    let mut sites: HashMap<Object, Vec<Site>> = HashMap::new();
    stages.sites().for_each(|site| sites.entry(stages.touch(site).object).or_default().push(site));
    (0..stages.footprints.len()).try_for_each(|stage| check_addresses_are_unused(stages, stage))?;
    let mut all = Vec::new();
    for (index, name) in stages.binding.names.iter().enumerate().filter(|(_, name)| name.is_temp) {
        let temp = Temp { stages, name: &name.text };
        let cells = temp.cells(sites.remove(&Object::Argument(index)).unwrap_or_default())?;
        temp.check_ownership(&cells, hazards)?;
        cells.iter().try_for_each(|cell| temp.check_written(cell))?;
        all.extend(cells);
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

    fn cells(&self, sites: Vec<Site>) -> Result<Vec<Cell>> {
        let stages = self.stages;
        let mut by_base: IndexMap<Poly, Vec<(Site, Range<i128>)>> = IndexMap::new();
        for site in sites {
            let touch = stages.touch(site);
            let is_plain = touch.kind != AccessKind::Update && touch.operand.is_some() && touch.inst.access().is_some();
            let Some(span) = stages.span(site).filter(|_| is_plain) else {
                return Err(self.refusal("this is not a plain load or store of that buffer alone", &[site]));
            };
            let is_in_loop = stages.footprints[site.stage].is_in_main_loop(touch.inst.block());
            if stages.atoms.scope(&span.offset) > if is_in_loop { Scope::Iteration } else { Scope::Item } {
                return Err(self.refusal("this index varies in a way that registers cannot follow", &[site]));
            }
            let start = span.offset.constant_term();
            by_base.entry(&span.offset - start).or_default().push((site, start..start + i128::from(span.size)));
        }
        by_base.into_iter().map(|(base, accesses)| self.cell(&base, accesses)).collect()
    }

    fn cell(&self, base: &Poly, accesses: Vec<(Site, Range<i128>)>) -> Result<Cell> {
        let (lowest, start) =
            accesses.iter().map(|(site, bytes)| (*site, bytes.start)).min_by_key(|a| a.1).expect("one");
        if let Some((far, _)) = accesses.iter().find(|(_, bytes)| bytes.end - start > MAX_CELL_BYTES) {
            let why = format!("a work-item's part of it spans over {MAX_CELL_BYTES} bytes");
            return Err(self.refusal(&why, &[lowest, *far]));
        }
        let shift =
            |(site, bytes): (Site, Range<i128>)| (site, (bytes.start - start) as u64..(bytes.end - start) as u64);
        let is_per_iteration = self.stages.atoms.scope(base) == Scope::Iteration;
        Ok(Cell { accesses: accesses.into_iter().map(shift).collect(), is_per_iteration })
    }

    /// Accesses of one stage are compared too, and each with itself.
    fn check_ownership(&self, cells: &[Cell], hazards: &mut Hazards) -> Result<()> {
        let of_cell = |(index, cell): (usize, &Cell)| cell.accesses.iter().map(|(site, _)| (*site, index)).collect();
        let sites: IndexMap<Site, usize> = cells.iter().enumerate().flat_map::<Vec<_>, _>(of_cell).collect();
        let mut pairs = hazards.conflicts(self.stages, sites.keys().copied(), |_, _| true)?;
        pairs.sort_by_key(|(first, _)| sites.get_index_of(first));
        for (first, second) in pairs {
            let (cell, other_cell) = (sites[&first], sites[&second]);
            let why = match hazards.compare(self.stages, first, second) {
                Sharing::Nobody => continue,
                Sharing::Group | Sharing::Unknown => "different work-items may touch the same bytes",
                _ if cell != other_cell => "these accesses may meet, but not at a fixed distance",
                Sharing::Item if cells[cell].is_per_iteration => "different iterations may touch the same bytes",
                _ => continue,
            };
            return Err(self.refusal(why, &[first, second][usize::from(first == second)..]));
        }
        Ok(())
    }

    fn check_written(&self, cell: &Cell) -> Result<()> {
        let stages = self.stages;
        let (writes, reads): (Vec<_>, Vec<_>) =
            cell.accesses.iter().partition(|(site, _)| stages.touch(*site).writes());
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
                let passes = if cell.is_per_iteration { Coverage::passes_in_iteration } else { Coverage::passes };
                !marks.is_empty() && passes(coverage, &marks, goal.filter(|_| stage == read.stage))
            };
            let mut starts = [bytes.start].into_iter().chain(cuts.range(bytes.start + 1..bytes.end).copied());
            if let Some(byte) =
                starts.find(|&byte| !writers.range(..=read.stage).any(|&stage| is_written_by(stage, byte)))
            {
                let nearest = writes.iter().rfind(|(site, bytes)| site.stage <= read.stage && bytes.contains(&byte));
                let sites: Vec<_> = nearest.map(|(site, _)| *site).into_iter().chain([read]).collect();
                return Err(self.refusal("it may be read before it is written", &sites));
            }
        }
        Ok(())
    }
}
