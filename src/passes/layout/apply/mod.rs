//! Rewrites a module to match its layout.
//!
//! A constant has one place in the module, and so has an array that one kernel owns: all their uses are redirected.
//! The hard case is an array that several kernels own, each at another offset. See [`sharing`].

mod block;
mod sharing;

use std::collections::{HashMap, HashSet};

use crate::analysis::layout::reach::{AddressTakers, is_named};
use crate::analysis::layout::{Arena, KernelLayout, Layout, Placement, SOFTWARE};
use crate::kernel::grid::amdil;
use crate::llvm::{Function, Global, Linkage, Module, Result, Value};
use block::{MergedVariable, dissolve};
use sharing::Sharing;

pub struct LayoutEdits<'a> {
    module: Module,
    buffers: Vec<MergedVariable>,
    /// The kernels that have an arena still to be made, with all their arenas.
    kernels: Vec<(&'a KernelLayout, Vec<MergedVariable>)>,
    sharing: Sharing,
}

impl<'a> LayoutEdits<'a> {
    pub fn build(module: Module, layout: &'a Layout) -> Result<LayoutEdits<'a>> {
        let mut buffers = Vec::new();
        for (&number, buffer) in &layout.constants.buffers {
            let name = if number == SOFTWARE { "kerf.cb.software".to_owned() } else { format!("kerf.cb{number}") };
            buffers.extend(MergedVariable::plan(name, buffer.bytes, buffer.members.clone())?.filter(is_pending));
        }
        let mut kernels = Vec::new();
        for kernel in layout.kernels.values() {
            let arenas = arenas_of(kernel)?;
            if arenas.iter().any(is_pending) {
                kernels.push((kernel, arenas));
            }
        }
        let exclusive = exclusive_arrays(layout);
        let shared_by = |arenas: &[MergedVariable]| {
            let members = arenas.iter().filter(|arena| is_pending(arena)).flat_map(|arena| &arena.members);
            members.map(|&(array, _)| array).filter(|array| !exclusive.contains(array)).collect()
        };
        let sharing = Sharing::plan(module, kernels.iter().map(|(kernel, arenas)| (*kernel, shared_by(arenas))))?;
        Ok(LayoutEdits { module, buffers, kernels, sharing })
    }

    pub fn is_empty(&self) -> bool {
        self.buffers.is_empty() && self.kernels.is_empty()
    }

    pub fn apply(self) {
        for buffer in &self.buffers {
            fill_buffer(buffer);
        }
        let mut lists = HashMap::new();
        let mut addresses: HashMap<Function, Vec<(Value, Value)>> = HashMap::new();
        let mut exclusive = Vec::new();
        for (layout, arenas) in &self.kernels {
            let kernel = layout.kernel.function;
            let variables: Vec<_> =
                arenas.iter().map(|arena| arena.existing().unwrap_or_else(|| arena.build(Linkage::Internal))).collect();
            for (arena, &variable) in arenas.iter().zip(&variables).filter(|(arena, _)| is_pending(arena)) {
                for &(array, offset) in &arena.members {
                    if self.sharing.covers(array) {
                        addresses.entry(kernel).or_default().push((array.value(), variable.byte_address(offset)));
                    } else {
                        exclusive.push((array, variable, offset));
                    }
                }
            }
            lists.insert(kernel, [&variables[..], &layout.local.dynamic, &layout.region.dynamic].concat());
        }
        amdil::replace_array_lists(self.module, &lists);
        for (array, arena, offset) in exclusive {
            dissolve(array, arena, offset, arena.byte_address(offset));
        }
        self.sharing.apply(&addresses);
    }
}

fn is_pending(block: &MergedVariable) -> bool {
    block.existing().is_none()
}

/// Hardware before software, which is the order that gives the same placement when the result is laid out again.
fn arenas_of(layout: &KernelLayout) -> Result<Vec<MergedVariable>> {
    let kernel = layout.kernel.function.name();
    let mut blocks = Vec::new();
    // AMDIL knows a region array by this word in its name.
    for (arena, kind) in [(&layout.local, "local"), (&layout.region, "clregion")] {
        let Arena { arrays, hardware_bytes, software_bytes, .. } = arena;
        for (placement, bytes, suffix) in
            [(Placement::Hardware, hardware_bytes, ""), (Placement::Software, software_bytes, ".software")]
        {
            let members = arrays.iter().filter(|array| array.placement == placement);
            let members = members.map(|array| (array.variable, array.offset)).collect();
            blocks.extend(MergedVariable::plan(format!("{kernel}.{kind}{suffix}"), *bytes, members)?);
        }
    }
    Ok(blocks)
}

/// The arrays that one kernel owns and that nothing outside the module can name.
fn exclusive_arrays(layout: &Layout) -> HashSet<Global> {
    let mut owners: HashMap<Global, usize> = HashMap::new();
    for array in layout.kernels.values().flat_map(|kernel| kernel.local.arrays.iter().chain(&kernel.region.arrays)) {
        *owners.entry(array.variable).or_default() += 1;
    }
    owners.into_iter().filter(|&(array, owners)| owners == 1 && !is_named(array)).map(|(array, _)| array).collect()
}

/// A constant that others know by name leaves an alias behind.
fn fill_buffer(block: &MergedVariable) {
    // In ELF, an alias into a variable that has a symbol of its own takes that variable's size.
    let buffer = block.build(Linkage::Private);
    for &(constant, offset) in &block.members {
        let address = buffer.byte_address(offset);
        let alias = is_named(constant).then(|| constant.yield_name_to_alias(address));
        // `llvm.used` may hold a symbol, but not an address within one.
        let is_listed = AddressTakers::of(constant.value()).by_used_list;
        dissolve(constant, buffer, offset, alias.filter(|_| is_listed).map_or(address, |alias| alias.value()));
    }
}
