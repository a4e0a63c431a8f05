//! A request names the stages of a fused element kernel. It comes from `kerf.h`, or from an option or a flag.

use crate::kernel::element::{Graph, Kernel, MarkedPlan, Model, graph_text, too_long};
use crate::kernel::grid_plan::MAX_STAGES;
use crate::llvm::{Error, Result};

pub struct Request {
    pub name: String,
    pub graph: Graph,
    /// The kernels of the graph's steps.
    pub stages: Vec<Kernel>,
    pub asker: Asker,
}

pub enum Asker {
    Plan(MarkedPlan),
    /// A kernel's own mark, which has a window.
    Window,
    /// The option `kernels`, or a flag.
    Names,
    /// The option `graph`.
    Text(String),
}

impl Request {
    fn new(graph: Graph, asker: Asker) -> Request {
        Request { name: graph.name.clone(), stages: graph.kernels().cloned().collect(), graph, asker }
    }

    pub fn marked(&self) -> Option<&MarkedPlan> {
        if let Asker::Plan(plan) = &self.asker { Some(plan) } else { None }
    }

    /// Whether its name becomes a symbol of its own.
    pub fn is_exported(&self) -> bool {
        matches!(self.asker, Asker::Names | Asker::Text(_))
    }
}

pub fn journal_entry(name: &str, stages: &[&str]) -> String {
    format!("fuse {name} = {}", stages.join(" + "))
}

pub fn refusal(name: &str, error: Error) -> Error {
    error.context(format!("cannot fuse '{name}'"))
}

/// `None` if an earlier run did it, after which the stages may well have been inlined and removed.
pub fn by_name(model: &Model, name: &str, stages: &[&str]) -> Result<Option<Request>> {
    if model.journal.has(&journal_entry(name, stages)) {
        return Ok(None);
    }
    if stages.len() > MAX_STAGES {
        return Err(refusal(name, too_long()));
    }
    let mut graph = Graph::named(name);
    for stage in stages {
        let kernel = find_stage(model, stage).map_err(|error| refusal(name, error))?;
        if kernel.has_window() {
            return Err(refusal(
                name,
                kernel.error(format!("'{stage}' has a window; connect it with the option graph")),
            ));
        }
        let operands = if graph.steps.is_empty() { graph.add_inputs(&kernel.inputs) } else { graph.outputs.clone() };
        graph.outputs = vec![graph.add_step(stage, &kernel, operands)];
    }
    Ok(Some(Request::new(graph, Asker::Names)))
}

/// The same for the option `graph`.
pub fn by_text(model: &Model, name: &str, text: &str) -> Result<Option<Request>> {
    if model.has_staged(name, text) || model.journal.has(&journal_entry(name, &[text])) {
        return Ok(None);
    }
    let graph =
        graph_text::parse(name, text, |stage| find_stage(model, stage)).map_err(|error| refusal(name, error))?;
    Ok(Some(Request::new(graph, Asker::Text(text.to_owned()))))
}

fn find_stage(model: &Model, name: &str) -> Result<Kernel> {
    let mut matches = model.kernels_named(name);
    match (matches.next(), matches.next()) {
        (Some(kernel), None) => return Ok(kernel.clone()),
        (Some(_), Some(_)) => return Err(Error::new(format!("two kernels are named '{name}'; rename one"))),
        (None, _) => {}
    }
    let listed = model.script.iter().flat_map(|script| &script.kernels).find(|entry| entry.name == name);
    let problem = match (listed, model.module.function(name)) {
        (Some(entry), None) if entry.is_dummy_root() => {
            "'root' is only the dummy that holds slot 0; real kernels start at slot 1".to_owned()
        }
        (Some(_), None) => format!("kernel '{name}' is listed, but the module has no such function"),
        (Some(_), Some(function)) => {
            let message = format!("'{name}' is an old-style kernel; make it take and return elements by value");
            return Err(Error::new(message).at(function.value()));
        }
        (None, _) => {
            let known: Vec<_> = model.kernels.iter().map(|kernel| kernel.name.as_str()).collect();
            format!("unknown kernel '{name}'; the module has [{}]", known.join(", "))
        }
    };
    Err(Error::new(problem))
}

/// A plan that names another plan gets that one's stages.
pub fn in_source(model: &Model) -> Result<Vec<Request>> {
    let request = |(plan, graph): (&MarkedPlan, Result<Graph>)| match graph {
        Ok(graph) => Ok(Request::new(graph, Asker::Plan(plan.clone()))),
        Err(error) => Err(refusal(&plan.name, error.located(Some(plan.location.clone())))),
    };
    let windowed = model.windowed_kernels().map(|graph| Ok(Request::new(graph, Asker::Window)));
    windowed.chain(model.open_plans().map(request)).collect()
}
