//! Replaces calls of OpenCL's barriers, fences and atomic functions. The atomics become LLVM's own instructions, which
//! the layout and pointer origin understand. A call that does not fit its name is left for [`super::supported`].

use super::{demangle, source_name};
use crate::llvm::{AtomicOrdering, AtomicRMWBinOp as Rmw, Builder, Call, Function, IntPredicate, Opcode, Type, Value};
use crate::target::spir;
use crate::target::vulkan::{Operation, Reach};

const BARRIERS: &[&str] = &["barrier", "work_group_barrier"];
const FENCES: &[&str] = &["mem_fence", "read_mem_fence", "write_mem_fence", "atomic_work_item_fence"];

const CLK_GLOBAL_MEM_FENCE: u64 = 2;
const MEMORY_ORDER_RELAXED: u64 = 0;

/// Returns whether there was an atomic function.
pub fn lower(function: Function) -> bool {
    let mut had_atomics = false;
    for call in function.calls().collect::<Vec<_>>() {
        if let Some(operation) = barrier_or_fence(call) {
            operation.emit(&Builder::before(call.inst()), call.ty(), &[]);
            call.erase();
        } else {
            had_atomics |= lower_atomic(call);
        }
    }
    had_atomics
}

/// Returns whether the call was of an atomic function, and so is gone.
pub fn lower_atomic(call: Call) -> bool {
    let Some(atomic) = Atomic::of(call) else { return false };
    atomic.build(&Builder::before(call.inst())).inspect(|&result| call.replace_uses_with(result));
    call.erase();
    true
}

fn builtin_symbol(call: Call) -> Option<String> {
    call.callee().filter(|callee| !callee.is_defined()).map(|callee| callee.name())
}

fn barrier_or_fence(call: Call) -> Option<Operation> {
    let operation = match demangle(&builtin_symbol(call)?)?.0 {
        name if BARRIERS.contains(&name) => Operation::Barrier,
        name if FENCES.contains(&name) => Operation::Fence,
        _ => return None,
    };
    let is_local = call.args().first()?.as_u64().is_some_and(|flags| flags & CLK_GLOBAL_MEM_FENCE == 0);
    call.ty().is_void().then(|| operation(if is_local { Reach::Local } else { Reach::All }))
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
        let symbol = builtin_symbol(call)?;
        let (name, parameters) = demangle(&symbol)?;
        let name = name.strip_prefix("atomic_").or(name.strip_prefix("atom_"))?;
        let (name, is_explicit) = name.strip_suffix("_explicit").map_or((name, false), |name| (name, true));
        let context = call.context();
        let (element, is_signed) = match pointee_code(parameters)? {
            code @ ('i' | 'j') => (context.i32(), code == 'i'),
            code @ ('l' | 'm') => (context.i64(), code == 'l'),
            'f' => (context.f32(), false),
            'd' => (context.f64(), false),
            _ => return None,
        };
        let args = call.args();
        let address = args.first().copied().filter(|address| address.ty().is_pointer())?;
        let operand = |index: usize| args.get(index).copied().filter(|operand| operand.ty() == element);
        let one = || element.is_int().then(|| element.const_int(1));
        // With how many arguments it has before its memory orders, and how many orders.
        let (action, before, orders) = match name {
            "init" => (Action::Store(operand(1)?), 2, 0),
            "inc" => (Action::Update(Rmw::Add, one()?), 1, 0),
            "dec" => (Action::Update(Rmw::Sub, one()?), 1, 0),
            "xchg" => (Action::Update(Rmw::Xchg, operand(1)?), 2, 0),
            "cmpxchg" => (Action::Swap { expected: operand(1)?, new: operand(2)? }, 3, 0),
            "load" => (Action::Load, 1, 1),
            "store" => (Action::Store(operand(1)?), 2, 1),
            "exchange" => (Action::Update(Rmw::Xchg, operand(1)?), 2, 1),
            "flag_clear" => (Action::Store(element.zero()), 1, 1),
            "flag_test_and_set" => (one().map(|_| Action::TestAndSet)?, 1, 1),
            "compare_exchange_strong" | "compare_exchange_weak" => {
                let expected = args.get(1).copied().filter(|expected| expected.ty().is_pointer())?;
                (Action::CompareExchange { expected, new: operand(2)? }, 3, 2)
            }
            _ => {
                let (name, orders) = name.strip_prefix("fetch_").map_or((name, 0), |name| (name, 1));
                let operation = arithmetic(name, is_signed).filter(|_| element.is_int())?;
                (Action::Update(operation, operand(1)?), 2, orders)
            }
        };
        let is_relaxed =
            |index| is_explicit && args.get(index).and_then(|v: &Value| v.as_u64()) == Some(MEMORY_ORDER_RELAXED);
        let is_relaxed = (before..before + orders).all(is_relaxed);
        let order = if is_relaxed { AtomicOrdering::Monotonic } else { AtomicOrdering::SequentiallyConsistent };
        let result = match action {
            Action::Store(_) => context.void(),
            Action::TestAndSet | Action::CompareExchange { .. } => context.i1(),
            _ => element,
        };
        (call.ty() == result).then_some(Atomic { address, element, order, action })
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

/// The letter for what the first parameter points to, past its qualifiers: `i` in `PU3AS1VU7_Atomici`.
fn pointee_code(parameters: &str) -> Option<char> {
    let mut rest = parameters.strip_prefix('P')?;
    loop {
        rest = rest.trim_start_matches(['r', 'V', 'K']);
        match rest.strip_prefix('U') {
            Some(qualifier) => rest = source_name(qualifier)?.1,
            None => return rest.chars().next(),
        }
    }
}
