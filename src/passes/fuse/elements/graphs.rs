//! Checks the graphs that are no chains, and builds the fused kernel of one that is not staged.

use super::independence::Independence;
use super::rounding;
use crate::analysis::body::{ElementBody, windows};
use crate::analysis::effects::{Storage, Witness};
use crate::kernel::element::{Element, Graph, Kernel, Memory, Model, Node, Passing, SECOND_HALF, SpecialValues, Step};
use crate::llvm::{Builder, Error, Param, Result, Scratch};

/// A staged graph copies its elements, and keeps rows of them.
const MAX_STAGED_ELEMENT_BYTES: u64 = 4096;

pub fn check(model: &Model, graph: &Graph, proof: &mut Independence) -> Result<()> {
    graph.check()?;
    if !graph.is_staged() {
        return inputs_of(graph).map(drop);
    }
    if graph.steps[0].kernel.mark().is_none() && graph.reductions().next().is_some() {
        return Err(graph.error("only kerf.h can launch a reduction beside a window or another output"));
    }
    let mut checked = std::collections::HashSet::new();
    for step in graph.steps.iter().filter(|step| step.kernel.mark().is_none() || checked.insert(step.kernel.function)) {
        let elements = step.kernel.inputs.iter().chain(step.kernel.output());
        if let Some(size) = elements.filter_map(|it| it.size.most()).find(|&size| size > MAX_STAGED_ELEMENT_BYTES) {
            let limit = format!("beside a window or another output, the limit is {MAX_STAGED_ELEMENT_BYTES}");
            return Err(graph.error(format!("step '{}' has an element of {size} bytes; {limit}", step.name)));
        }
        check_windows(model, step)?;
        // The launch runs a reduction as it always does.
        if let Some((place, witness)) = proof.lasting_write(&step.kernel).filter(|_| step.kernel.reduction().is_none())
        {
            return Err(refuse_write(step, place, &witness));
        }
    }
    Ok(())
}

fn refuse_write(step: &Step, place: Storage, witness: &Witness) -> Error {
    let promise = if place == Storage::Unknown {
        ", or promise with the option assume-independent that it does no harm"
    } else {
        ""
    };
    let message = format!(
        "step '{}' writes {}, but a graph with a window or several outputs may compute an element twice; return that value instead{promise}",
        step.name,
        place.describe(witness)
    );
    Error::new(message).located(witness.location.clone()).located(step.kernel.location())
}

fn check_windows(model: &Model, step: &Step) -> Result<()> {
    if !step.kernel.has_window() {
        return Ok(());
    }
    let _scratch = Scratch::new(model.module);
    let body = ElementBody::as_written(&step.kernel, &model.optimizer).function;
    for (index, input) in step.kernel.inputs.iter().enumerate() {
        let (Some(window), Some(size)) = (input.reach.window(), input.size.most()) else { continue };
        if let Some((culprit, problem)) = windows::misuse(body, body.param(1 + index), window, size) {
            let message = format!("in step '{}', '{}' {problem}", step.name, step.kernel.name);
            return Err(Error::new(message).located(culprit.location()).located(step.kernel.location()));
        }
    }
    Ok(())
}

/// The fused kernel's inputs and their parameters. It takes each as the first step that uses it does.
pub fn inputs_of(graph: &Graph) -> Result<(Vec<Element>, Vec<Param>)> {
    let (mut elements, mut params, first) = (Vec::new(), Vec::new(), &graph.steps[0].kernel);
    for (input, declared) in graph.inputs.iter().enumerate() {
        if first.mark().is_some() {
            // Every input of a thunk is a pointer, as its first parameter is.
            elements.push(declared.clone());
            params.push(first.function.param(0));
            continue;
        }
        let user = graph
            .steps
            .iter()
            .find_map(|step| Some((&step.kernel, step.operands.iter().position(|&it| it == Node::Input(input))?)));
        let (kernel, position) =
            user.ok_or_else(|| graph.error(format!("no step takes its input number {}", input + 1)))?;
        let (taken, before) =
            (&kernel.inputs[position], kernel.inputs[..position].iter().map(Element::param_count).sum());
        elements.push(Element { size: declared.size, ..taken.clone() });
        params.extend(kernel.input_params().into_iter().skip(before).take(taken.param_count()));
    }
    Ok((elements, params))
}

/// Each value gets a slot on the stack, which SROA turns into registers.
pub fn define(fused: &Kernel, graph: &Graph) {
    let builder = Builder::define(fused.function);
    let specials = SpecialValues::of(fused.function, fused.specials);
    let mut params = fused.input_params().into_iter().map(|param| param.value());
    let mut inputs = Vec::new();
    for input in &fused.inputs {
        let (size, first) = (input.size.most().expect("an element of known size"), params.next().expect("a parameter"));
        if input.passing == Passing::Indirect {
            inputs.push(Memory::at(first, size, 1));
            continue;
        }
        let slot = Memory::on_stack(
            &builder,
            size.max(2 * SECOND_HALF).max(builder.module().data_layout().alloc_size(first.ty())),
            input.align,
        );
        slot.store(&builder, first, 0);
        if let Passing::Split(..) = input.passing {
            slot.store(&builder, params.next().expect("a parameter for each half"), SECOND_HALF);
        }
        inputs.push(Memory::at(slot.address, size, input.align));
    }

    let mut results: Vec<Option<Memory>> = Vec::new();
    let mut returned = None;
    for (index, step) in graph.steps.iter().enumerate() {
        let memory = |&operand: &Node| match operand {
            Node::Input(input) => inputs[input],
            Node::Step(step) => results[step].expect("a value with elements"),
        };
        let operands: Vec<_> = step.operands.iter().map(memory).collect();
        let own = step
            .kernel
            .output()
            .map(|_| graph.shape(Node::Step(index)))
            .map(|it| Memory::on_stack(&builder, it.size, it.align));
        match (own, graph.outputs == [Node::Step(index)]) {
            (Some(own), is_output) => {
                builder.memset_zero(own.address, own.size, own.align);
                step.kernel.call(&builder, Some(own), &operands, specials);
                if let Some(target) = rounding::hiding_target(step.kernel.function).filter(|_| !is_output) {
                    rounding::hide_in(&builder, target, index, own, graph.shape(Node::Step(index)).size);
                }
                returned = if is_output { Some(own) } else { returned };
            }
            (None, true) => {
                step.kernel.call(&builder, Some(Memory::at(fused.function.param(0).value(), 0, 1)), &operands, specials)
            }
            (None, false) => {}
        }
        results.push(own);
    }
    match (returned, fused.output()) {
        (Some(result), Some(output)) if output.passing != Passing::Indirect => {
            builder.ret(output.arguments(&builder, result)[0])
        }
        (Some(result), _) => {
            builder.memcpy(fused.function.param(0).value(), result.address, result.size, 1);
            builder.ret_void();
        }
        (None, _) => builder.ret_void(),
    }
}
