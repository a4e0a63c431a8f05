//! A graph of element kernels, with the plans and graphs among its steps spelled out.
//!
//! A chain is the graph with no fork. A graph is *staged* if it has a window or several outputs. It is then no function
//! of one element, so `kerf-fuse` only checks it, and `kerf-expand` or `kerf-entries` schedules it.

use std::collections::HashMap;

use super::kernel::{Kernel, MAX_INPUTS};
use super::marks::MarkedPlan;
use super::passing::Element;
use super::wiring::Wiring;
use crate::kernel::grid_plan::MAX_STAGES;
use crate::llvm::{Error, Function, Location, Result, Shape};

/// A value of a graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    Input(usize),
    Step(usize),
}

#[derive(Clone)]
pub struct Step {
    /// What the user calls its result.
    pub name: String,
    pub kernel: Kernel,
    pub operands: Vec<Node>,
}

#[derive(Clone)]
pub struct Graph {
    pub name: String,
    pub location: Option<Location>,
    /// The header's placeholder for its loop.
    pub placeholder: Option<Function>,
    pub inputs: Vec<Element>,
    /// Each after its operands.
    pub steps: Vec<Step>,
    pub outputs: Vec<Node>,
    /// Whether one of its steps was a graph with several outputs, which makes `kerf.h` launch it as a staged one.
    has_forked_part: bool,
}

/// What `kerf.h`'s placeholders stand for. A plan that is fused already is among both.
pub struct Marks<'a> {
    pub kernels: HashMap<Function, &'a Kernel>,
    pub plans: HashMap<Function, &'a MarkedPlan>,
}

pub fn too_long() -> Error {
    Error::new(format!("it has more than {MAX_STAGES} stages; split the plan"))
}

impl Graph {
    pub fn named(name: &str) -> Graph {
        Graph {
            name: name.to_owned(),
            location: None,
            placeholder: None,
            inputs: Vec::new(),
            steps: Vec::new(),
            outputs: Vec::new(),
            has_forked_part: false,
        }
    }

    pub fn of_kernel(kernel: &Kernel) -> Graph {
        let placeholder = kernel.mark().and_then(|mark| mark.expansion);
        let mut graph = Graph { location: kernel.location(), placeholder, ..Graph::named(&kernel.name) };
        let operands = graph.add_inputs(&kernel.inputs);
        graph.outputs = vec![graph.add_step(&kernel.name, kernel, operands)];
        graph
    }

    pub fn of_plan(plan: &MarkedPlan, marks: &Marks) -> Result<Graph> {
        let mut graph = Graph {
            location: Some(plan.location.clone()),
            placeholder: Some(plan.expansion),
            ..Graph::named(&plan.name)
        };
        graph.outputs = graph.add_marked(plan.expansion, None, None, marks, 0)?;
        Ok(graph)
    }

    pub fn add_inputs(&mut self, elements: &[Element]) -> Vec<Node> {
        let own = |element: &Element| Element {
            reach: Some(element.reach).filter(|it| it.is_broadcast()).unwrap_or_default(),
            ..element.clone()
        };
        self.inputs.extend(elements.iter().map(own));
        (self.inputs.len() - elements.len()..self.inputs.len()).map(Node::Input).collect()
    }

    pub fn add_step(&mut self, name: &str, kernel: &Kernel, operands: Vec<Node>) -> Node {
        self.steps.push(Step { name: name.to_owned(), kernel: kernel.clone(), operands });
        Node::Step(self.steps.len() - 1)
    }

    /// Adds the steps of a kernel, a plan or a graph, and returns its results. Without `operands`, it comes first.
    fn add_marked(
        &mut self,
        id: Function,
        name: Option<&str>,
        operands: Option<Vec<Node>>,
        marks: &Marks,
        depth: usize,
    ) -> Result<Vec<Node>> {
        // The depth also ends the search through plans that contain each other.
        if self.steps.len() >= MAX_STAGES || depth > MAX_STAGES {
            return Err(too_long());
        }
        let Some(plan) = marks.plans.get(&id).filter(|plan| !plan.stages.is_empty()) else {
            let kernel = marks
                .kernels
                .get(&id)
                .ok_or_else(|| Error::new("one of its stages has no mark; run kerf-fuse before kerf-expand"))?;
            let operands = operands.unwrap_or_else(|| self.add_inputs(&kernel.inputs));
            return Ok(vec![self.add_step(name.unwrap_or(&kernel.name), kernel, operands)]);
        };
        let Some(wiring) = &plan.wiring else {
            let mut values = operands;
            for &stage in &plan.stages {
                values = Some(self.add_marked(
                    stage,
                    name.filter(|_| Some(&stage) == plan.stages.last()),
                    values,
                    marks,
                    depth + 1,
                )?);
            }
            return Ok(values.unwrap_or_default());
        };
        self.has_forked_part |= wiring.outputs.len() > 1;
        let operands = operands.unwrap_or_else(|| self.add_inputs(&plan.inputs));
        self.wire(wiring, operands, |graph, index, operands| {
            let stage = *plan.stages.get(index).ok_or_else(|| Error::new("its mark is damaged"))?;
            graph.add_marked(stage, Some(&wiring.steps[index].results[0]), Some(operands), marks, depth + 1)
        })
    }

    /// Returns the outputs. `add` adds the step with this index on these operands, and returns its results.
    pub fn wire(
        &mut self,
        wiring: &Wiring,
        inputs: Vec<Node>,
        add: impl Fn(&mut Graph, usize, Vec<Node>) -> Result<Vec<Node>>,
    ) -> Result<Vec<Node>> {
        let mut values: HashMap<_, _> = wiring.inputs.iter().zip(inputs).collect();
        let find = |names: &[String], values: &HashMap<&String, Node>| {
            let found = names.iter().map(|name| values.get(name).copied()).collect::<Option<Vec<_>>>();
            found.ok_or_else(|| Error::new("a step has more names than results"))
        };
        for index in wiring.order()? {
            let step = &wiring.steps[index];
            let results = add(self, index, find(&step.arguments, &values)?)?;
            values.extend(step.results.iter().zip(results));
        }
        find(&wiring.outputs, &values)
    }

    pub fn step(&self, node: Node) -> Option<&Step> {
        if let Node::Step(index) = node { Some(&self.steps[index]) } else { None }
    }

    pub fn is_reduction(&self, node: Node) -> bool {
        self.step(node).is_some_and(|step| step.kernel.reduction().is_some())
    }

    /// `None` for a reduction's result, or that of a kernel that has none.
    pub fn element(&self, node: Node) -> Option<&Element> {
        match node {
            Node::Input(index) => Some(&self.inputs[index]),
            Node::Step(index) => self.steps[index].kernel.output(),
        }
    }

    /// Of a value in a staged graph that has passed `kerf-fuse`.
    pub fn shape(&self, node: Node) -> Shape {
        let element = self.element(node).expect("a value with elements");
        Shape { size: element.size.most().expect("an element of known size"), align: element.align }
    }

    pub fn is_staged(&self) -> bool {
        self.outputs.len() > 1 || self.has_forked_part || self.steps.iter().any(|step| step.kernel.has_window())
    }

    /// Whether each step but the first takes just the result of the one before, and the first takes the inputs.
    pub fn is_chain(&self) -> bool {
        let takes = |(index, step): (usize, &Step)| match index.checked_sub(1) {
            Some(before) => step.operands == [Node::Step(before)],
            None => step.operands.iter().copied().eq((0..self.inputs.len()).map(Node::Input)),
        };
        self.steps.iter().enumerate().all(takes) && self.outputs == [Node::Step(self.steps.len().wrapping_sub(1))]
    }

    pub fn kernels(&self) -> impl Iterator<Item = &Kernel> {
        self.steps.iter().map(|step| &step.kernel)
    }

    pub fn parameters(&self) -> Option<Shape> {
        self.kernels().find_map(|kernel| kernel.mark()?.parameters)
    }

    /// The outputs that are arrays.
    pub fn arrays(&self) -> Vec<Node> {
        self.outputs.iter().copied().filter(|&node| !self.is_reduction(node)).collect()
    }

    /// The outputs that are reductions.
    pub fn reductions(&self) -> impl Iterator<Item = &Step> {
        self.outputs.iter().filter(|&&node| self.is_reduction(node)).filter_map(|&node| self.step(node))
    }

    /// What its loop writes on a CPU: the arrays, then each reduction's operands, which the launch passes on.
    pub fn written(&self) -> Vec<Node> {
        self.arrays().into_iter().chain(self.reductions().flat_map(|step| step.operands.iter().copied())).collect()
    }

    pub fn error(&self, message: impl Into<String>) -> Error {
        Error::new(message).located(self.location.clone())
    }

    /// Checks all that does not depend on the kernels' bodies, for a graph that is staged or no chain.
    pub fn check(&self) -> Result<()> {
        if self.inputs.len().max(self.outputs.len()).max(self.written().len()) > MAX_INPUTS {
            return Err(self.error(format!(
                "it has more than {MAX_INPUTS} inputs or outputs, counting each input of a reduction as an output"
            )));
        }
        self.steps.iter().try_for_each(|step| {
            self.check_step(step).map_err(|problem| self.error(format!("step '{}' {problem}", step.name)))
        })
    }

    fn check_step(&self, step: &Step) -> Result<(), String> {
        let (kernel, name) = (&step.kernel, &step.kernel.name);
        if step.operands.len() != kernel.inputs.len() {
            return Err(format!("has {} arguments, but '{name}' takes {}", step.operands.len(), kernel.inputs.len()));
        }
        if kernel.reduction().is_none() && kernel.output().is_none_or(|output| output.size.most().is_none()) {
            return Err(format!("needs a result of known size, which '{name}' does not give"));
        }
        for (&operand, taken) in step.operands.iter().zip(&kernel.inputs) {
            let Some(given) = self.element(operand) else {
                return Err("takes a reduction's result, which can only be an output".to_owned());
            };
            if taken.reach.is_broadcast() {
                return Err(format!(
                    "cannot use '{name}', which takes one value for each row or column; that needs a launch of its own, with no window"
                ));
            }
            if given.size.most().is_none() {
                return Err("takes an input of unknown size; write the input as NAME:BYTES".to_owned());
            }
            if !given.may_pass_as(taken) {
                return Err(format!("has a type mismatch: it gives {given} to '{name}', which takes {taken}"));
            }
        }
        Ok(())
    }
}
