//! What is done through each pointer of a module, in callees too.
//!
//! Usage flows backwards: from an address to its sources, from a parameter to the arguments passed for it, and from a
//! call's result to what the callee returns. Unoptimised code keeps each pointer in a stack variable, so it also flows
//! from a load of such a variable to everything stored there.

use std::collections::HashMap;
use std::ops::BitOr;

use super::step::Step;
use super::uses::{Access, AccessKind, Escape, Role};
use crate::llvm::{Attr, AttrIndex, Attributed, Call, Function, Inst, Module, Opcode, Value};

/// What may happen to the memory behind a pointer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
pub struct Usage {
    pub read: bool,
    pub written: bool,
    pub atomic: bool,
    /// The pointer gets out of sight. `read` and `written` are then set too.
    pub escapes: bool,
}

impl Usage {
    pub const UNKNOWN: Usage = Usage { read: true, written: true, atomic: false, escapes: true };

    pub fn of_access(access: Access) -> Usage {
        let (read, written) = (access.kind != AccessKind::Write, access.kind != AccessKind::Read);
        Usage { read, written, atomic: access.inst.is_atomic(), escapes: false }
    }

    /// What the attributes of a call promise about one argument.
    fn declared(call: Call, index: usize) -> Usage {
        if call.may_capture(index) {
            return Usage::UNKNOWN;
        }
        let place = AttrIndex::Param(index);
        let has = |name| call.attribute(place, name).or_else(|| call.callee()?.attribute(place, name)).is_some();
        let allowed = call.effects().arguments;
        Usage {
            read: has(Attr::ByVal) || allowed.reads && !has(Attr::ReadNone) && !has(Attr::WriteOnly),
            written: allowed.writes && !has(Attr::ReadNone) && !has(Attr::ReadOnly) && !has(Attr::ByVal),
            ..Usage::default()
        }
    }
}

impl BitOr for Usage {
    type Output = Usage;

    fn bitor(self, other: Usage) -> Usage {
        Usage {
            read: self.read || other.read,
            written: self.written || other.written,
            atomic: self.atomic || other.atomic,
            escapes: self.escapes || other.escapes,
        }
    }
}

/// Something that holds a pointer: a node of the [`UsageGraph`].
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Holder {
    Pointer(Value),
    /// Whatever is stored in this stack variable.
    Variable(Value),
    Result(Function),
}

pub struct Usages(HashMap<Holder, Usage>);

impl Usages {
    /// `library` may say what a call of a declared function does through one argument; else its attributes do.
    pub fn of(module: Module, library: impl Fn(Call, usize) -> Option<Usage>) -> Usages {
        let mut graph = UsageGraph::default();
        for function in module.functions() {
            let variables = pointer_variables(function);
            for inst in function.instructions() {
                graph.visit(inst, &variables, &library);
            }
        }
        let mut usages: HashMap<Holder, Usage> = HashMap::new();
        while let Some((holder, usage)) = graph.pending.pop() {
            let known = usages.entry(holder).or_default();
            if *known | usage != *known {
                *known = *known | usage;
                graph.pending.extend(graph.sources(holder).into_iter().map(|source| (source, usage)));
            }
        }
        Usages(usages)
    }

    /// Of a parameter or instruction; for a global variable, over all functions.
    pub fn through(&self, pointer: Value) -> Usage {
        self.0.get(&Holder::Pointer(pointer)).copied().unwrap_or_default()
    }
}

#[derive(Default)]
struct UsageGraph {
    /// From each holder to those that it may get its pointer from, and so to which its usage flows.
    edges: HashMap<Holder, Vec<Holder>>,
    /// Usages that have yet to flow.
    pending: Vec<(Holder, Usage)>,
}

impl UsageGraph {
    fn connect(&mut self, from: Holder, to: Holder) {
        self.edges.entry(from).or_default().push(to);
    }

    fn sources(&self, holder: Holder) -> Vec<Holder> {
        match holder {
            // No instruction visits a constant GEP or cast, so it has no edge.
            Holder::Pointer(pointer) if pointer.is_constant() && Step::derives(pointer) => {
                pointer.operands().take(1).map(Holder::Pointer).collect()
            }
            _ => self.edges.get(&holder).cloned().unwrap_or_default(),
        }
    }

    fn visit(&mut self, inst: Inst, variables: &Variables, library: impl Fn(Call, usize) -> Option<Usage>) {
        let result = Holder::Pointer(inst.value());
        let variable = inst.access().and_then(|(address, _)| variables.get(&address)).copied().map(Holder::Variable);
        let callee = inst.as_call().and_then(Call::callee).filter(|callee| callee.is_final());
        if let Some(source) = variable.or(callee.map(Holder::Result)) {
            self.connect(result, source);
        }
        for (edge, role) in Role::of_operands(inst) {
            let pointer = Holder::Pointer(edge.value());
            let by_value = |call: Call| call.attribute(AttrIndex::Param(edge.operand), Attr::ByVal).is_some();
            match (role, variable, callee) {
                (Role::Inspect, ..) => {}
                (Role::Derive, ..) => self.connect(result, pointer),
                (Role::Access(access), ..) => self.pending.push((pointer, Usage::of_access(access))),
                (Role::Escape(Escape::Stored), Some(variable), _) => self.connect(variable, pointer),
                (Role::Escape(Escape::Returned), ..) => self.connect(Holder::Result(inst.function()), pointer),
                (Role::Escape(Escape::Passed(call)), _, Some(callee))
                    if edge.operand < callee.param_count() && !by_value(call) =>
                {
                    self.connect(Holder::Pointer(callee.param(edge.operand).value()), pointer);
                }
                (Role::Escape(Escape::Passed(call)), ..) => {
                    let usage = library(call, edge.operand).unwrap_or_else(|| Usage::declared(call, edge.operand));
                    self.pending.push((pointer, usage));
                }
                (Role::Escape(_), ..) => self.pending.push((pointer, Usage::UNKNOWN)),
            }
        }
    }
}

/// From each name of a stack variable to its `alloca`.
type Variables = HashMap<Value, Value>;

/// The stack variables that are only ever loaded and stored as one whole pointer.
fn pointer_variables(function: Function) -> Variables {
    let mut variables = Variables::new();
    for slot in function.instructions().filter(|inst| inst.allocated_type().is_some_and(|ty| ty.is_pointer())) {
        // For AMDGPU, clang reaches each variable through a cast to the generic address space.
        let casts = slot.users().filter(|user| user.is(Opcode::AddrSpaceCast));
        let names: Vec<_> = casts.chain([slot.value()]).collect();
        let is_plain = |name: Value, user: Inst, operand| match Role::of(user, operand) {
            Role::Access(access) => {
                access.kind != AccessKind::Update && user.access().map(|(_, ty)| ty) == slot.allocated_type()
            }
            Role::Derive => name == slot.value() && user.is(Opcode::AddrSpaceCast),
            Role::Inspect => true,
            Role::Escape(_) => false,
        };
        let stays_plain = |name: &Value| {
            name.uses().all(|edge| edge.user.as_inst().is_some_and(|user| is_plain(*name, user, edge.operand)))
        };
        if names.iter().all(stays_plain) {
            variables.extend(names.into_iter().map(|name| (name, slot.value())));
        }
    }
    variables
}
