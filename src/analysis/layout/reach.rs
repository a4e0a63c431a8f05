//! What a kernel reaches: through calls, constant expressions, aliases and the initialisers of variables.

use std::collections::HashMap;

use super::closure::{Closure, Expansion, Graph};
use super::library;
use crate::analysis::origin::{Access, AccessKind, Extent, Role};
use crate::analysis::reachability::symbolic_operands;
use crate::kernel::grid::{GridKernels, Space};
use crate::llvm::graph::reach;
use crate::llvm::{
    Attr, AttrIndex, Attribute, Attributed, Call, DataLayout, Function, Global, Inst, Module, TypeKind, Value,
};

#[derive(Default)]
pub struct Reach {
    /// In module order.
    pub variables: Vec<Global>,
    /// Where it stores single bytes.
    pub byte_stores: Vec<Space>,
    /// It calls through a pointer, so all else is an upper bound: every function whose address is taken counts.
    pub calls_indirectly: bool,
    /// The functions that it calls and another module defines, or may. What they use is not counted.
    pub external: Vec<Function>,
}

pub struct Reaches {
    closure: Closure<Program>,
    positions: HashMap<Global, usize>,
}

impl Reaches {
    pub fn new(module: Module) -> Reaches {
        let positions = module.globals().zip(0..).collect();
        Reaches { closure: Closure::new(Program { module }), positions }
    }

    /// What these functions reach together.
    pub fn of(&mut self, roots: impl IntoIterator<Item = Function>) -> Reach {
        let mut reach = Reach::default();
        for fact in self.closure.facts(roots.into_iter().map(Node::Body)) {
            match fact {
                Fact::Variable(variable) => reach.variables.push(variable),
                Fact::ByteStore(space) => reach.byte_stores.push(space),
                Fact::IndirectCall => reach.calls_indirectly = true,
                Fact::External(function) => reach.external.push(function),
            }
        }
        reach.variables.sort_by_key(|variable| self.positions[variable]);
        reach.byte_stores.sort();
        reach.external.sort_by_cached_key(|function| function.name());
        reach
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Node {
    Body(Function),
    Constant(Value),
    /// Whatever a call through a pointer may run.
    AnyCallee,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Fact {
    Variable(Global),
    ByteStore(Space),
    IndirectCall,
    External(Function),
}

struct Program {
    module: Module,
}

impl Graph for Program {
    type Node = Node;
    type Fact = Fact;

    fn expand(&mut self, node: Node) -> Expansion<Self> {
        let mut found = Expansion { facts: Vec::new(), successors: Vec::new() };
        match node {
            Node::Body(function) => {
                for inst in function.instructions() {
                    self.visit(inst, &mut found);
                }
            }
            Node::Constant(constant) => {
                found.facts.extend(constant.as_global().map(Fact::Variable));
                found.successors.extend(constant_operands(constant));
            }
            Node::AnyCallee => {
                found.facts.push(Fact::IndirectCall);
                let kernels = GridKernels::of(self.module);
                for callee in self.module.functions().filter(|&function| may_be_called_indirectly(function, &kernels)) {
                    found.successors.push(Node::Body(callee));
                    if library::is_foreign(callee) {
                        found.facts.push(Fact::External(callee));
                    }
                }
            }
        }
        found
    }
}

impl Program {
    fn visit(&self, inst: Inst, found: &mut Expansion<Self>) {
        found.successors.extend(constant_operands(inst.value()));
        let call = inst.as_call().filter(|call| !call.is_inline_assembly());
        let by_library = call.and_then(library::byte_store_address);
        if let Some(address) = byte_store_address(inst, self.module.data_layout()).or(by_library) {
            found.facts.extend(spaces_of(self.module, address).into_iter().map(Fact::ByteStore));
        }
        let Some(call) = call else { return };
        let Some(callee) = callee_of(call) else { return found.successors.push(Node::AnyCallee) };
        found.successors.push(Node::Body(callee));
        if library::is_foreign(callee) {
            found.facts.push(Fact::External(callee));
        }
    }
}

/// The operands that may hold a variable's address. To mention a function is not to run it.
fn constant_operands(user: Value) -> impl Iterator<Item = Node> {
    symbolic_operands(user).filter(|operand| operand.as_function().is_none()).map(Node::Constant)
}

/// The function that a call runs, through casts and through aliases that the linker cannot redirect.
pub fn callee_of(call: Call) -> Option<Function> {
    let resolve = |target: &Value| target.aliasee().filter(|_| target.as_symbol().is_some_and(|it| it.is_final()));
    let start = call.called_value().strip_casts();
    std::iter::successors(Some(start), |target| resolve(target).map(Value::strip_casts)).last()?.as_function()
}

pub fn may_be_called_indirectly(function: Function, kernels: &GridKernels) -> bool {
    !function.is_intrinsic() && AddressTakers::of(function.value()).by_program && !kernels.contains(function)
}

/// Whether something outside the module may know a variable by its name.
pub fn is_named(variable: Global) -> bool {
    !variable.is_local() || AddressTakers::of(variable.value()).by_used_list
}

/// Who takes a symbol's address. Annotations and direct calls do not.
#[derive(Default)]
pub struct AddressTakers {
    /// An instruction, an alias or an ordinary variable.
    pub by_program: bool,
    /// `llvm.used` or `llvm.compiler.used`: something out of the compiler's sight knows its name.
    pub by_used_list: bool,
}

impl AddressTakers {
    pub fn of(symbol: Value) -> AddressTakers {
        let mut takers = AddressTakers::default();
        for edge in reach([symbol], Value::constant_users).into_iter().flat_map(Value::uses) {
            match edge.user.as_symbol().map(|holder| holder.name()).as_deref() {
                Some("llvm.used" | "llvm.compiler.used") => takers.by_used_list = true,
                Some(name) => takers.by_program |= !name.starts_with("llvm."),
                None => takers.by_program |= !edge.user.is_constant() && !edge.is_callee(),
            }
        }
        takers
    }
}

/// Where `inst` writes, if that takes stores of single bytes: the size or the address may be odd.
fn byte_store_address(inst: Inst, layout: DataLayout) -> Option<Value> {
    let is_bytewise = |access: Access| {
        let size = match access.extent {
            Extent::Typed(ty) => (ty.kind() != TypeKind::Other).then(|| layout.store_size(ty)),
            Extent::Bytes(length) => length.as_u64(),
        };
        let align = match inst.as_call() {
            Some(call) => call.attribute(AttrIndex::Param(access.operand), Attr::Align).and_then(Attribute::int_value),
            None => Some(inst.align()),
        };
        size != Some(0) && (size.is_none_or(|size| size % 2 == 1) || align.unwrap_or(1) == 1)
    };
    Role::of_operands(inst).find_map(|(_, role)| match role {
        Role::Access(access) if access.kind != AccessKind::Read && is_bytewise(access) => Some(access.address),
        _ => None,
    })
}

/// A generic pointer is traced to the objects behind it, where it has any.
fn spaces_of(module: Module, address: Value) -> Vec<Space> {
    let space = |pointer: Value| Space::of(module, pointer.ty().scalar().address_space().unwrap_or_default());
    let of_object = |object: Value| match object.as_inst().and_then(Inst::allocated_type) {
        Some(_) => Space::Private,
        None => space(object),
    };
    match space(address) {
        Space::Generic => address.underlying_objects().into_iter().map(of_object).collect(),
        known => vec![known],
    }
}
