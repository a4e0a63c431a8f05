//! The module's constants and the buffers that hold them.
//!
//! Under [`Scheme::Banked`] constants fill the hardware buffers in module order. Under [`Scheme::Packed`], those that
//! exactly the same kernels reach share a buffer, so that no kernel pays for a constant that it does not use.

use std::collections::{BTreeMap, HashMap, HashSet};

use indexmap::{IndexMap, IndexSet};

use super::library::reads_strings_at_compile_time;
use super::packing::{Packing, Placement};
use super::reach::{AddressTakers, Reach, is_named};
use crate::kernel::grid::{Space, amdil};
use crate::llvm::graph::reach;
use crate::llvm::{Function, Global, Linkage, Module, Opcode, Shape, Value, round_up};
use crate::target::limits::{self, Banks, Scheme};

/// The number of the one buffer that software emulates.
pub const SOFTWARE: u32 = 0;

/// A place in a constant buffer.
#[derive(Clone, Copy)]
pub struct Slot {
    pub buffer: u32,
    /// In the software buffer, this does not count the pool.
    pub offset: u64,
}

pub fn placement_of(slot: Option<Slot>) -> Placement {
    match slot {
        Some(Slot { buffer: SOFTWARE, .. }) => Placement::Software,
        Some(_) => Placement::Hardware,
        None => Placement::Symbol,
    }
}

#[derive(Clone, Copy)]
pub struct Constant {
    pub variable: Global,
    pub shape: Shape,
    /// `None` for one that stays a variable of its own.
    pub slot: Option<Slot>,
}

#[derive(Default)]
pub struct ConstantBuffer {
    pub bytes: u64,
    /// With their offsets, in module order.
    pub members: Vec<(Global, u64)>,
}

/// A literal that no instruction can hold as an immediate.
pub struct PoolEntry {
    pub function: Function,
    pub value: Value,
    pub offset: u64,
    pub size: u64,
}

#[derive(Default)]
pub struct Constants {
    /// In module order.
    pub all: IndexMap<Global, Constant>,
    pub buffers: BTreeMap<u32, ConstantBuffer>,
    /// How many hardware buffers are closed to arguments.
    pub reserved: u32,
    pub pool: Vec<PoolEntry>,
    /// The pool opens the software buffer, whose constants follow at this offset.
    pub pool_bytes: u64,
}

impl Constants {
    pub fn plan(module: Module, scheme: Scheme, kernels: &[Reach]) -> Constants {
        let mut constants = Constants::default();
        let mut movable = Vec::new();
        let strings = compile_time_strings(module);
        let pinned = if limits::has_assembler_symbols(module) { HashSet::new() } else { named_or_linked(module) };
        for variable in module.globals().filter(|&variable| is_constant(variable, scheme)) {
            constants.all.insert(variable, Constant { variable, shape: Shape::of(variable), slot: None });
            if has_fixed_contents(variable) && !strings.contains(&variable) && !pinned.contains(&variable) {
                movable.push(variable);
            }
        }
        match scheme {
            Scheme::Packed => constants.pack_by_owners(movable, kernels),
            Scheme::Banked(banks) => {
                constants.fill_banks(movable, banks);
                constants.fill_pool(module, banks.granule);
            }
        }
        constants
    }

    fn place(&mut self, variable: Global, slot: Slot, end: u64) {
        self.all[&variable].slot = Some(slot);
        let buffer = self.buffers.entry(slot.buffer).or_default();
        buffer.members.push((variable, slot.offset));
        buffer.bytes = end;
    }

    fn pack_by_owners(&mut self, movable: Vec<Global>, kernels: &[Reach]) {
        let mut owners: HashMap<Global, Vec<usize>> = HashMap::new();
        for (kernel, reach) in kernels.iter().enumerate() {
            for &variable in &reach.variables {
                owners.entry(variable).or_default().push(kernel);
            }
        }
        let mut groups: IndexMap<Vec<usize>, Vec<Global>> = IndexMap::new();
        for (variable, owners) in movable.into_iter().filter_map(|it| Some((it, owners.remove(&it)?))) {
            groups.entry(owners).or_default().push(variable);
        }
        for (members, buffer) in groups.into_values().zip(SOFTWARE + 1..) {
            let packing = Packing::of(&members.iter().map(|member| self.all[member].shape).collect::<Vec<_>>());
            for (variable, offset) in members.into_iter().zip(packing.offsets) {
                self.place(variable, Slot { buffer, offset }, packing.bytes);
            }
        }
    }

    /// A buffer that one constant did not fit in is never returned to.
    fn fill_banks(&mut self, movable: Vec<Global>, banks: Banks) {
        let (mut bank, mut hardware_end, mut software_end) = (0, 0, 0);
        for variable in movable {
            let shape = self.all[&variable].shape.in_granules(banks.granule);
            let could_fit = shape.size <= banks.bytes;
            if could_fit && shape.after(hardware_end).1 > banks.bytes {
                (bank, hardware_end) = (bank + 1, 0);
            }
            let (buffer, end) = if could_fit && bank < banks.count {
                (banks.first + bank, &mut hardware_end)
            } else {
                (SOFTWARE, &mut software_end)
            };
            let offset = shape.append(end);
            self.place(variable, Slot { buffer, offset }, *end);
            self.reserved = banks.count.min(bank + 1);
        }
    }

    fn fill_pool(&mut self, module: Module, granule: u64) {
        for function in module.functions() {
            for value in literals(function) {
                let shape = Shape::of_type(module.data_layout(), value.ty());
                let offset = Shape { align: granule, ..shape.in_granules(granule) }.append(&mut self.pool_bytes);
                self.pool.push(PoolEntry { function, value, offset, size: shape.size });
            }
        }
        let followers = self.buffers.get(&SOFTWARE).into_iter().flat_map(|buffer| &buffer.members);
        let align = followers.map(|(member, _)| self.all[member].shape.align).max();
        self.pool_bytes = round_up(self.pool_bytes, align.unwrap_or(1));
    }
}

/// AMDIL keeps every read-only variable that is in use in constant memory, whatever its address space.
fn is_constant(variable: Global, scheme: Scheme) -> bool {
    let space = amdil::space_of(variable);
    if variable.name().starts_with("llvm.") || variable.section() == "llvm.metadata" {
        return false;
    }
    let is_in_use = || matches!(AddressTakers::of(variable.value()), it if it.by_program || it.by_used_list);
    match (scheme, space) {
        (Scheme::Packed, _) => space == Space::Constant,
        (_, Space::Local | Space::Region) => false,
        _ => (space == Space::Constant || variable.is_read_only()) && is_in_use(),
    }
}

/// Whether this module alone decides what the variable holds and where it is.
fn has_fixed_contents(variable: Global) -> bool {
    (variable.is_local() || variable.linkage() == Linkage::External)
        && variable.is_final()
        && !variable.is_externally_initialized()
        && !variable.is_thread_local()
        && !variable.is_in_comdat()
        && variable.section().is_empty()
}

/// The variables that would need an alias in a buffer, or that could make a buffer hold its own address.
fn named_or_linked(module: Module) -> HashSet<Global> {
    let holds = |part: Value| part.users().filter(|user| user.is_constant());
    let parts = reach(module.globals().map(|variable| variable.value()), holds);
    let holders = parts.into_iter().flat_map(holds).filter_map(Value::as_global);
    module.globals().filter(|&variable| is_named(variable)).chain(holders).collect()
}

/// Back ends want each of these to be a whole variable.
fn compile_time_strings(module: Module) -> HashSet<Global> {
    let readers = module.functions().filter(|&function| reads_strings_at_compile_time(function));
    let calls = readers.flat_map(Function::call_sites);
    let pointers = calls.flat_map(|call| call.args()).filter(|argument| argument.ty().is_pointer());
    pointers.flat_map(Value::underlying_objects).filter_map(Value::as_global).collect()
}

/// The distinct vector and aggregate operands of a function, other than those that are all zero or undefined.
fn literals(function: Function) -> IndexSet<Value> {
    let is_literal = |operand: &Value| {
        let is_wide = operand.ty().is_vector() || operand.ty().is_aggregate();
        is_wide && operand.is_constant() && !operand.is_zero() && !operand.is_undefined()
    };
    let users = function.instructions().filter(|inst| !inst.is(Opcode::GetElementPtr));
    users.flat_map(|inst| inst.operands()).filter(is_literal).collect()
}
