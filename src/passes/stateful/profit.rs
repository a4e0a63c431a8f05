//! Where a stock back end gains from a 32-bit offset. The other modes promote whatever is legal.

use std::collections::HashMap;

use super::plan::Site;
use super::refusal::Refusal;
use super::settings::Settings;
use crate::analysis::origin::{AccessKind, Extent, Origins, Root};
use crate::llvm::{Builder, Facts, Function, Inst, Value};
use crate::rewrite::offsets::OffsetBuilder;

/// An earlier promoted access in the same block, a constant number of bytes away.
///
/// A constant may move out of the 32-bit sum and into the instruction only if the rest of the sum is itself a valid
/// offset: `x[i + 1]` is fine for `i = -1`. The offset of an access that has just happened is valid.
#[derive(Clone, Copy)]
pub struct Anchor {
    /// An index into the plan's sites.
    pub site: usize,
    pub distance: i64,
}

/// The reach of the immediate field in AMDGPU's global and buffer instructions.
const IMMEDIATE: u64 = 4096;

pub struct Profit<'a> {
    draft: Function,
    settings: &'a Settings,
    /// For each address with several roots, an instruction whose operand says which it is.
    choices: HashMap<(Inst, Value), Inst>,
}

impl<'a> Profit<'a> {
    /// Adds the choices to the draft as dead code, so that uniformity analysis can judge them.
    pub fn new(draft: Function, origins: &Origins, settings: &'a Settings) -> Profit<'a> {
        let number = |root: Root| root.as_argument().map_or(0, |param| param.index() as u64 + 1);
        let mut tags = OffsetBuilder::tags(draft, origins, |root| draft.context().i32().const_int(number(root)));
        let mut choices = HashMap::new();
        for access in origins.accesses().iter().filter(|_| settings.has_scalar_unit) {
            if origins.root(access.address).is_none() {
                let probe = Builder::before(access.inst).freeze(tags.of(access.address));
                choices.extend(probe.as_inst().map(|probe| ((access.inst, access.address), probe)));
            }
        }
        Profit { draft, settings, choices }
    }

    pub fn check(&self, site: &Site, facts: &Facts) -> Result<(), Refusal> {
        let access = site.access;
        let base_type = |index: &usize| self.draft.param(*index).ty();
        let choice = self.choices.get(&(access.inst, access.address));
        if !self.settings.mode.is_stock() {
            Ok(())
        } else if site.buffers.iter().any(|index| base_type(index) != base_type(&site.buffers[0])) {
            Err(Refusal::MixedSpaces)
        } else if self.settings.has_scalar_unit
            && access.kind != AccessKind::Write
            && !facts.is_divergent(access.inst, access.operand)
        {
            // There are no scalar stores, so those gain even from a uniform offset.
            Err(Refusal::Uniform)
        } else if choice.is_some_and(|&probe| facts.is_divergent(probe, 0)) {
            Err(Refusal::LaneChoosesBuffer)
        } else if site.offset.min == site.offset.max {
            Err(Refusal::ConstantOffset)
        } else {
            Ok(())
        }
    }

    /// Lets neighbouring accesses share one offset, so that the back end can still merge them.
    pub fn choose_anchors(&self, sites: &mut [Site], facts: &Facts) {
        let mut latest = HashMap::new();
        for (index, site) in sites.iter_mut().enumerate().filter(|_| self.settings.mode.is_stock()) {
            let (rest, constant) = facts.split_constant(site.access.address);
            let key = (site.access.inst.block(), rest);
            let near =
                latest.get(&key).map(|&(site, at): &(_, i64)| Anchor { site, distance: constant.wrapping_sub(at) });
            site.anchor = near.filter(|anchor| anchor.distance.unsigned_abs() < IMMEDIATE);
            // A transfer of no bytes may have any address.
            if site.anchor.is_none() && matches!(site.access.extent, Extent::Typed(_)) {
                latest.insert(key, (index, constant));
            }
        }
    }
}
