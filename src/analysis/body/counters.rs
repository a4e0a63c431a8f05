//! Recognises an accumulator that is a table of counters, such as a histogram.

use crate::analysis::origin::{Origins, Root};
use crate::llvm::{AtomicRMWBinOp, Function, Inst, Load, Opcode, Store, Type, Value};

/// The body does nothing to its target but `counter = counter OP amount`, with one operation and one type. Since no
/// amount can depend on a counter, the updates give the same bits in any order, and zero is their identity.
pub struct Counters {
    pub operation: AtomicRMWBinOp,
    pub ty: Type,
    pub updates: Vec<Update>,
}

#[derive(Clone, Copy)]
pub struct Update {
    pub load: Load,
    pub result: Inst,
    pub store: Store,
}

impl Update {
    fn starting_at(load: Load) -> Option<Update> {
        let result = only_user(*load)?;
        let store = only_user(result)?.as_store().filter(|store| store.address() == load.address())?;
        let next_write = std::iter::successors(load.next(), |inst| inst.next()).find(|inst| inst.may_write_memory())?;
        let is_plain = |inst: Inst| !inst.is_volatile() && !inst.is_atomic();
        if next_write == *store && is_plain(*load) && is_plain(*store) {
            Some(Update { load, result, store })
        } else {
            None
        }
    }

    pub fn amount(self) -> Value {
        self.result.operands().find(|&operand| operand != self.load.value()).expect("the load has one use")
    }

    fn operation(self) -> Option<AtomicRMWBinOp> {
        match self.result.op() {
            Opcode::Add => Some(AtomicRMWBinOp::Add),
            Opcode::Or => Some(AtomicRMWBinOp::Or),
            Opcode::Xor => Some(AtomicRMWBinOp::Xor),
            _ if self.result.as_call()?.is_intrinsic("llvm.umax") => Some(AtomicRMWBinOp::UMax),
            _ => None,
        }
    }
}

fn only_user(inst: Inst) -> Option<Inst> {
    let mut uses = inst.uses();
    uses.next().filter(|_| uses.next().is_none())?.user.as_inst()
}

/// The counters of a target of this size and alignment, if it is nothing else.
pub fn counters(body: Function, size: u64, align: u64) -> Option<Counters> {
    let origins = Origins::of(body);
    let target = Root::Argument(body.param(0));
    let may_be_target = |pointer| origins.roots([pointer]).contains(&target);
    if origins.escapes().iter().any(|(edge, _)| may_be_target(edge.value())) {
        return None;
    }
    let accesses: Vec<_> = origins.accesses().iter().filter(|access| may_be_target(access.address)).collect();
    let loads = accesses.iter().filter_map(|access| access.inst.as_load());
    let updates: Vec<_> = loads.map(Update::starting_at).collect::<Option<_>>()?;

    let first = *updates.first()?;
    let (operation, ty) = (first.operation()?, first.load.ty());
    let bytes = u64::from(ty.int_bits().filter(|bits| [32, 64].contains(bits))? / 8);
    let fits = |update: &Update| {
        (update.operation(), update.load.ty()) == (Some(operation), ty)
            && update.load.align() >= bytes
            && origins.root(update.load.address()) == Some(target)
    };
    let is_table = accesses.len() == 2 * updates.len() && size.is_multiple_of(bytes) && align >= bytes;
    if is_table && updates.iter().all(fits) { Some(Counters { operation, ty, updates }) } else { None }
}
