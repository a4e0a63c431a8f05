//! The constant data that a host binds for one kernel: module constants and, under AMDIL's scheme, constant arguments.

use std::collections::{BTreeMap, HashSet};

use super::constants::{Constants, SOFTWARE, Slot};
use crate::kernel::grid::{Argument, ArgumentKind, GridKernel, Space};
use crate::llvm::{Global, round_up};
use crate::target::limits::{Banks, Scheme};

#[derive(Clone)]
pub enum Source {
    /// The index is `None` if an annotation gives a name that no parameter has.
    Argument { name: Option<String>, index: Option<usize> },
    /// AMDIL binds every hardware constant to every kernel, so one may be listed without being reached.
    Variable { variable: Global, is_reached: bool },
}

pub struct Binding {
    pub source: Source,
    pub size: u64,
    pub slot: Option<Slot>,
}

pub struct Bindings {
    pub entries: Vec<Binding>,
    /// The bytes to bind in each hardware buffer.
    pub buffers: BTreeMap<u32, u64>,
    /// Of the module constants that the kernel reaches, with the padding between them.
    pub constant_bytes: u64,
}

impl Bindings {
    pub fn plan(
        kernel: &GridKernel,
        arguments: &[Argument],
        reached: &[Global],
        module: &Constants,
        scheme: Scheme,
    ) -> Bindings {
        let owned = || reached.iter().filter_map(|variable| module.all.get(variable));
        let bind = |variable: Global, is_reached| {
            let constant = module.all[&variable];
            Binding {
                source: Source::Variable { variable, is_reached },
                size: constant.shape.size,
                slot: constant.slot,
            }
        };
        let Scheme::Banked(banks) = scheme else {
            let entries: Vec<_> = owned().map(|constant| bind(constant.variable, true)).collect();
            let buffers = buffer_sizes(&entries, 1);
            let symbols = entries.iter().filter(|entry| entry.slot.is_none()).map(|entry| entry.size);
            let constant_bytes = symbols.chain(buffers.values().copied()).fold(0, u64::saturating_add);
            return Bindings { entries, buffers, constant_bytes };
        };
        let mut entries = constant_arguments(kernel, arguments, banks);
        number_arguments(&mut entries, banks, module.reserved);
        let reached: HashSet<_> = reached.iter().collect();
        let in_hardware = module.buffers.range(SOFTWARE + 1..).flat_map(|(_, buffer)| &buffer.members);
        entries.extend(in_hardware.map(|(variable, _)| bind(*variable, reached.contains(variable))));
        let elsewhere = owned().filter(|constant| constant.slot.is_none_or(|slot| slot.buffer == SOFTWARE));
        entries.extend(elsewhere.map(|constant| bind(constant.variable, true)));
        let sizes = owned().map(|constant| round_up(constant.shape.size, banks.granule));
        Bindings {
            buffers: buffer_sizes(&entries, banks.granule),
            entries,
            constant_bytes: sizes.fold(0, u64::saturating_add),
        }
    }
}

/// The annotated ones in the order of their records, then the rest, each of which may fill a whole buffer.
fn constant_arguments(kernel: &GridKernel, arguments: &[Argument], banks: Banks) -> Vec<Binding> {
    let entry = |name, index, size| Binding { source: Source::Argument { name, index }, size, slot: None };
    let records = &kernel.amdil.constant_pointers;
    let annotated: HashSet<_> = records.iter().filter_map(|record| record.argument).collect();
    let rest = arguments.iter().enumerate().filter(|(index, argument)| {
        banks.count > 0 && argument.kind == ArgumentKind::Buffer(Space::Constant) && !annotated.contains(index)
    });
    let records = records.iter().map(|it| entry(Some(it.name.clone()), it.argument, round_up(it.bytes, banks.granule)));
    records.chain(rest.map(|(index, argument)| entry(argument.name.clone(), Some(index), banks.bytes))).collect()
}

/// Gives each argument a buffer after the reserved ones. If the list is too long by e, its e smallest go to software.
fn number_arguments(entries: &mut [Binding], banks: Banks, reserved: u32) {
    let excess = entries.len().saturating_sub((banks.count - reserved) as usize);
    let mut by_size: Vec<_> = (0..entries.len()).collect();
    by_size.sort_by_key(|&index| entries[index].size);
    let demoted: HashSet<_> = by_size.into_iter().take(excess).collect();
    let mut next = banks.first + reserved;
    for (index, entry) in entries.iter_mut().enumerate() {
        let is_hardware = entry.size <= banks.bytes && !demoted.contains(&index);
        entry.slot = Some(Slot { buffer: if is_hardware { next } else { SOFTWARE }, offset: 0 });
        next += u32::from(is_hardware);
    }
}

fn buffer_sizes(entries: &[Binding], granule: u64) -> BTreeMap<u32, u64> {
    let mut sizes = BTreeMap::new();
    for entry in entries {
        if let Some(slot) = entry.slot.filter(|slot| slot.buffer != SOFTWARE) {
            let size: &mut u64 = sizes.entry(slot.buffer).or_default();
            *size = round_up(slot.offset.saturating_add(entry.size), granule).max(*size);
        }
    }
    sizes
}
