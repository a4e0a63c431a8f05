//! The proof that a plan's stages can be joined. Nothing is edited until all four of its parts have passed.

use super::hazards::Hazards;
use super::stages::Stages;
use super::{early_exit, loops, temps};
use crate::llvm::Result;

/// Why the stages can be joined, and how.
pub struct Legality {
    pub hazards: Hazards,
    pub partitions: Vec<temps::Partition>,
    pub merges: Vec<loops::Merge>,
}

impl Legality {
    pub fn prove(stages: &Stages) -> Result<Legality> {
        // No work-item depends on another, or else a barrier can order the two.
        let mut hazards = Hazards::find(stages)?;
        // Each temporary falls into parts that registers can hold.
        let partitions = temps::plan(stages, &mut hazards)?;
        // The loops that pass such a part along can run as one.
        let merges = loops::plan(stages, &hazards, &partitions)?;
        // No thread that returned early would now keep a barrier waiting.
        early_exit::check(stages, &hazards, &merges)?;
        log::debug!("legal, with barriers before the stages {:?} and the loops of {merges:?} merged", hazards.barriers);
        Ok(Legality { hazards, partitions, merges })
    }
}
