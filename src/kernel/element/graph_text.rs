//! A graph as the option `graph` of `kerf-fuse` spells it, and as the journal keeps it.
//!
//! ```text
//! in:4 + soft=blur:in@3x3@mirror + out=sharpen:in:soft + out
//! ```
//!
//! The items before the first step are the inputs, each perhaps with its size in bytes, and those after the last step are
//! the outputs. A step is a name, its kernel and its arguments. An argument may have a window, and that a border.

use super::graph::{Graph, Node, too_long};
use super::kernel::Kernel;
use super::passing::{Element, Passing, Size};
use super::reach::{Border, MAX_WINDOW, Reach, Window};
use super::wiring::{WiredStep, Wiring};
use crate::kernel::grid_plan::MAX_STAGES;
use crate::llvm::{Error, Result};

struct Argument<'a> {
    name: &'a str,
    window: Option<Window>,
}

pub fn parse(name: &str, text: &str, find: impl Fn(&str) -> Result<Kernel>) -> Result<Graph> {
    let items: Vec<_> = text.split('+').map(str::trim).collect();
    let is_step = |item: &&str| item.contains('=');
    let (Some(first), Some(last)) = (items.iter().position(is_step), items.iter().rposition(is_step)) else {
        return Err(Error::new("it has no step; write one as NAME=KERNEL:ARGUMENT"));
    };
    if last + 1 == items.len() {
        return Err(Error::new("it has no output; end it with the name of a step"));
    }
    if last - first >= MAX_STAGES {
        return Err(too_long());
    }
    let inputs: Vec<_> = items[..first]
        .iter()
        .map(|item| item.split_once(':').map_or((*item, None), |(name, size)| (name, Some(size))))
        .collect();
    let mut wiring = Wiring {
        inputs: inputs.iter().map(|(name, _)| (*name).to_owned()).collect(),
        steps: Vec::new(),
        outputs: items[last + 1..].iter().map(|&name| name.to_owned()).collect(),
    };
    let mut steps = Vec::new();
    for item in &items[first..=last] {
        let (result, call) =
            item.split_once('=').ok_or_else(|| Error::new(format!("'{item}' stands among the steps, but is none")))?;
        let in_step = |error: Error| error.context(format!("step '{result}'"));
        let mut words = call.split(':');
        let kernel = find(words.next().unwrap_or_default()).map_err(in_step)?;
        let arguments = words.map(parse_argument).collect::<Result<Vec<_>>>().map_err(in_step)?;
        wiring.steps.push(WiredStep {
            results: vec![result.to_owned()],
            arguments: arguments.iter().map(|it| it.name.to_owned()).collect(),
        });
        steps.push((kernel, arguments));
    }

    let mut graph = Graph::named(name);
    let elements = inputs.iter().map(|&(name, size)| input_element(name, size, &steps)).collect::<Result<Vec<_>>>()?;
    let operands = graph.add_inputs(&elements);
    graph.outputs = graph.wire(&wiring, operands, |graph, index, operands| {
        let (name, (kernel, arguments)) = (&wiring.steps[index].results[0], &steps[index]);
        let kernel = with_windows(kernel, arguments, &operands, graph)
            .map_err(|error| error.context(format!("step '{name}'")))?;
        Ok(vec![graph.add_step(name, &kernel, operands)])
    })?;
    Ok(graph)
}

fn parse_argument(text: &str) -> Result<Argument<'_>> {
    let Some((name, rest)) = text.split_once('@') else { return Ok(Argument { name: text, window: None }) };
    let (size, border) = rest.split_once('@').unwrap_or((rest, "clamp"));
    let border = Border::named(border)
        .ok_or_else(|| Error::new(format!("'{border}' is no border; use clamp, mirror, zero or wrap")))?;
    let window =
        size.split_once('x').and_then(|(width, height)| Window::new(width.parse().ok()?, height.parse().ok()?, border));
    let problem =
        || Error::new(format!("'{size}' is no window; write WIDTHxHEIGHT, with odd sizes from 1 to {MAX_WINDOW}"));
    Ok(Argument { name, window: Some(window.ok_or_else(problem)?) })
}

/// As a step takes it, or else by its given size.
fn input_element(name: &str, size: Option<&str>, steps: &[(Kernel, Vec<Argument>)]) -> Result<Element> {
    if let Some(size) = size {
        let bytes: u64 = size
            .parse()
            .ok()
            .filter(|&it| it > 0)
            .ok_or_else(|| Error::new(format!("'{size}' is no size for the input '{name}'")))?;
        return Ok(Element::in_memory(bytes, 1 << bytes.trailing_zeros().min(2)));
    }
    let uses = steps.iter().flat_map(|(kernel, arguments)| arguments.iter().zip(&kernel.inputs));
    let mut sized = uses.filter(|(argument, element)| argument.name == name && element.size != Size::Unknown);
    let problem = || Error::new(format!("no step shows the size of the input '{name}'; write it as {name}:BYTES"));
    sized.next().map(|(_, element)| element.clone()).ok_or_else(problem)
}

fn with_windows(kernel: &Kernel, arguments: &[Argument], operands: &[Node], graph: &Graph) -> Result<Kernel> {
    let mut kernel = kernel.clone();
    let is_marked = kernel.mark().is_some();
    for ((input, argument), &operand) in kernel.inputs.iter_mut().zip(arguments).zip(operands) {
        let (Some(window), Some(given)) = (argument.window, graph.element(operand)) else { continue };
        if is_marked || input.passing != Passing::Indirect || input.size != Size::Unknown {
            let advice = if is_marked {
                "KERF_WINDOW gives a kernel its windows"
            } else {
                "its kernel must take a plain pointer there"
            };
            return Err(Error::new(format!("'{}' cannot have a window: {advice}", argument.name)));
        }
        *input = Element { passing: Passing::Indirect, reach: Reach::Window(window), ..given.clone() };
    }
    Ok(kernel)
}
