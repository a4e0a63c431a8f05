//! How a graph's steps are connected, by the names of its values.
//!
//! `KERF_GRAPH` leaves this as text, beside a list of the steps' kernels:
//!
//! ```text
//! input in;step (soft)=(in);step (out)=(in, soft);output out;
//! ```

use std::collections::HashMap;

use crate::llvm::{Error, Result};

#[derive(Clone, Default)]
pub struct Wiring {
    pub inputs: Vec<String>,
    pub steps: Vec<WiredStep>,
    pub outputs: Vec<String>,
}

#[derive(Clone)]
pub struct WiredStep {
    pub results: Vec<String>,
    pub arguments: Vec<String>,
}

impl Wiring {
    pub(super) fn parse(text: &str) -> Option<Wiring> {
        let names = |list: &str| {
            list.split(['(', ')', ',', ' ']).filter(|it| !it.is_empty()).map(str::to_owned).collect::<Vec<_>>()
        };
        let mut wiring = Wiring::default();
        for item in text.split_terminator(';') {
            match item.split_once(' ')? {
                ("input", list) => wiring.inputs.extend(names(list)),
                ("output", list) => wiring.outputs.extend(names(list)),
                ("step", equation) => {
                    let (results, arguments) = equation.split_once('=')?;
                    wiring.steps.push(WiredStep { results: names(results), arguments: names(arguments) });
                }
                _ => return None,
            }
        }
        wiring.steps.iter().all(|step| !step.results.is_empty()).then_some(wiring)
    }

    /// The indices of the steps, each after those whose results it takes.
    pub fn order(&self) -> Result<Vec<usize>> {
        let mut makers = HashMap::new();
        let results =
            self.steps.iter().enumerate().flat_map(|(at, step)| step.results.iter().map(move |name| (name, Some(at))));
        for (name, maker) in self.inputs.iter().map(|name| (name, None)).chain(results) {
            if makers.insert(name, maker).is_some() {
                return Err(Error::new(format!("two values are named '{name}'; rename one")));
            }
        }
        let mut needs = Vec::new();
        for step in &self.steps {
            let maker = |name| {
                let message =
                    format!("step '{}' takes '{name}', which is neither an input nor a step", step.results[0]);
                makers.get(name).copied().ok_or_else(|| Error::new(message))
            };
            needs.push(
                step.arguments.iter().map(maker).collect::<Result<Vec<_>>>()?.into_iter().flatten().collect::<Vec<_>>(),
            );
        }
        if let Some(name) = self.outputs.iter().find(|name| makers.get(name).is_none_or(Option::is_none)) {
            return Err(Error::new(format!("its output '{name}' is not the result of a step")));
        }

        let (mut order, mut is_placed) = (Vec::new(), vec![false; needs.len()]);
        for first in 0..needs.len() {
            // Each step on the path waits for the next.
            let mut path = vec![first];
            while let Some(&step) = path.last().filter(|_| !is_placed[first]) {
                match needs[step].iter().find(|&&needed| !is_placed[needed]) {
                    Some(&needed) if path.contains(&needed) => return Err(self.cycle(&path, needed)),
                    Some(&needed) => path.push(needed),
                    None => {
                        is_placed[step] = true;
                        order.extend(path.pop());
                    }
                }
            }
        }
        Ok(order)
    }

    fn cycle(&self, path: &[usize], start: usize) -> Error {
        let circle = path.iter().skip_while(|&&step| step != start).chain([&start]);
        let names: Vec<_> = circle.map(|&step| self.steps[step].results[0].as_str()).collect();
        Error::new(format!(
            "step '{}' depends on itself, by way of {}; a graph has no cycles",
            names[0],
            names.join(" -> ")
        ))
    }
}
