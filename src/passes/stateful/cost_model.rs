//! Where a stock back end gains from a 32-bit offset. The modes with descriptors promote whatever is legal.

use std::collections::HashMap;

use super::plan::{AccessSite, Anchor, Refusal};
use crate::analysis::origin::{AccessKind, Extent, Origins, Root};
use crate::llvm::{Builder, Facts, Function, Inst, Value};
use crate::rewrite::offsets::OffsetBuilder;
use crate::target::amdgpu;

/// The reach of the immediate field in AMDGPU's global and buffer instructions.
const IMMEDIATE: u64 = 4096;

pub struct CostModel {
    /// AMDGPU has one, and it makes free any address that is the same in all lanes.
    has_scalar_unit: bool,
    /// For each access and address with several roots, an instruction whose one operand says which root it is.
    probes: HashMap<(Inst, Value), Inst>,
}

impl CostModel {
    /// Adds the probes to the draft as dead code, so that uniformity analysis can tell whether lanes agree on them.
    pub fn new(draft: Function, origins: &Origins) -> CostModel {
        let has_scalar_unit = amdgpu::TARGET.serves(draft.module());
        let number = |root: Root| root.as_argument().map_or(0, |param| param.index() as u64 + 1);
        let mut tags = OffsetBuilder::tags(draft, origins, |root| draft.context().i32().const_int(number(root)));
        let mut probes = HashMap::new();
        for access in origins.accesses() {
            if has_scalar_unit && origins.root(access.address).is_none() {
                let probe = Builder::before(access.inst).freeze(tags.of(access.address));
                probes.insert((access.inst, access.address), probe.as_inst().expect("not folded"));
            }
        }
        CostModel { has_scalar_unit, probes }
    }

    /// Gives the site back if promoting it pays.
    pub fn check(&self, site: AccessSite, facts: &Facts) -> Result<AccessSite, Refusal> {
        let access = site.access;
        let base_type = |index: &usize| access.inst.function().param(*index).ty();
        // There are no scalar stores, so those gain even from a uniform offset.
        let may_be_scalar = self.has_scalar_unit && access.kind != AccessKind::Write;
        if site.buffers.iter().any(|index| base_type(index) != base_type(&site.buffers[0])) {
            Err("its buffers are in different address spaces".into())
        } else if may_be_scalar && !facts.is_divergent(access.inst, access.operand) {
            Err("its address is the same in all lanes, so the scalar unit serves it better".into())
        } else if self.probes.get(&(access.inst, access.address)).is_some_and(|&probe| facts.is_divergent(probe, 0)) {
            Err("lanes may choose different buffers, so it has no scalar base".into())
        } else if site.offset.low == site.offset.high {
            Err("its offset is a constant, so there is nothing to gain".into())
        } else {
            Ok(site)
        }
    }

    /// Lets neighbouring accesses share one offset, so that the back end can still merge them: after `x[i]`, the
    /// address of `x[i + 1]` is that one plus 4.
    pub fn choose_anchors(&self, sites: &mut [AccessSite], facts: &Facts) {
        // For each block and variable part of an address, the last site with an offset of its own, and its constant.
        let mut latest = HashMap::<_, (usize, i64)>::new();
        for (index, site) in sites.iter_mut().enumerate() {
            let (variable, constant) = facts.split_constant(site.access.address);
            let key = (site.access.inst.block(), variable);
            let anchor = latest.get(&key).map(|&(site, at)| Anchor { site, distance: constant.wrapping_sub(at) });
            site.anchor = anchor.filter(|anchor| anchor.distance.unsigned_abs() < IMMEDIATE);
            // A transfer of no bytes may have any address, so it anchors nothing.
            if site.anchor.is_none() && matches!(site.access.extent, Extent::Typed(_)) {
                latest.insert(key, (index, constant));
            }
        }
    }
}
