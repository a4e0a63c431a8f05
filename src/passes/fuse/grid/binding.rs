//! Matches a plan's words with the module: kernels for its stages, types for its names, constants for its literals.

use indexmap::{IndexMap, IndexSet};

use super::arguments::{Actual, Name, Names};
use super::constants;
use super::lookup::Kernels;
use super::slot::Slot;
use crate::analysis::footprint::Object;
use crate::analysis::footprint::algebra::Groups;
use crate::kernel::grid::{ArgumentKind, GridKernel, Space, volume};
use crate::kernel::grid_plan::{Plan, StageCall, Stub};
use crate::kernel::launch_condition::Expression;
use crate::llvm::{Error, Module, Result};
use crate::target::limits::Resource;
use crate::target::{self, Target};

/// For each argument or variable that holds handles, the buffers and variables that the plan says they view.
pub type Views = IndexMap<Object, IndexSet<Object>>;

/// In `view tex = none`. It is no reserved word: a buffer of that name takes precedence.
pub const NONE: &str = "none";

/// A plan, with each of its words looked up in the module.
pub struct Binding<'a> {
    pub plan: &'a Plan,
    /// The kernel that `KERF_FUSED` defined for the plan.
    pub stub: Option<&'a Stub>,
    pub module: Module,
    pub target: &'static Target,
    /// In order of first use, temporaries included.
    pub names: IndexMap<String, Name>,
    pub stages: Vec<BoundStage>,
    pub required_group_size: Option<[u32; 3]>,
    pub views: Views,
    pub warnings: Vec<Error>,
}

pub struct BoundStage {
    pub kernel: GridKernel,
    pub arguments: Vec<Actual>,
}

impl<'a> Binding<'a> {
    pub fn new(kernels: &Kernels, plan: &'a Plan, stub: Option<&'a Stub>) -> Result<Binding<'a>> {
        let module = kernels.module;
        let Some(target) = target::of(module) else {
            let triple = module.triple();
            return Err(Error::new(format!("grid kernels are for spir, spirv, nvptx and amdgcn, not for '{triple}'")));
        };
        if stub.is_none() && module.symbol(&plan.name).is_some() {
            return Err(Error::new("that name is taken; choose a different one"));
        }
        let (mut names, mut warnings) = (Names { all: IndexMap::new(), target }, Vec::new());
        let mut bind =
            |call: &StageCall| bind_stage(kernels.find(&call.kernel, stub)?, call, &mut names, &mut warnings);
        let stages = plan
            .stages
            .iter()
            .map(|call| bind(call).map_err(|error: Error| error.located(Some(call.location.clone()))));
        let stages = stages.collect::<Result<_>>()?;
        let (names, required_group_size, views) = (names.all, None, Views::new());
        let mut binding = Binding { plan, stub, module, target, names, stages, required_group_size, views, warnings };
        for formula in binding.actuals().filter_map(Actual::formula) {
            binding.integers_in(formula)?;
        }
        for temp in &plan.temps {
            binding.mark_temp(temp)?;
        }
        binding.type_free_names();
        binding.required_group_size = binding.agree_on_group_size()?;
        for (handle, buffers) in &plan.views {
            binding.add_view(handle, buffers)?;
        }
        Ok(binding)
    }

    pub fn is_temp(&self, object: Object) -> bool {
        matches!(object, Object::Argument(index) if self.names[index].is_temp)
    }

    /// The fused kernel's parameters, each with its index among the names.
    pub fn parameters(&self) -> impl Iterator<Item = (usize, &Name)> {
        self.names.values().enumerate().filter(|(_, name)| !name.is_temp)
    }

    /// Of all stages, with braces taken off.
    pub fn actuals(&self) -> impl Iterator<Item = &Actual> {
        self.stages.iter().flat_map(|stage| &stage.arguments).flat_map(Actual::leaves)
    }

    /// The numbers of a formula's names.
    pub fn integers_in(&self, formula: &Expression) -> Result<Vec<usize>> {
        let number = |text: &str| match self.names.get_full(text) {
            Some((index, _, name)) if name.slot.count_bits().is_some() => Ok(index),
            Some((.., name)) => {
                Err(Error::new(format!("a formula takes integers of 32 or 64 bits, but '{text}' is {}", name.slot)))
            }
            None => Err(Error::new(format!("no stage takes '{text}'; write its value, or pass it to a stage"))),
        };
        formula.factors().into_iter().filter_map(Expression::as_argument).map(number).collect()
    }

    /// `__launch_bounds__` counts, since the fused kernel takes over the tightest.
    pub fn groups(&self) -> Groups {
        let kernels = self.stages.iter().map(|stage| &stage.kernel).chain(self.stub.map(|stub| &stub.kernel));
        let limits = kernels.filter_map(|kernel| kernel.max_group_size).filter(|&most| most > 0);
        let at_most = limits.chain(self.target.profile.limits().get(Resource::GroupSize)).min();
        Groups { required: self.required_group_size, at_most }
    }

    /// For messages. A kernel that the plan uses twice gets its position too.
    pub fn stage_name(&self, index: usize) -> String {
        let name = &self.plan.stages[index].kernel;
        match self.plan.stages.iter().filter(|stage| stage.kernel == *name).count() {
            1 => format!("'{name}'"),
            _ => format!("'{name}' (stage {})", index + 1),
        }
    }

    /// A name that is only part of formulas has 64 bits, unless the prototype of `KERF_FUSED` says otherwise.
    fn type_free_names(&mut self) {
        let declared = self.stub.into_iter().flat_map(|stub| stub.kernel.arguments()).map(Slot::of);
        for (name, slot) in self.names.values_mut().filter(|name| !name.is_temp).zip(declared) {
            if name.is_free && slot.count_bits().is_some() {
                (name.slot, name.is_free) = (slot, false);
            }
        }
    }

    fn mark_temp(&mut self, temp: &str) -> Result<()> {
        let Some(name) = self.names.get_mut(temp) else {
            return Err(Error::new(format!("no stage takes the temporary '{temp}'")));
        };
        if !matches!(name.slot.kind, ArgumentKind::Buffer(Space::Global | Space::Generic)) {
            let problem = format!("a temporary is a global buffer, but '{temp}' is {}", name.slot);
            return Err(Error::new(problem));
        }
        name.is_temp = true;
        Ok(())
    }

    fn add_view(&mut self, handle: &str, buffers: &IndexSet<String>) -> Result<()> {
        let Some(holder) = self.object_named(handle) else {
            return Err(Error::new(format!("'view' names '{handle}', which is no stage's argument and no variable")));
        };
        let is_memory = |object: &Object| match *object {
            Object::Argument(index) => matches!(self.names[index].slot.kind, ArgumentKind::Buffer(_)),
            Object::Variable(_) | Object::DynamicLocal => true,
        };
        let mut viewed = Vec::new();
        for buffer in buffers {
            if let Some(object) = self.object_named(buffer).filter(is_memory) {
                viewed.push(object);
            } else if buffer != NONE {
                let problem = format!("'{handle}' views '{buffer}', which is no buffer of the plan and no variable");
                let way_out = format!("if it views none of them, write 'view {handle} = {NONE}'");
                return Err(Error::new(format!("{problem}; {way_out}")));
            }
        }
        self.views.entry(holder).or_default().extend(viewed);
        Ok(())
    }

    fn object_named(&self, text: &str) -> Option<Object> {
        let variable = || self.module.globals().find(|each| each.name() == text || each.source_name() == text);
        self.names.get_index_of(text).map(Object::Argument).or_else(|| variable().map(Object::Variable))
    }

    fn agree_on_group_size(&self) -> Result<Option<[u32; 3]>> {
        let kernels = || self.stages.iter().map(|stage| &stage.kernel).enumerate();
        let Some((first, size)) = kernels().find_map(|(index, kernel)| Some((index, kernel.required_group_size?)))
        else {
            return Ok(None);
        };
        let spell = |[x, y, z]: [u32; 3]| format!("{x}x{y}x{z}");
        for (index, kernel) in kernels() {
            let wish = match (kernel.required_group_size, kernel.max_group_size) {
                (Some(other), _) if other != size => format!("requires {}", spell(other)),
                (_, Some(most)) if most < volume(size) => format!("allows at most {most} work-items"),
                _ => continue,
            };
            let (first, other, size) = (self.stage_name(first), self.stage_name(index), spell(size));
            let message =
                format!("{first} requires work-groups of {size}, but {other} {wish}; one launch has one size");
            return Err(Error::new(message).at(kernel.function.value()));
        }
        Ok(Some(size))
    }
}

fn bind_stage(
    kernel: GridKernel,
    call: &StageCall,
    names: &mut Names,
    warnings: &mut Vec<Error>,
) -> Result<BoundStage> {
    let (formals, name) = (kernel.arguments(), &call.kernel);
    if formals.len() != call.arguments.len() {
        let (wanted, given) = (formals.len(), call.arguments.len());
        return Err(Error::new(format!("'{name}' takes {wanted} arguments, but the plan gives it {given}")));
    }
    let mut arguments = Vec::new();
    for (slot, operand) in formals.into_iter().map(Slot::of).zip(&call.arguments) {
        let place = format!("argument {} of '{name}' is {slot}", arguments.len() + 1);
        if let Some(doubt) = constants::doubt(&slot, operand) {
            warnings.push(Error::new(format!("{place}: {doubt}")).located(Some(call.location.clone())));
        }
        arguments.push(names.bind(&slot, operand).map_err(|problem| Error::new(format!("{place}, but {problem}")))?);
    }
    Ok(BoundStage { kernel, arguments })
}
