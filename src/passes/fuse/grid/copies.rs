//! Private copies of a plan's stages, with their arguments bound and their calls inlined.

use std::collections::{BTreeSet, HashMap};

use indexmap::{IndexMap, IndexSet};

use super::arguments::Actual;
use super::binding::Binding;
use super::evaluate::{Corner, Launch};
use super::normal_form::{flatten, simplify};
use super::{handles, hints, rounding};
use crate::analysis::footprint::{Effects, Object};
use crate::analysis::inlined_size;
use crate::llvm::graph::reach;
use crate::llvm::{
    Attr, AttrIndex, Attributed, Builder, Error, Function, Linkage, Opcode, Optimizer, Param, Result, Type, TypeKind,
    Value,
};

pub struct Copies<'a> {
    pub binding: &'a Binding<'a>,
    /// Their parameters are numbered as the plan's names, so footprints are comparable.
    pub stages: Vec<(Function, Effects)>,
    /// For each holder of textures, surfaces or images, the stages that read through it.
    pub handle_readers: IndexMap<Option<Object>, BTreeSet<usize>>,
}

impl<'a> Copies<'a> {
    /// The copies' blocks will be moved into `kernel`.
    pub fn prepare(binding: &'a Binding, kernel: Function, optimizer: &Optimizer) -> Result<Self> {
        let (mut stages, mut handle_readers) = (Vec::new(), IndexMap::<_, BTreeSet<_>>::new());
        let sharing = hints::Uses::of(binding);
        for (index, stage) in binding.stages.iter().enumerate() {
            let explain = |error: Error| error.context(format!("in {}", binding.stage_name(index)));
            inlined_size::check(stage.kernel.function).map_err(explain)?;
            let standalone = rounding::standalone_copy(binding, index, optimizer);
            let standalone = lend_structs(standalone, stage.kernel.function, optimizer);
            let (copy, names) = bound_copy(binding, index, standalone.unwrap_or(stage.kernel.function), kernel)?;
            simplify(copy, optimizer);
            if let Some(inlined) = standalone.filter(|function| !function.is_used()) {
                inlined.erase();
            }
            sharing.drop_hints(copy, &names);
            let mut effects = Effects::of(copy, names).map_err(explain)?;
            for holder in handles::add_reads(&binding.views, copy, &mut effects) {
                handle_readers.entry(holder).or_default().insert(index);
            }
            stages.push((copy, effects));
        }
        Ok(Copies { binding, stages, handle_readers })
    }

    pub fn effects(&self) -> impl Iterator<Item = &Effects> {
        self.stages.iter().map(|(_, effects)| effects)
    }
}

/// Inlining gives a stage a struct of its own, which for a table means a copy in each work-item. So a stage that only
/// reads one is changed to take a plain pointer. `standalone` is a flat copy of `kernel`, if there is one already.
fn lend_structs(standalone: Option<Function>, kernel: Function, optimizer: &Optimizer) -> Option<Function> {
    if !kernel.params().any(|param| param.has(Attr::ByVal)) {
        return standalone;
    }
    let body = standalone.unwrap_or_else(|| kernel.clone_as(""));
    body.remove_attribute(AttrIndex::Function, Attr::OptNone);
    flatten(body, optimizer);
    for param in body.params().filter(|&param| param.has(Attr::ByVal) && is_only_read(param)) {
        body.remove_attribute(AttrIndex::Param(param.index()), Attr::ByVal);
    }
    Some(body)
}

fn is_only_read(param: Param) -> bool {
    let derives = |user: &Value| matches!(user.opcode(), Some(Opcode::GetElementPtr | Opcode::AddrSpaceCast));
    let addresses = reach([param.value()], |address| address.users().filter(derives));
    let copies_from =
        |user: Value| user.as_mem_intrinsic().is_some_and(|copy| !addresses.contains(&copy.destination()));
    addresses
        .iter()
        .flat_map(|address| address.users())
        .all(|user| derives(&user) || user.is(Opcode::Load) || copies_from(user))
}

/// A function that calls a stage's `body` with the plan's arguments, and the name that each of its parameters stands for.
fn bound_copy(binding: &Binding, position: usize, body: Function, kernel: Function) -> Result<(Function, Vec<usize>)> {
    let (stage, context, mut names) = (&binding.stages[position], kernel.context(), IndexSet::new());
    for actual in stage.arguments.iter().flat_map(Actual::leaves) {
        names.extend(actual.name());
        names.extend(actual.formula().map_or(Ok(Vec::new()), |formula| binding.integers_in(formula))?);
    }
    let types: Vec<_> = names.iter().map(|&index| binding.names[index].slot.ty).collect();
    let copy = binding.module.add_function("", context.void().function(&types), Linkage::Internal);
    copy.compile_like(stage.kernel.function);
    copy.add_flag(Attr::Convergent);
    copy.borrow_scope_of(kernel);
    for (param, _) in copy.params().zip(&names).filter(|&(_, &index)| binding.names[index].is_temp) {
        // For kernels that test whether an optional buffer was given.
        param.add_flag(Attr::NonNull);
        param.add_flag(Attr::NoUndef);
    }
    let builder = Builder::define(copy);
    let texts = names.iter().map(|&index| binding.names[index].text.as_str());
    let arguments: HashMap<_, _> = texts.zip(copy.param_values()).collect();
    let mut caller = Caller {
        binding,
        position,
        launch: Launch { builder: &builder, target: binding.target, arguments, coarsening: 1 },
        leaves: 0,
    };
    let passed: Vec<_> =
        stage.arguments.iter().zip(body.param_types()).map(|(actual, ty)| caller.pass(actual, ty)).collect();
    builder.call(body, &passed);
    builder.ret_void();
    Ok((copy, Vec::from_iter(names)))
}

/// Computes a stage's arguments from the plan's names.
struct Caller<'a> {
    binding: &'a Binding<'a>,
    position: usize,
    launch: Launch<'a>,
    /// How many have been computed.
    leaves: usize,
}

impl Caller<'_> {
    fn pass(&mut self, actual: &Actual, ty: Type) -> Value {
        let (builder, context) = (self.launch.builder, ty.context());
        let named = |index: usize| self.launch.arguments[self.binding.names[index].text.as_str()];
        let value = match *actual {
            Actual::Members(whole, ref members) => return self.pass_members(whole, members, ty),
            Actual::Name(index) => named(index),
            Actual::Constant(constant) => constant,
            Actual::Formula(ref formula, ..) => self.launch.value(formula, Corner::First, ty),
            Actual::Part(buffer, ref bytes) => {
                let bytes = self.launch.value(bytes, Corner::First, context.i64());
                builder.gep_inbounds(context.i8(), named(buffer), &[bytes])
            }
        };
        self.leaves += 1;
        rounding::hide_argument(builder, self.binding, self.position, self.leaves - 1, convert(builder, value, ty))
    }

    /// `ty` is the type of the `whole`, or a pointer to it.
    fn pass_members(&mut self, whole: Type, members: &[Actual], ty: Type) -> Value {
        let builder = self.launch.builder;
        let (layout, i32) = (builder.module().data_layout(), ty.context().i32());
        let slot = builder.alloca(whole, 16.max(layout.align(whole)));
        for (index, member) in members.iter().enumerate() {
            let address = builder.gep_inbounds(whole, slot, &[i32.zero(), i32.const_int(index as u64)]);
            let member_type =
                if let TypeKind::Array { element, .. } = whole.kind() { element } else { whole.field(index) };
            builder.store(self.pass(member, member_type), address, 1);
        }
        if ty == whole { builder.load(whole, slot, 1) } else { convert(builder, slot, ty) }
    }
}

/// To a narrower integer, or to another address space.
fn convert(builder: &Builder, value: Value, ty: Type) -> Value {
    match value.ty() {
        same if same == ty => value,
        other if other.is_pointer() => builder.cast(Opcode::AddrSpaceCast, value, ty),
        _ => builder.cast(Opcode::Trunc, value, ty),
    }
}
