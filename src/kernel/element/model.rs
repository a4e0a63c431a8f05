//! All the element kernels of a module.

use std::collections::{HashMap, HashSet};

use indexmap::IndexSet;

use super::kernel::{Combiner, Kernel};
use super::marks::{self, MarkedPlan};
use super::script::Script;
use super::script_kernels::{self, OldStyleKernel};
use super::symbolic::Symbolic;
use crate::kernel::journal::{self, Journal};
use crate::llvm::{Error, Function, Module, Optimizer, Result};

/// Everything that a module says about element kernels.
pub struct Model {
    pub module: Module,
    pub script: Option<Script>,
    pub kernels: Vec<Kernel>,
    pub old_style: Vec<OldStyleKernel>,
    /// RenderScript's unreleased "simple reduce": functions of type `T(T, T)`.
    pub folds: Vec<Function>,
    pub plans: Vec<MarkedPlan>,
    /// For simplifying copies of the kernels.
    pub optimizer: Optimizer,
    pub journal: Journal,
    /// The indices of the kernels with each name.
    by_name: HashMap<String, Vec<usize>>,
    /// The names in the script's slots, which need not be kernels'.
    slot_names: HashSet<String>,
}

impl Model {
    pub fn read(module: Module) -> Result<Model> {
        let script = Script::read(module)?;
        let mut model = Model {
            module,
            slot_names: script.iter().flat_map(|script| &script.kernels).map(|entry| entry.name.clone()).collect(),
            script,
            kernels: Vec::new(),
            old_style: Vec::new(),
            folds: Vec::new(),
            plans: Vec::new(),
            optimizer: Optimizer::new(module),
            journal: Journal::of(module),
            by_name: HashMap::new(),
        };
        if let Some(script) = &model.script {
            (model.kernels, model.old_style) = script_kernels::kernels(script, module)?;
            model.folds = script_kernels::folds(script, module)?;
        }
        marks::read(module, &mut model.kernels, &mut model.plans)?;
        check_roles(&model)?;
        for (index, kernel) in model.kernels.iter().enumerate() {
            model.by_name.entry(kernel.name.clone()).or_default().push(index);
        }
        Ok(model)
    }

    pub fn kernels_named(&self, name: &str) -> impl Iterator<Item = &Kernel> {
        self.by_name.get(name).into_iter().flatten().map(|&index| &self.kernels[index])
    }

    /// The old-style kernels, then the folds.
    pub fn legacy_functions(&self) -> impl Iterator<Item = Function> {
        self.old_style.iter().map(|kernel| kernel.function).chain(self.folds.iter().copied())
    }

    /// Records a fused kernel in the way that its stages, which have one origin, are recorded.
    pub fn add_fused(&mut self, fused: &Kernel, stages: &[Kernel], plan: Option<&MarkedPlan>) {
        let marks: Vec<_> = stages.iter().filter_map(Kernel::mark).collect();
        match (&mut self.script, stages.last()) {
            (Some(script), Some(last)) if marks.is_empty() => script_kernels::add_fused(script, fused, last),
            _ => marks::add_fused(fused, &marks, plan),
        }
    }

    /// Writes back what [`Model::add_fused`] and the like changed in the script.
    pub fn write_script(&self) {
        if let Some(script) = &self.script {
            script.write(self.module);
        }
    }

    /// Fails unless a new kernel or invokable may have this name.
    pub fn check_name_is_free(&self, name: &str) -> Result<()> {
        if name.is_empty() || name.starts_with("llvm.") || name.contains(char::is_whitespace) {
            return Err(Error::new(format!("'{name}' cannot be a function's name; choose another")));
        }
        let symbol = self.module.symbol(name);
        if symbol.is_none() && !self.slot_names.contains(name) && !self.by_name.contains_key(name) {
            return Ok(());
        }
        let error = Error::new(format!("the name '{name}' is taken; choose another"));
        Err(symbol.into_iter().fold(error, |error, symbol| error.at(symbol.value())))
    }

    /// Fails if `kerf-fuse` has yet to carry out some plan in the source.
    pub fn require_fused(&self) -> Result<()> {
        let Some(plan) = self.plans.first() else { return Ok(()) };
        let message = format!("the plan '{}' is not fused yet; run kerf-fuse first", plan.name);
        Err(Error::new(message).located(Some(plan.location.clone())))
    }

    /// Forgets the kernels once GPU entry points have replaced them. The host then calls none of their functions.
    pub fn retire_kernels(mut self) {
        let functions: IndexSet<_> =
            self.kernels.iter().flat_map(Kernel::functions).filter(|it| it.is_defined()).collect();
        for function in &functions {
            function.internalize();
        }
        for kernel in &self.kernels {
            journal::record(self.module, &retirement(&kernel.name));
        }
        if let Some(script) = &mut self.script {
            (script.kernels, script.reductions, script.simple_reductions) = Default::default();
        }
        self.write_script();
        let marks = self.kernels.iter().filter_map(|kernel| Some(*kernel.mark()?.global));
        marks::erase(self.module, functions.iter().map(|function| **function).chain(marks).collect());
    }

    /// Whether an earlier run had a kernel of this name, and replaced the kernels with entry points.
    pub fn has_retired(&self, name: &str) -> bool {
        self.journal.has(&retirement(name))
    }

    /// Removes `kerf.h`'s marks once their kernels are compiled, so that unused ones can be dropped.
    pub fn erase_marks(self) {
        let is_settled = |kernel: &&Kernel| kernel.reduction().is_some_and(|it| it.combiner().is_some());
        for split in self.kernels.iter().filter(is_settled).filter_map(|kernel| kernel.mark()?.split) {
            split.freeze();
        }
        marks::erase(self.module, self.kernels.iter().filter_map(|kernel| Some(*kernel.mark()?.global)).collect());
    }
}

fn retirement(name: &str) -> String {
    format!("retire {name}")
}

/// A generated function replaces its placeholder or declaration, which therefore may have no other role.
fn check_roles(model: &Model) -> Result<()> {
    let loops = model.kernels.iter().map(Kernel::expansion).chain(model.legacy_functions().map(Symbolic::expansion_of));
    let combiners = model.kernels.iter().filter_map(|kernel| match &kernel.reduction()?.combiner {
        Combiner::Wanted(symbol) => Some(symbol.clone()),
        Combiner::Defined(_) | Combiner::Borrowed => None,
    });
    let mut placeholders: Vec<_> = model.plans.iter().map(|plan| plan.expansion).collect();
    let mut declarations = Vec::new();
    for symbol in loops.chain(combiners) {
        match symbol {
            Symbolic::Placeholder(stub, _) => placeholders.push(stub),
            Symbolic::Named(name) => declarations.extend(model.module.function(&name).filter(|it| !it.is_defined())),
            Symbolic::Internal(_) => {}
        }
    }

    let mut taken: HashSet<_> =
        model.kernels.iter().map(|kernel| kernel.function).chain(model.legacy_functions()).collect();
    if let Some(stub) = placeholders.into_iter().find(|&stub| !taken.insert(stub)) {
        let cause = format!("the placeholder '{}' stands for two things, so a mark is damaged", stub.name());
        return Err(marks::damaged(&cause).at(stub.value()));
    }
    // Reductions that share an accumulator share its generated functions too, so these may repeat.
    let Some(function) = declarations.into_iter().find(|function| taken.contains(function)) else { return Ok(()) };
    let message = format!("'{}' has the name of a function that kerf generates; rename it", function.name());
    Err(Error::new(message).at(function.value()))
}
