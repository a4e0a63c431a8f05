//! Builds a fused element kernel. It takes its inputs as the first stage does, and yields as the last does.

use super::chain::{Chain, Link};
use super::requests::{self, Asker, Request};
use super::{graphs, rounding};
use crate::kernel::element::{
    Kernel, LARGE_ELEMENT_BYTES, Memory, Model, Passing, SECOND_HALF_ATTRIBUTE, SpecialValues, Specials, Symbolic,
    fused_body,
};
use crate::kernel::journal;
use crate::llvm::{Attr, AttrIndex, Attributed, Builder, Function, Remark, Value};

/// What the ABI needs to find a parameter. Other attributes state facts about one stage, such as `noalias`, which need
/// not hold for the chain.
const ABI_ATTRIBUTES: &[Attr] = &[
    Attr::StructRet,
    Attr::ByVal,
    Attr::Align,
    Attr::AlignStack,
    Attr::InReg,
    Attr::ZeroExt,
    Attr::SignExt,
    Attr::NoUndef,
];

pub fn apply(chain: &Chain, model: &mut Model) {
    let (request, graph) = (&chain.request, &chain.request.graph);
    let text = if let Asker::Text(text) = &request.asker { Some(text.as_str()) } else { None };
    if graph.is_staged() {
        return model.record_staged(&request.name, text);
    }
    let last = &graph.step(graph.outputs[0]).expect("an output is a step").kernel;
    let fused = declare(request, last, chain.links.is_some());
    match &chain.links {
        Some(links) => define(&fused, &request.stages, links),
        None => graphs::define(&fused, graph),
    }
    model.add_fused(&fused, &request.stages, last, request.marked());
    // A marked plan needs no entry: fusing turns its mark into a kernel's.
    if request.is_exported() {
        let stages: Vec<_> =
            text.map_or_else(|| request.stages.iter().map(|stage| stage.name.as_str()).collect(), |text| vec![text]);
        journal::record(model.module, &requests::journal_entry(&request.name, &stages));
    }
    let message = format!("'{}' fuses {} stages", request.name, request.stages.len());
    Remark::Applied("Fused").emit_at(fused.function, graph.location.clone().or(fused.location()).as_ref(), &message);
}

fn declare(request: &Request, last: &Kernel, is_chain: bool) -> Kernel {
    let (name, stages, first, is_marked_plan) =
        (&request.name, &request.stages, &request.stages[0], request.marked().is_some());
    let (inputs, input_params) = if is_chain {
        (first.inputs.clone(), first.input_params())
    } else {
        graphs::inputs_of(&request.graph).expect("a checked graph")
    };
    let context = first.function.context();
    let specials = stages.iter().fold(Specials::default(), |all, stage| all.union(stage.specials));
    let leading = last.yields_through_pointer().then(|| last.function.param(0));
    let borrowed: Vec<_> = leading.into_iter().chain(input_params).collect();
    let params: Vec<_> = borrowed.iter().map(|param| param.ty()).chain(specials.types(context)).collect();
    let result = if last.output().is_some() { last.function.return_type() } else { context.void() };

    let symbol = if is_marked_plan { fused_body(name) } else { Symbolic::Named(name.to_owned()) };
    let function = symbol.define(result.function(&params), first.function);
    function.set_calling_convention(first.function.calling_convention());
    for (index, param) in borrowed.iter().enumerate() {
        copy_abi(function, AttrIndex::Param(index), param.function(), AttrIndex::Param(param.index()));
    }
    if !result.is_void() {
        copy_abi(function, AttrIndex::Return, last.function, AttrIndex::Return);
    }

    let (name, yields) = (name.to_owned(), last.yields.clone());
    let fused = Kernel { name, function, inputs, specials, yields, origin: first.origin.clone() };
    if leading.is_some() {
        function.param(0).set_name(if last.reduction().is_some() { "accum" } else { "DataOut" });
    }
    let mut params = fused.input_params().into_iter();
    for input in &fused.inputs {
        params.next().expect("a parameter for each input").set_name("DataIn");
        if let Passing::Split(..) = input.passing {
            let second = params.next().expect("a parameter for each half");
            second.add_attribute(context.string_attribute(SECOND_HALF_ATTRIBUTE, ""));
        }
    }
    fused
}

fn copy_abi(function: Function, place: AttrIndex, source: Function, from: AttrIndex) {
    for attribute in ABI_ATTRIBUTES.iter().filter_map(|&name| source.attribute(from, name)) {
        function.add_attribute(place, attribute);
    }
}

/// One slot for all of a chain's large elements, which would otherwise overflow the stack. A thunk of `kerf.h` may have
/// its result where its input is.
fn shared_temporary(builder: &Builder, first: &Kernel, links: &[Link]) -> Option<Value> {
    first.mark()?;
    let shapes = links.iter().filter_map(|link| match *link {
        Link::Temporary { size, align, .. } if size >= LARGE_ELEMENT_BYTES => Some((size, align)),
        _ => None,
    });
    let (size, align) = shapes.reduce(|most, next| (most.0.max(next.0), most.1.max(next.1)))?;
    Some(builder.stack_slot(size, align))
}

fn define(fused: &Kernel, stages: &[Kernel], links: &[Link]) {
    let builder = Builder::define(fused.function);
    let specials = SpecialValues::of(fused.function, fused.specials);
    let call = |stage: &Kernel, target: Option<Value>, inputs: Vec<Value>| {
        let pointer = target.filter(|_| stage.yields_through_pointer());
        let args = [Vec::from_iter(pointer), inputs, specials.select(stage.specials)].concat();
        builder.call(stage.function, &args).value()
    };

    let shared = shared_temporary(&builder, &stages[0], links);
    let mut inputs: Vec<_> = fused.input_params().iter().map(|param| param.value()).collect();
    for (index, (stage, link)) in stages.iter().zip(links).enumerate() {
        let hiding = rounding::hiding_target(stage.function);
        inputs = match link {
            Link::Value => {
                let result = call(stage, None, inputs);
                vec![hiding.map_or(result, |target| target.opaque_copy(&builder, result, index))]
            }
            Link::Temporary { size, align, input } => {
                let temporary = match shared.filter(|_| *size >= LARGE_ELEMENT_BYTES) {
                    Some(address) => Memory::at(address, *size, *align),
                    None => Memory::on_stack(&builder, *size, *align),
                };
                if !stage.output().is_some_and(|output| output.fills(&builder, *size)) {
                    // The next stage may load the whole slot as one `noundef` value.
                    builder.memset_zero(temporary.address, temporary.size, temporary.align);
                }
                let result = call(stage, Some(temporary.address), inputs);
                if !stage.yields_through_pointer() {
                    temporary.store(&builder, result, 0);
                }
                if let Some(target) = hiding {
                    rounding::hide_in(&builder, target, index, temporary, *size);
                }
                // Nothing reads the temporary again, so the next stage may have it without a copy.
                if input.passing == Passing::Indirect {
                    vec![temporary.address]
                } else {
                    input.arguments(&builder, temporary)
                }
            }
        };
    }
    let target = fused.yields_through_pointer().then(|| fused.function.param(0).value());
    let result = call(&stages[stages.len() - 1], target, inputs);
    if fused.function.return_type().is_void() { builder.ret_void() } else { builder.ret(result) }
}
