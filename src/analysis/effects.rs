//! Which memory a function reads and writes, apart from its own stack.

use indexmap::IndexMap;

use super::origin::{AccessKind, Escape, Origins, Root};
use super::reachability::with_callees;
use crate::builtins::{Builtin, BuiltinKind};
use crate::kernel::element::script::runtime;
use crate::llvm::{Attr, Attributed, Call, CallEffects, Function, Global, Inst, Location, ModRef, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Storage {
    /// What this parameter points to.
    Param(usize),
    /// A variable that is not `constant`.
    Global(Global),
    /// `errno`, and other state that only a library sees.
    Hidden,
    /// Anything: the pointer was loaded from memory, or the callee is not in the module.
    Unknown,
}

/// The first instruction that has some effect. It holds no handle, so it outlives a scratch function.
#[derive(Clone, Debug)]
pub struct Witness {
    pub location: Option<Location>,
    /// The callee, if the instruction is a call.
    pub callee: Option<String>,
}

#[derive(Clone, Default)]
pub struct Effects {
    pub reads: IndexMap<Storage, Witness>,
    pub writes: IndexMap<Storage, Witness>,
    /// Something whose place in the order of execution shows: a volatile or atomic access, or a call that may throw or
    /// report a failure.
    pub ordered: Option<Witness>,
}

const READ: ModRef = ModRef { reads: true, writes: false };
const WRITE: ModRef = ModRef { reads: false, writes: true };
const BOTH: ModRef = ModRef { reads: true, writes: true };

pub fn is_hint(call: Call) -> bool {
    Builtin::kind_of(call) == Some(BuiltinKind::Hint)
}

fn effects_of(call: Call) -> CallEffects {
    let declared = call.effects();
    // A declaration that rules out writes may well rule out more than the table does.
    if declared.elsewhere.writes { runtime::effects_of(call).unwrap_or(declared) } else { declared }
}

/// A failed assertion or a sanitizer's report. No other code gets to see what it writes.
fn is_report(call: Call) -> bool {
    let ends_program =
        !call.may_throw() && (call.has(Attr::NoReturn) || call.callee().is_some_and(|it| it.has(Attr::NoReturn)));
    // UBSan takes `noreturn` away, to check it.
    ends_program || Builtin::kind_of(call) == Some(BuiltinKind::Report)
}

impl Effects {
    /// Precise only after inlining and SROA: inside a callee, or through the stack, a pointer's origin is unknown.
    pub fn of(root: Function) -> Effects {
        let mut effects = Effects::default();
        for function in with_callees([root]).into_iter().filter(|function| function.is_final()) {
            effects.add_function(function, root);
        }
        effects
    }

    fn add_function(&mut self, function: Function, root: Function) {
        let origins = Origins::of(function);
        let touch = |effects: &mut Effects, pointer: Value, how: ModRef, inst: Inst| {
            for place in origins.roots([pointer]).into_iter().filter_map(|origin| Storage::of(origin, root)) {
                effects.add(place, how, inst);
            }
        };
        for access in origins.accesses() {
            let how = match access.kind {
                _ if access.inst.is_volatile() => BOTH,
                AccessKind::Read => READ,
                AccessKind::Write => WRITE,
                AccessKind::Update => BOTH,
            };
            touch(self, access.address, how, access.inst);
        }
        let is_opaque = |call: Call| !is_hint(call) && !call.callee().is_some_and(|callee| callee.is_final());
        for &(edge, escape) in origins.escapes() {
            if let Escape::Passed(call) = escape
                && is_opaque(call)
            {
                touch(self, edge.value(), effects_of(call).arguments, call.inst());
            }
        }
        for inst in function.instructions() {
            let opaque_call = inst.as_call().filter(|&call| is_opaque(call));
            if inst.is_volatile()
                || inst.is_atomic()
                || opaque_call.is_some_and(|call| call.may_throw() || is_report(call))
            {
                self.ordered.get_or_insert_with(|| Witness::of(inst));
            }
            if let Some(call) = opaque_call {
                let effects = effects_of(call);
                self.add(Storage::Unknown, effects.elsewhere, inst);
                self.add(Storage::Hidden, effects.hidden, inst);
                if call.args().iter().any(|arg| arg.ty().is_vector() && arg.ty().scalar().is_pointer()) {
                    self.add(Storage::Unknown, effects.arguments, inst);
                }
            }
        }
    }

    fn add(&mut self, place: Storage, how: ModRef, inst: Inst) {
        if inst.as_call().is_some_and(is_report) {
            return;
        }
        for (applies, places) in [(how.reads, &mut self.reads), (how.writes, &mut self.writes)] {
            if applies {
                places.entry(place).or_insert_with(|| Witness::of(inst));
            }
        }
    }

    /// The first write to anything but the first `count` parameters.
    pub fn write_beyond_params(&self, count: usize) -> Option<(Storage, &Witness)> {
        let mut writes = self.writes.iter().map(|(&place, witness)| (place, witness));
        writes.find(|(place, _)| !matches!(place, Storage::Param(index) if *index < count))
    }
}

impl Storage {
    /// `None` for memory that nothing else can change or see.
    fn of(origin: Root, root: Function) -> Option<Storage> {
        match origin {
            Root::Alloca(_) => None,
            Root::Global(global) if global.is_read_only() => None,
            Root::Global(global) => Some(Storage::Global(global)),
            Root::Argument(param) if param.function() == root => Some(Storage::Param(param.index())),
            Root::Opaque(value) if let Some(call) = value.as_call() => Some(Storage::returned_by(call)),
            Root::Argument(_) | Root::Null(_) | Root::Opaque(_) => Some(Storage::Unknown),
        }
    }

    fn returned_by(call: Call) -> Storage {
        if call.is_intrinsic("llvm.threadlocal.address") {
            return call.arg(0).as_global().map_or(Storage::Unknown, Storage::Global);
        }
        if Builtin::kind_of(call) == Some(BuiltinKind::Errno) { Storage::Hidden } else { Storage::Unknown }
    }

    /// As the object of "reads" or "writes".
    pub fn describe(self, witness: &Witness) -> String {
        match (self, &witness.callee) {
            (Storage::Global(global), _) => format!("the global '{}'", global.name()),
            (Storage::Param(_), _) => "its context".to_owned(),
            (Storage::Hidden, Some(callee)) => format!("errno or other library state in a call to '{callee}'"),
            (Storage::Hidden, None) => "errno".to_owned(),
            (Storage::Unknown, Some(callee)) => format!("unknown memory in a call to '{callee}'"),
            (Storage::Unknown, None) => "memory through a pointer of unknown origin".to_owned(),
        }
    }
}

impl Witness {
    pub fn of(inst: Inst) -> Witness {
        let callee = inst.as_call().and_then(|call| call.called_value().as_function()).map(|callee| callee.name());
        Witness { location: inst.location(), callee }
    }
}
