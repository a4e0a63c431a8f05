//! The step's accesses to the data, and the values that depend on it.

use std::collections::HashSet;

use indexmap::IndexMap;

use super::model::Column;
use super::offsets::Locator;
use super::offsets::Offsets;
use crate::analysis::origin::{ByteOffset, Origins, Root, Term};
use crate::kernel::element::Reduction;
use crate::llvm::graph::reach;
use crate::llvm::{Block, Error, Facts, Flow, Function, Inst, Opcode, Result, Store, Value};

/// Keeps an access's [`Offsets`] after InstCombine has erased the array types that they came from.
pub const OFFSETS: &str = "kerf.offsets";

pub struct Dataflow {
    pub step: Function,
    pub flow: Flow,
    origins: Origins,
    /// The loads and stores that may touch the data.
    accesses: IndexMap<Inst, Column>,
    /// The loads of bytes that the step may write, and all that is computed from those.
    pub dependent: HashSet<Value>,
}

impl Dataflow {
    pub fn of(step: Function, reduction: &Reduction) -> Dataflow {
        let (origins, facts, layout) = (Origins::of(step), Facts::of(step), step.module().data_layout());
        let locator = Locator { origins: &origins, facts: &facts, data: step.param(0).value(), size: reduction.size };
        let mut accesses = IndexMap::new();
        for inst in step.instructions().filter(|inst| inst.is(Opcode::Load) || inst.is(Opcode::Store)) {
            let (address, ty) = inst.access().expect("a load or a store");
            if may_be_data(&origins, step, address) && !ty.is_scalable() {
                let bytes = layout.store_size(ty);
                let is_fixed = address.strip_constant_offset(layout).0 == locator.data;
                let noted = noted_offsets(inst).filter(|_| !is_fixed);
                let offsets = noted.unwrap_or_else(|| locator.locate(inst, address, bytes));
                accesses.insert(inst, Column { offsets, ty, bytes });
            }
        }

        let mut dataflow = Dataflow { step, flow: step.flow(), origins, accesses, dependent: HashSet::new() };
        let is_written = |read: &Column| dataflow.stores().any(|store| dataflow.column(*store).overlaps(read));
        let loads = dataflow.accesses.iter().filter(|(inst, column)| inst.is(Opcode::Load) && is_written(column));
        dataflow.dependent = reach(loads.map(|(load, _)| load.value()), Value::users).into_iter().collect();
        dataflow
    }

    /// Records where each access lands, for the analyses that follow later simplifications.
    pub fn note_offsets(&self) {
        let context = self.step.context();
        for (inst, Column { offsets, .. }) in &self.accesses {
            let numbers = [offsets.first, offsets.stride, offsets.count];
            inst.set_metadata(OFFSETS, context.md_tuple(&numbers.map(|it| context.i64().const_int(it).to_metadata())));
        }
    }

    pub fn depends(&self, value: Value) -> bool {
        self.dependent.contains(&value)
    }

    pub fn heads_loop(&self, block: Block) -> bool {
        let own = self.flow.get_index_of(&block);
        block.predecessors().any(|from| self.flow.get_index_of(&from) >= own)
    }

    pub fn is_access(&self, inst: Inst) -> bool {
        self.accesses.contains_key(&inst)
    }

    pub fn column(&self, access: Inst) -> Column {
        self.accesses[&access]
    }

    pub fn stores(&self) -> impl Iterator<Item = Store> {
        self.accesses.keys().filter_map(|inst| inst.as_store())
    }

    /// What the step reads, and never writes.
    pub fn constants(&self) -> impl Iterator<Item = Column> {
        let loads = self.accesses.iter().filter(|(inst, _)| inst.is(Opcode::Load) && !self.depends(inst.value()));
        loads.map(|(_, column)| *column)
    }

    fn address(&self, access: Inst) -> (Value, ByteOffset) {
        self.origins.split(access.access().expect("a load or a store").0)
    }

    /// Whether `value` is a load of the very field that `store` writes.
    pub fn is_old_value(&self, value: Value, store: Store) -> bool {
        value.as_load().is_some_and(|load| self.is_access(*load) && self.is_same_field(*load, *store))
    }

    fn is_same_field(&self, one: Inst, other: Inst) -> bool {
        self.column(one).ty == self.column(other).ty && self.distance(one, other) == Some(0)
    }

    /// How many bytes the address of `to` lies after that of `from`, if that is a constant.
    pub fn distance(&self, from: Inst, to: Inst) -> Option<u64> {
        let ((base, offset), (other_base, other)) = (self.address(from), self.address(to));
        if base != other_base || offset.terms != other.terms {
            return None;
        }
        other.constant.checked_sub(offset.constant)?.try_into().ok()
    }

    /// Which of these offsets an access has, as a sum that counts entries instead of bytes.
    pub fn entry(&self, access: Inst, offsets: Offsets) -> Option<ByteOffset> {
        if offsets.count == 1 {
            return Some(ByteOffset::default());
        }
        let (base, offset) = self.address(access);
        let (constant, stride) = (offset.constant.checked_sub(offsets.first as i64)?, offsets.stride);
        let is_whole = constant % stride as i64 == 0 && offset.terms.iter().all(|term| term.scale % stride == 0);
        let terms = offset.terms.iter().map(|term| Term { index: term.index, scale: term.scale / stride }).collect();
        (base == self.step.param(0).value() && is_whole)
            .then(|| ByteOffset { constant: constant / stride as i64, terms })
    }

    /// Whether two accesses pick the same entry of tables that are equally long, such as `least[k]` and `at[k]`.
    pub fn is_same_entry(&self, one: Inst, other: Inst) -> bool {
        let [own, theirs] = [one, other].map(|access| self.column(access).offsets);
        let entry = self.entry(one, own);
        own.count == theirs.count && entry.is_some() && entry == self.entry(other, theirs)
    }

    /// Fails unless the data reaches nothing but the values that are stored back into it.
    pub fn check(&self) -> Result<()> {
        let refuse = |inst: Inst, problem: &str| Err(Error::new(problem).located(inst.location()));
        let is_data = |pointer| may_be_data(&self.origins, self.step, pointer);
        if let Some((edge, _)) = self.origins.escapes().iter().find(|(edge, _)| is_data(edge.value())) {
            let user = edge.user.as_inst().expect("an instruction's operand");
            return match user.as_call() {
                Some(call) => refuse(user, &format!("it passes the data to '{}'", call.called_value().source_name())),
                None => refuse(user, "it keeps the address of the data"),
            };
        }
        for access in self.origins.accesses().iter().filter(|access| is_data(access.address)) {
            let is_scalar = |column: &Column| !column.ty.is_aggregate() && !column.ty.is_vector();
            if !self.accesses.get(&access.inst).is_some_and(is_scalar) {
                return refuse(access.inst, "it copies or fills a large part of the data");
            }
            if self.origins.root(access.address).is_none() {
                return refuse(access.inst, "it uses a pointer that may or may not point into the data");
            }
            if self.depends(access.address) {
                return refuse(access.inst, "it picks a place in the data by what the data holds");
            }
            let column = self.column(access.inst);
            if column.is_table() && column.offsets.stride < column.bytes {
                return refuse(access.inst, "it accesses the data at offsets that kerf cannot follow");
            }
        }
        for inst in self.step.instructions().filter(|inst| self.depends(inst.value()) && !self.is_access(*inst)) {
            if inst.block().terminator() == Some(inst) {
                return refuse(inst, "what the data holds decides whether it loops, divides, calls or reads memory");
            }
            if inst.is(Opcode::Store) {
                return refuse(inst, "it copies the data into a local array");
            }
            if let Some(call) = inst.as_call().filter(|_| !inst.is_speculatable()) {
                return refuse(inst, &format!("it passes a field to '{}'", call.called_value().source_name()));
            }
        }
        Ok(())
    }

    /// The loads of the data that a value is computed from.
    pub fn sources(&self, value: Value) -> Vec<Inst> {
        let values = reach([value], |value| value.operands().filter(|&operand| self.depends(operand)));
        let insts = values.into_iter().filter(|&value| self.depends(value)).filter_map(Value::as_inst);
        insts.filter(|&inst| self.is_access(inst)).collect()
    }

    /// Sorts the stores into those that must be proved together: each store that looks at no other field, followed
    /// by those that look at its field.
    pub fn groups(&self) -> Result<Vec<Vec<Store>>> {
        let foreign_source = |store: Store| {
            self.sources(store.stored_value()).into_iter().find(|&load| !self.is_same_field(load, *store))
        };
        let keys = self.stores().filter(|&store| foreign_source(store).is_none());
        let mut groups: Vec<_> = keys.map(|key| vec![key]).collect();
        for store in self.stores() {
            let Some(load) = foreign_source(store) else { continue };
            let is_its_key =
                |key: Store| key.block() == store.block() && self.sources(key.stored_value()).contains(&load);
            let Some(group) = groups.iter_mut().find(|group| is_its_key(group[0])) else {
                let message = format!("{} depends on {}", self.column(*store), self.column(load));
                return Err(Error::new(message).located(store.stored_value().location().or(store.location())));
            };
            group.push(store);
        }
        Ok(groups)
    }

    /// Whether no other store can change these fields between the first load of one and the last store of one.
    pub fn is_undisturbed(&self, stores: &[Store]) -> bool {
        let is_rival = |other: Store| {
            let overlaps = |&store: &Store| self.column(*store).overlaps(&self.column(*other));
            self.is_access(*other) && !stores.contains(&other) && stores.iter().any(overlaps)
        };
        let block = stores[0].block();
        let repeats = reach(block.successors(), Block::successors).contains(&block);
        if !repeats && !self.stores().any(is_rival) {
            return true;
        }
        let mut open: HashSet<_> = stores
            .iter()
            .flat_map(|store| self.sources(store.stored_value()))
            .chain(stores.iter().map(|store| store.inst()))
            .collect();
        let count = open.len();
        for inst in block.instructions() {
            if !open.remove(&inst) && (1..count).contains(&open.len()) && inst.as_store().is_some_and(is_rival) {
                return false;
            }
        }
        open.is_empty()
    }
}

fn may_be_data(origins: &Origins, step: Function, pointer: Value) -> bool {
    origins.roots([pointer]).contains(&Root::Argument(step.param(0)))
}

fn noted_offsets(access: Inst) -> Option<Offsets> {
    let [first, stride, count] = access.metadata(OFFSETS)?.as_tuple()?[..] else { return None };
    Some(Offsets { first: first.as_u64()?, stride: stride.as_u64()?, count: count.as_u64()? })
}
