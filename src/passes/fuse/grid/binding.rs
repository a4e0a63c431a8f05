//! Matches a plan's words with the module: kernels for its stages, types for its names, constants for its literals.

use std::collections::HashMap;

use indexmap::{IndexMap, IndexSet};

use super::constants;
use crate::analysis::footprint::Object;
use crate::analysis::footprint::algebra::Groups;
use crate::kernel::fusion::Fusion;
use crate::kernel::grid::{Argument, ArgumentKind, GridKernel, Section, Space, Subject, volume};
use crate::kernel::grid_plan::{Operand, Plan, StageCall};
use crate::llvm::{Error, Module, Result, Value};
use crate::target::limits::Resource;
use crate::target::{self, Target};

/// For each argument or variable that holds handles, the buffers and variables that the plan says they view.
pub type Views = IndexMap<Object, IndexSet<Object>>;

/// In `view tex = none`. It is no reserved word: a buffer of that name takes precedence.
pub const NONE: &str = "none";

/// A module's kernels, by each name that a plan may use: the symbol, or the C++ name with or without namespaces and
/// template arguments.
pub struct Kernels {
    module: Module,
    by_name: HashMap<String, Vec<GridKernel>>,
}

fn without_spaces(name: &str) -> String {
    name.split_whitespace().collect()
}

impl Kernels {
    pub fn of(module: Module) -> Kernels {
        let mut by_name: HashMap<_, Vec<_>> = HashMap::new();
        for kernel in GridKernel::all(module) {
            let full = without_spaces(&kernel.function.source_name());
            let (path, arguments) = full.split_at(full.find('<').unwrap_or(full.len()));
            let base = path.rsplit("::").next().unwrap_or(path);
            let names = [kernel.function.name(), path.into(), base.into(), format!("{base}{arguments}"), full.clone()];
            for name in IndexSet::from(names) {
                by_name.entry(name).or_default().push(kernel.clone());
            }
        }
        Kernels { module, by_name }
    }

    fn find(&self, name: &str) -> Result<GridKernel> {
        let candidates = self.by_name.get(&without_spaces(name)).map_or(&[][..], Vec::as_slice);
        let exact = candidates.iter().find(|kernel| kernel.function.name() == name);
        let is_fused = |function| Fusion::read(Subject::Kernel(function)).is_ok_and(|fusion| fusion.is_some());
        Err(Error::new(match (exact.map_or(candidates, std::slice::from_ref), self.module.function(name)) {
            (_, Some(function)) if is_fused(function) => format!("'{name}' is itself fused; list its stages instead"),
            ([only], _) => return Ok(only.clone()),
            ([], Some(function)) if function.is_defined() => format!("'{name}' is a function, not a kernel"),
            ([], _) => format!("there is no kernel '{name}'; if it is in another file, add that with -kerf-source"),
            (several, _) => {
                let symbols: Vec<_> = several.iter().map(|kernel| kernel.function.name()).collect();
                format!("several kernels are called '{name}'; name one by its symbol: {}", symbols.join(", "))
            }
        }))
    }
}

/// A plan, with each of its words looked up in the module.
pub struct Binding<'a> {
    pub plan: &'a Plan,
    pub module: Module,
    pub target: &'static Target,
    /// In order of first use, temporaries included.
    pub names: Vec<Name>,
    /// The index of each.
    indices: HashMap<&'a str, usize>,
    pub stages: Vec<BoundStage>,
    pub required_group_size: Option<[u32; 3]>,
    pub views: Views,
    pub warnings: Vec<Error>,
}

/// A word that the plan passes as an argument: a parameter of the fused kernel, or a temporary.
pub struct Name {
    pub text: String,
    /// The first parameter that it is passed to.
    pub first: Argument,
    pub is_temp: bool,
}

pub struct BoundStage {
    pub kernel: GridKernel,
    pub arguments: Vec<Actual>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Actual {
    Name(usize),
    Constant(Value),
}

impl<'a> Binding<'a> {
    pub fn new(kernels: &Kernels, plan: &'a Plan) -> Result<Binding<'a>> {
        let module = kernels.module;
        let Some(target) = target::of(module) else {
            let triple = module.triple();
            return Err(Error::new(format!("grid kernels are for spir, spirv, nvptx and amdgcn, not for '{triple}'")));
        };
        if module.symbol(&plan.name).is_some() {
            return Err(Error::new("that name is taken; choose a different one"));
        }
        let (names, indices, stages, required_group_size, views, warnings) = Default::default();
        let mut binding =
            Binding { plan, module, target, names, indices, stages, required_group_size, views, warnings };
        for call in &plan.stages {
            binding.add_stage(kernels, call).map_err(|error| error.located(Some(call.location.clone())))?;
        }
        for temp in &plan.temps {
            binding.mark_temp(temp)?;
        }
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
        self.names.iter().enumerate().filter(|(_, name)| !name.is_temp)
    }

    pub fn groups(&self) -> Groups {
        let at_most = self.target.profile.limits().get(Resource::GroupSize);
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

    fn add_stage(&mut self, kernels: &Kernels, call: &'a StageCall) -> Result<()> {
        let kernel = kernels.find(&call.kernel)?;
        let (formals, name) = (kernel.arguments(), &call.kernel);
        if formals.len() != call.arguments.len() {
            let (wanted, given) = (formals.len(), call.arguments.len());
            return Err(Error::new(format!("'{name}' takes {wanted} arguments, but the plan gives it {given}")));
        }
        let mut arguments = Vec::new();
        for (formal, operand) in formals.into_iter().zip(&call.arguments) {
            let place = format!("argument {} of '{name}' is {}", formal.param.index() + 1, describe(&formal));
            if let Some(doubt) = constants::doubt(&formal, operand) {
                self.warnings.push(Error::new(format!("{place}: {doubt}")).located(Some(call.location.clone())));
            }
            let actual = self.bind(formal, operand).map_err(|problem| Error::new(format!("{place}, but {problem}")))?;
            arguments.push(actual);
        }
        self.stages.push(BoundStage { kernel, arguments });
        Ok(())
    }

    fn bind(&mut self, formal: Argument, operand: &'a Operand) -> Result<Actual, String> {
        let Operand::Name(text) = operand else {
            return constants::convert(&formal, operand).map(Actual::Constant);
        };
        let Some(&index) = self.indices.get(text.as_str()) else {
            self.indices.insert(text, self.names.len());
            self.names.push(Name { text: text.clone(), first: formal, is_temp: false });
            return Ok(Actual::Name(self.names.len() - 1));
        };
        let first = &self.names[index].first;
        if first.param.ty() != formal.param.ty() || first.kind != formal.kind {
            return Err(format!("'{text}' was first used as {}", describe(first)));
        }
        Ok(Actual::Name(index))
    }

    fn mark_temp(&mut self, temp: &str) -> Result<()> {
        let Some(name) = self.indices.get(temp).map(|&index| &mut self.names[index]) else {
            return Err(Error::new(format!("no stage takes the temporary '{temp}'")));
        };
        if !matches!(name.first.kind, ArgumentKind::Buffer(Space::Global | Space::Generic)) {
            let problem = format!("a temporary is a global buffer, but '{temp}' is {}", describe(&name.first));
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
            Object::Argument(index) => matches!(self.names[index].first.kind, ArgumentKind::Buffer(_)),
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
        self.indices.get(text).copied().map(Object::Argument).or_else(|| variable().map(Object::Variable))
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

fn describe(argument: &Argument) -> String {
    match argument.kind {
        ArgumentKind::Buffer(Space::Generic) => "a buffer".into(),
        ArgumentKind::Buffer(space) => format!("a {space} buffer"),
        ArgumentKind::Local => "a local buffer".into(),
        ArgumentKind::Value(ty) => {
            let name = argument.type_name.clone().or_else(|| constants::source_type(argument));
            format!("a value of type {}", name.unwrap_or(ty.to_string()))
        }
        _ => format!("of type {}", argument.type_name.clone().unwrap_or(argument.param.ty().to_string())),
    }
}
