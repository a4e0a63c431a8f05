//! All the element kernels of a module.

use std::collections::{HashMap, HashSet};

use indexmap::IndexSet;

use super::graph::{Graph, Marks};
use super::graph_text;
use super::kernel::{Combiner, Kernel};
use super::lines::Lines;
use super::marks::{self, MarkedPlan};
use super::script::Script;
use super::script_kernels::{self, OldStyleKernel};
use super::symbolic::Symbolic;
use crate::kernel::journal::{self, Journal};
use crate::llvm::{Error, Function, Module, Optimizer, Result, Symbol};

/// How the journal's entries for staged graphs begin.
const CHECKED: &str = "checked ";
const STAGED: &str = "graph ";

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

    /// Records a fused kernel in the way that its stages, which have one origin, are recorded. `last` gives its result.
    pub fn add_fused(&mut self, fused: &Kernel, stages: &[Kernel], last: &Kernel, plan: Option<&MarkedPlan>) {
        let marks: Vec<_> = stages.iter().filter_map(Kernel::mark).collect();
        match (&mut self.script, last.mark()) {
            (_, Some(last)) => marks::add_fused(fused, &marks, last, plan),
            (Some(script), None) => script_kernels::add_fused(script, fused, last),
            (None, None) => unreachable!("a kernel comes from a mark or from a script"),
        }
    }

    /// Each plan that is not a kernel yet, spelled out.
    pub fn open_plans(&self) -> impl Iterator<Item = (&MarkedPlan, Result<Graph>)> {
        let marks = Marks {
            kernels: self.kernels.iter().filter_map(|it| Some((it.mark()?.expansion?, it))).collect(),
            plans: self.plans.iter().map(|plan| (plan.expansion, plan)).collect(),
        };
        self.plans.iter().filter(|plan| !plan.is_fused).map(move |plan| (plan, Graph::of_plan(plan, &marks)))
    }

    /// The kernels that are graphs of one step, since they have a window.
    pub fn windowed_kernels(&self) -> impl Iterator<Item = Graph> {
        self.kernels.iter().filter(|kernel| kernel.has_window()).map(Graph::of_kernel)
    }

    /// Notes that `kerf-fuse` has checked a staged graph. One from an option keeps its text there too.
    pub fn record_staged(&self, name: &str, text: Option<&str>) {
        let entry = text.map_or(format!("{CHECKED}{name}"), |text| staged_entry(name, text));
        if !self.journal.has(&entry) {
            journal::record(self.module, &entry);
        }
    }

    pub fn has_staged(&self, name: &str, text: &str) -> bool {
        self.journal.has(&staged_entry(name, text))
    }

    /// Fails if `kerf-fuse` has yet to carry out some plan in the source. `is_done` names the options' graphs to leave out.
    pub fn staged_graphs(&self, is_done: impl Fn(&str) -> bool) -> Result<Vec<Graph>> {
        let not_fused = |name: &str, location| {
            Error::new(format!("the plan '{name}' is not fused yet; run kerf-fuse first")).located(location)
        };
        let mut graphs: Vec<_> = self.windowed_kernels().collect();
        for (plan, graph) in self.open_plans() {
            graphs.push(
                graph
                    .ok()
                    .filter(Graph::is_staged)
                    .ok_or_else(|| not_fused(&plan.name, Some(plan.location.clone())))?,
            );
        }
        if let Some(graph) = graphs.iter().find(|graph| !self.journal.has(&format!("{CHECKED}{}", graph.name))) {
            return Err(not_fused(&graph.name, graph.location.clone()));
        }
        for (name, text) in self.journal.all_after(STAGED).into_iter().filter_map(|entry| entry.split_once(" = ")) {
            let find = |kernel: &str| {
                self.kernels_named(kernel)
                    .next()
                    .cloned()
                    .ok_or_else(|| Error::new(format!("its kernel '{kernel}' is gone")))
            };
            if !is_done(name) {
                graphs.push(
                    graph_text::parse(name, text, find)
                        .map_err(|error| error.context(format!("the graph '{name}'")))?,
                );
            }
        }
        graphs.iter().try_for_each(Graph::check)?;
        Ok(graphs)
    }

    pub fn lines(&self) -> Vec<Lines<'_>> {
        Lines::all(self.module, &self.kernels)
    }

    fn mark_variables(&self) -> impl Iterator<Item = Symbol> {
        let of_plans = self.plans.iter().filter(|plan| !plan.is_fused).map(|plan| *plan.global);
        self.kernels.iter().filter_map(|kernel| Some(*kernel.mark()?.global)).chain(of_plans)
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

    /// Forgets the kernels once GPU entry points have replaced them. The host then calls none of their functions.
    pub fn retire_kernels(mut self, graphs: &[Graph]) {
        let requests: Vec<_> = self.lines().iter().map(|lines| *lines.placeholder).collect();
        let functions: IndexSet<_> =
            self.kernels.iter().flat_map(Kernel::functions).filter(|it| it.is_defined()).collect();
        for function in &functions {
            function.internalize();
        }
        for name in
            self.kernels.iter().map(|it| &it.name).chain(graphs.iter().map(|it| &it.name)).collect::<IndexSet<_>>()
        {
            journal::record(self.module, &retirement(name));
        }
        if let Some(script) = &mut self.script {
            (script.kernels, script.reductions, script.simple_reductions) = Default::default();
        }
        self.write_script();
        let marks = self.mark_variables().chain(requests);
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
        marks::erase(self.module, self.mark_variables().collect());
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
    let mut placeholders: Vec<_> =
        model.plans.iter().filter(|plan| !plan.is_fused).map(|plan| plan.expansion).collect();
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

fn staged_entry(name: &str, text: &str) -> String {
    format!("{STAGED}{name} = {text}")
}
