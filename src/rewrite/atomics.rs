//! Replaces calls of OpenCL's atomic functions with LLVM's own instructions, which the layout and pointer origin
//! understand. A call that does not fit its name is left as it is.

use crate::builtins::{Builtin, BuiltinKind, Element};
use crate::llvm::{AtomicOrdering, AtomicRMWBinOp as Rmw, Builder, Call, IntPredicate, Opcode, Type, Value};
use crate::target::spir;

/// An ordering at least as strong as this `memory_order`.
pub fn ordering(order: Value) -> AtomicOrdering {
    match order.as_u64() {
        Some(0) => AtomicOrdering::Monotonic,
        Some(2..=4) => AtomicOrdering::AcquireRelease,
        _ => AtomicOrdering::SequentiallyConsistent,
    }
}

/// Returns whether the call was of an atomic function, and so is gone.
pub fn lower(call: Call) -> bool {
    let Some(atomic) = Atomic::of(call).filter(|it| !it.is_real_arithmetic()) else { return false };
    if let Some(result) = atomic.build(&Builder::before(call.inst())) {
        call.replace_uses_with(result);
    }
    call.erase();
    true
}

/// The same for arithmetic on floats, which becomes a loop around a compare-exchange.
pub fn lower_to_loop(call: Call) -> bool {
    let Some(atomic) = Atomic::of(call).filter(Atomic::is_real_arithmetic) else { return false };
    call.replace_with(call.insert_blocks(|builder| atomic.build_loop(builder)));
    true
}

enum Action {
    Load,
    Store(Value),
    Update(Rmw, Value),
    TestAndSet,
    /// OpenCL 1: gives the old value.
    Swap {
        expected: Value,
        new: Value,
    },
    /// OpenCL 2: gives whether it succeeded, and otherwise writes the old value to `expected`.
    CompareExchange {
        expected: Value,
        new: Value,
    },
}

struct Atomic {
    address: Value,
    element: Type,
    order: AtomicOrdering,
    action: Action,
}

impl Atomic {
    fn of(call: Call) -> Option<Atomic> {
        use AtomicOrdering::*;
        let builtin = Builtin::of(call).filter(|builtin| builtin.kind == BuiltinKind::Atomic)?;
        // The rest of the name, after `atomic_` or `atom_`.
        let (_, name) = builtin.name.split_once('_')?;
        let (name, is_explicit) = name.strip_suffix("_explicit").map_or((name, false), |name| (name, true));
        let context = call.context();
        let pointee = builtin.parameters[0];
        let (element, is_signed) = match (pointee.element, pointee.lanes) {
            (Element::Signed(bits @ (32 | 64)), None) => (context.int(bits), true),
            (Element::Unsigned(32 | 64) | Element::Real(32 | 64), None) => (pointee.data_type(context)?, false),
            _ => return None,
        };
        let args = call.args();
        let address = args[0];
        let argument = |index: usize| args.get(index).copied().filter(|operand| operand.ty() == element);
        let one = || element.is_int().then(|| element.const_int(1));
        // With how many arguments it has before its memory orders, and how many orders.
        let (action, before, orders) = match name {
            "init" => (Action::Store(argument(1)?), 2, 0),
            "inc" => (Action::Update(Rmw::Add, one()?), 1, 0),
            "dec" => (Action::Update(Rmw::Sub, one()?), 1, 0),
            "xchg" => (Action::Update(Rmw::Xchg, argument(1)?), 2, 0),
            "cmpxchg" => (Action::Swap { expected: argument(1)?, new: argument(2)? }, 3, 0),
            "load" => (Action::Load, 1, 1),
            "store" => (Action::Store(argument(1)?), 2, 1),
            "exchange" => (Action::Update(Rmw::Xchg, argument(1)?), 2, 1),
            "flag_clear" => (Action::Store(element.zero()), 1, 1),
            "flag_test_and_set" => (one().map(|_| Action::TestAndSet)?, 1, 1),
            "compare_exchange_strong" | "compare_exchange_weak" => {
                (Action::CompareExchange { expected: args[1], new: argument(2)? }, 3, 2)
            }
            _ => {
                let (name, orders) = name.strip_prefix("fetch_").map_or((name, 0), |name| (name, 1));
                let operation = if element.is_int() { arithmetic(name, is_signed)? } else { real_arithmetic(name)? };
                (Action::Update(operation, argument(1)?), 2, orders)
            }
        };
        let given = |index| args.get(index).copied().filter(|_| is_explicit);
        let orders: Vec<_> =
            (before..before + orders).map(|it| given(it).map_or(SequentiallyConsistent, ordering)).collect();
        let strongest = [SequentiallyConsistent, AcquireRelease].into_iter().find(|order| orders.contains(order));
        let order = match (strongest, &action) {
            (Some(AcquireRelease), Action::Load) => Acquire,
            (Some(AcquireRelease), Action::Store(_)) => Release,
            _ => strongest.unwrap_or(Monotonic),
        };
        let result = match action {
            Action::Store(_) => context.void(),
            Action::TestAndSet | Action::CompareExchange { .. } => context.i1(),
            _ => element,
        };
        (call.ty() == result).then_some(Atomic { address, element, order, action })
    }

    fn is_real_arithmetic(&self) -> bool {
        matches!(self.action, Action::Update(Rmw::FAdd | Rmw::FSub | Rmw::FMin | Rmw::FMax, _))
    }

    fn build_loop(&self, builder: &Builder) -> Value {
        let &Atomic { address, element, order, action: Action::Update(operation, value) } = self else {
            unreachable!("arithmetic is an update")
        };
        let size = builder.module().data_layout().store_size(element);
        let word = element.context().int(8 * size as u32);
        let first = builder.load(word, address, size);
        first.as_inst().expect("a load").set_ordering(AtomicOrdering::Monotonic);
        let (start, [done, retry]) = (builder.block(), ["updated", "update"].map(|name| builder.new_block(name)));
        builder.br(retry);
        builder.move_to_end(retry);
        let expected = builder.phi(word);
        let old = builder.bitcast(expected.value(), element);
        let new = match operation {
            Rmw::FAdd => builder.fadd(old, value),
            Rmw::FSub => builder.fsub(old, value),
            Rmw::FMin => builder.intrinsic("llvm.minnum", &[element], &[old, value]),
            _ => builder.intrinsic("llvm.maxnum", &[element], &[old, value]),
        };
        let outcome = builder.compare_exchange(address, expected.value(), builder.bitcast(new, word), order);
        expected.add_incoming(first, start);
        expected.add_incoming(builder.extract_value(outcome, 0), retry);
        builder.cond_br(builder.extract_value(outcome, 1), done, retry);
        builder.move_to_end(done);
        old
    }

    fn build(&self, builder: &Builder) -> Option<Value> {
        let &Atomic { address, element, order, .. } = self;
        let size = builder.module().data_layout().store_size(element);
        let word = element.context().int(8 * size as u32);
        let update = |operation, value| builder.atomic_rmw(operation, address, builder.bitcast(value, word), order);
        let swap = |expected, new| {
            builder.compare_exchange(address, builder.bitcast(expected, word), builder.bitcast(new, word), order)
        };
        let old = match self.action {
            Action::Store(value) => {
                builder.store(builder.bitcast(value, word), address, size).set_ordering(order);
                return None;
            }
            Action::Load => {
                let load = builder.load(word, address, size);
                load.as_inst().expect("a load").set_ordering(order);
                load
            }
            Action::Update(operation, value) => update(operation, value).value(),
            Action::Swap { expected, new } => builder.extract_value(swap(expected, new), 0),
            Action::TestAndSet => {
                let old = update(Rmw::Xchg, word.const_int(1)).value();
                return Some(builder.icmp(IntPredicate::NE, old, word.zero()));
            }
            Action::CompareExchange { expected, new } => {
                let outcome = swap(builder.load(word, expected, size), new);
                let succeeded = builder.extract_value(outcome, 1);
                store_unless(builder, succeeded, builder.extract_value(outcome, 0), expected, size);
                return Some(succeeded);
            }
        };
        Some(builder.bitcast(old, element))
    }
}

/// A successful exchange may have handed `address` to another work-item, so not even the same value may be written.
fn store_unless(builder: &Builder, condition: Value, value: Value, address: Value, align: u64) {
    let discard = builder.alloca(value.ty(), align);
    let generic = builder.context().ptr_in(spir::TARGET.spaces.generic);
    let [discard, address] = [discard, address].map(|p| builder.cast(Opcode::AddrSpaceCast, p, generic));
    let is_private = address.strip_casts().as_inst().is_some_and(|inst| inst.allocated_type().is_some());
    builder.store(value, if is_private { address } else { builder.select(condition, discard, address) }, align);
}

fn arithmetic(name: &str, is_signed: bool) -> Option<Rmw> {
    Some(match (name, is_signed) {
        ("add", _) => Rmw::Add,
        ("sub", _) => Rmw::Sub,
        ("and", _) => Rmw::And,
        ("or", _) => Rmw::Or,
        ("xor", _) => Rmw::Xor,
        ("min", true) => Rmw::Min,
        ("max", true) => Rmw::Max,
        ("min", false) => Rmw::UMin,
        ("max", false) => Rmw::UMax,
        _ => return None,
    })
}

fn real_arithmetic(name: &str) -> Option<Rmw> {
    let operations = [("add", Rmw::FAdd), ("sub", Rmw::FSub), ("min", Rmw::FMin), ("max", Rmw::FMax)];
    operations.into_iter().find(|&(known, _)| known == name).map(|(_, operation)| operation)
}
