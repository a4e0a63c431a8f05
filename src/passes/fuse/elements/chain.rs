//! Checks that the stages of a request fit together.

use super::graphs;
use super::independence::Independence;
use super::requests::{self, Asker, Request};
use crate::kernel::element::{Element, Kernel, Model, Passing};
use crate::llvm::Result;

/// A request that can be carried out.
pub struct Chain {
    pub request: Request,
    /// For each stage after the first: the one input that it takes, and how that gets there. `None` for any graph but a
    /// chain with no window.
    pub links: Option<Vec<Link>>,
}

pub enum Link {
    /// The result is the argument.
    Value,
    /// Through a temporary, which the next stage reads as this element.
    Temporary { size: u64, align: u64, input: Element },
}

impl Chain {
    pub fn plan(model: &Model, request: Request, proof: &mut Independence) -> Result<Chain> {
        match check(model, &request, proof) {
            Ok(links) => Ok(Chain { request, links }),
            Err(error) => {
                let plan_location = request.graph.location.clone();
                Err(requests::refusal(&request.name, error.located(plan_location)))
            }
        }
    }
}

fn check(model: &Model, request: &Request, proof: &mut Independence) -> Result<Option<Vec<Link>>> {
    let stages = &request.stages;
    if request.is_exported() {
        model.check_name_is_free(&request.name)?;
    }
    if let Some(odd) = stages.iter().find(|stage| stage.mark().is_some() != stages[0].mark().is_some()) {
        let first = &stages[0].name;
        return Err(
            odd.error(format!("'{first}' and '{}' must both come from kerf.h, or both from a script", odd.name))
        );
    }
    let mut with_parameters = stages.iter().filter_map(|stage| Some((stage, stage.mark()?.parameters?)));
    if let Some((first, shape)) = with_parameters.next()
        && let Some((odd, _)) = with_parameters.find(|(_, other)| *other != shape)
    {
        return Err(
            odd.error(format!("'{}' and '{}' take different parameters; give them one struct", first.name, odd.name))
        );
    }
    let is_plain_chain = request.graph.is_chain()
        && !request.graph.is_staged()
        && !matches!(request.asker, Asker::Text(_))
        && request.marked().is_none_or(|plan| plan.wiring.is_none());
    let links = if is_plain_chain {
        Some(stages.windows(2).map(|pair| link(&pair[0], &pair[1])).collect::<Result<_>>()?)
    } else {
        graphs::check(model, &request.graph, proof)?;
        None
    };
    proof.check(stages)?;
    Ok(links)
}

fn link(from: &Kernel, to: &Kernel) -> Result<Link> {
    let (producer, consumer) = (&from.name, &to.name);
    if from.reduction().is_some() {
        return Err(from.error(format!("'{producer}' is a reduction, so it must be the last stage")));
    }
    let input = only_input(from, to)?;
    let mismatch = |yields: String| {
        to.error(format!("type mismatch: '{producer}' yields {yields}, but '{consumer}' takes {input}"))
    };
    let output = from.output().ok_or_else(|| mismatch("nothing".to_owned()))?;
    let Some(size) = output.size.most() else {
        return Err(from.error(format!("the size of the result of '{producer}' is unknown; mark its pointer sret")));
    };
    match (output.passing, input.passing) {
        (Passing::Direct(yielded), Passing::Direct(taken)) if yielded == taken => Ok(Link::Value),
        _ if output.may_pass_as(&input) => {
            let size = size.max(input.size.most().unwrap_or(0));
            Ok(Link::Temporary { size, align: output.align.max(input.align), input })
        }
        _ => Err(mismatch(output.to_string())),
    }
}

fn only_input(from: &Kernel, to: &Kernel) -> Result<Element> {
    let refuse = |inputs: &str| to.error(format!("'{}' takes {inputs}, so it can only be the first stage", to.name));
    let rejoined = || {
        // x86-64 returns a struct of 9 to 16 bytes as a pair, and passes it as two parameters.
        let (Passing::Direct(pair), [first, second]) = (from.output()?.passing, &to.input_params()[..]) else {
            return None;
        };
        Element::of_halves(*first, *second).filter(|_| pair.fields() == [first.ty(), second.ty()])
    };
    match &to.inputs[..] {
        [] => Err(refuse("no input")),
        [input] if input.reach.is_broadcast() => Err(refuse("one value for each row or column")),
        [input] => Ok(input.clone()),
        several => rejoined().ok_or_else(|| refuse(&format!("{} inputs", several.len()))),
    }
}
