//! Decides which of clspv's variables, push constants and spec constants a module gets. That depends on its kernels.

mod spec_constants;

use crate::analysis::reachability::with_callees;
use crate::kernel::grid::GridKernel;
use crate::llvm::{Builder, Function, Inst, Module, Result, Value};
use crate::target::clspv::{VARIABLES, Variable, push_constants};
use crate::target::opaque;
use crate::target::primitives::{Features, LaunchVariable, Primitives};
use crate::target::queries::Query;

pub struct Clspv(pub Features);

impl Clspv {
    fn is_pushed(&self, query: Query) -> bool {
        let Features { global_offset, offset_in_push_constants, non_uniform, .. } = self.0;
        match query {
            Query::GlobalOffset => offset_in_push_constants || (global_offset && non_uniform),
            _ => non_uniform && push_constants::MEMBERS.contains(&query),
        }
    }

    fn pushed(&self, needed: &[Query]) -> Vec<Query> {
        push_constants::MEMBERS.into_iter().filter(|query| needed.contains(query) && self.is_pushed(*query)).collect()
    }

    /// The work-group size is how the host sets a size that is not fixed, so it exists even if nothing reads it.
    fn variables(&self, module: Module, needed: &[Query]) -> Vec<LaunchVariable> {
        let is_wanted = |query| match query {
            Query::LocalSize if self.host_chooses_size(module) || sub_group_size(module).is_some() => true,
            _ => needed.contains(&query) && !self.is_pushed(query),
        };
        let wanted = VARIABLES.iter().filter(|variable| is_wanted(variable.query));
        wanted.map(|variable| variable.describe(module.context())).collect()
    }

    fn host_chooses_size(&self, module: Module) -> bool {
        GridKernel::all(module).any(|kernel| self.0.non_uniform || kernel.required_group_size.is_none())
    }

    /// Spec constants cost every kernel its own fixed size, so they are used only if some kernel needs them.
    fn size_is_specialized(&self, module: Module) -> bool {
        let kernels: Vec<_> = GridKernel::all(module).collect();
        if kernels.is_empty() || self.host_chooses_size(module) {
            return true;
        }
        let Some(size) = Variable::of(Query::LocalSize).and_then(|size| module.global(size.name)) else { return false };
        let reached = with_callees(kernels.iter().map(|kernel| kernel.function));
        let sub_group_size = sub_group_size(module);
        let reads_size = |inst: Inst| match inst.as_call() {
            Some(call) => sub_group_size.is_some() && call.callee() == sub_group_size,
            None => inst.access().is_some_and(|(address, _)| address == size.value()),
        };
        let mut instructions = reached.into_iter().flat_map(|function| function.instructions());
        kernels.iter().any(|kernel| kernel.required_group_size != kernels[0].required_group_size)
            && instructions.any(reads_size)
    }
}

/// clspv computes `get_sub_group_size` from the work-group size, whose variable must then exist.
fn sub_group_size(module: Module) -> Option<Function> {
    module.function(&Query::SubGroupSize.builtin()?.symbol()).filter(|function| !function.is_defined())
}

/// clspv does not know the intrinsic that fusion puts between stages. Returns whether there was one.
fn remove_opaque_copies(module: Module) -> bool {
    let calls = module.functions().flat_map(|function| function.calls());
    let copies: Vec<_> = calls.filter(|call| opaque::original_of(call.value()).is_some()).collect();
    for copy in &copies {
        let fence = copy.callee().expect("an intrinsic");
        copy.replace_with(copy.arg(0));
        if !fence.is_used() {
            fence.erase();
        }
    }
    !copies.is_empty()
}

impl Primitives for Clspv {
    fn supplies(&self, query: Query) -> bool {
        match query {
            Query::GlobalOffset => self.0.global_offset,
            Query::WorkDim => self.0.work_dim,
            _ => self.is_pushed(query) || Variable::of(query).is_some(),
        }
    }

    /// clspv has no variables for these: its SPIR-V writer looks for the calls.
    fn keeps_calls(&self, query: Query) -> bool {
        matches!(query, Query::SubGroupSize | Query::NumSubGroups | Query::SubGroupId | Query::SubGroupLocalId)
    }

    fn check(&self, module: Module, needed: &[Query]) -> Result<()> {
        for variable in self.variables(module, needed) {
            variable.check(module)?;
        }
        push_constants::check(module, &self.pushed(needed))?;
        spec_constants::check(module)
    }

    fn declare(&self, module: Module, needed: &[Query]) -> bool {
        let mut changed = push_constants::declare(module, &self.pushed(needed));
        for variable in self.variables(module, needed) {
            changed |= variable.declare(module, variable.ty.zero());
        }
        changed
    }

    /// Loads the whole vector: a `getelementptr` into it does not survive LLVM's folding in a form that clspv can read.
    fn read(&self, builder: &Builder, query: Query, dimension: usize) -> Value {
        let (address, ty) = match Variable::of(query).filter(|_| !self.is_pushed(query)) {
            Some(variable) => {
                let global = builder.module().global(variable.name).expect("a declared variable");
                (global.value(), global.value_type())
            }
            None => push_constants::member(builder, query),
        };
        let value = builder.load(ty, address, 4);
        if ty.is_vector() { builder.extract_element(value, builder.i32(dimension as u32)) } else { value }
    }

    fn finish(&self, module: Module) -> bool {
        let exists = |query| Variable::of(query).is_some_and(|variable| module.global(variable.name).is_some());
        let is_specialized = |query| exists(query) && (query != Query::LocalSize || self.size_is_specialized(module));
        let removed_copies = remove_opaque_copies(module);
        spec_constants::list(module, is_specialized) || removed_copies
    }
}
