//! Builds the step: the accumulator as one function, in the form that the proofs expect.

use super::dataflow::Dataflow;
use super::{branches, extremes, packed, promotions};
use crate::analysis::body::{self, Purpose};
use crate::analysis::effects::{Effects, Storage};
use crate::analysis::origin::{Origins, Root};
use crate::analysis::reachability::with_callees;
use crate::kernel::element::{Kernel, Memory, Reduction, SpecialValues, Specials};
use crate::llvm::{
    Attr, Builder, Error, Function, Inst, MemIntrinsic, Metadata, Opcode, Optimizer, Result, Store, Value,
};

/// Larger data is left in memory, and so is a larger struct that is copied into it.
const MAX_SPLIT_BYTES: u64 = 1024;

/// Removes ABI traffic and short loops. InstCombine is left out, since it erases the lengths of arrays.
const UNROLL: &str = "sroa,early-cse,simplifycfg,loop(loop-rotate),\
    loop-unroll<O2;no-partial;no-peeling;no-runtime>,sroa,early-cse<memssa>,simplifycfg";

/// The accumulator in each form that is worth a proof, the likelier first. Neither is [`standardize`]d yet.
pub fn forms(kernel: &Kernel, reduction: &Reduction, optimizer: &Optimizer) -> Vec<Function> {
    let in_memory = unrolled(kernel, reduction, false, optimizer);
    if reduction.size > MAX_SPLIT_BYTES || needs_address(in_memory) {
        return vec![in_memory];
    }
    let in_registers = unrolled(kernel, reduction, true, optimizer);
    erase_unchanged_fields(in_registers, reduction);
    vec![in_registers, in_memory]
}

/// Brings one of the [`forms`] into the shape that the proofs expect.
pub fn standardize(step: Function, reduction: &Reduction, optimizer: &Optimizer) {
    body::scalarize(step, optimizer);
    while merge_repeated_calls(step) {
        optimizer.run_on(step, "early-cse<memssa>");
    }
    share_widened_indices(step, optimizer);
    Dataflow::of(step, reduction).note_offsets();
    branches::remove(step, reduction);
    optimizer.run_on(step, "simplifycfg,early-cse<memssa>,dse");
    // The first round also resolves choices between addresses, as in `std::min`, and so brings more fields into sight.
    for _ in 0..2 {
        packed::unpack(&Dataflow::of(step, reduction));
        let dataflow = Dataflow::of(step, reduction);
        dataflow.note_offsets();
        promotions::undo(&dataflow);
        body::flatten(step, Purpose::Whole, optimizer);
    }
    body::scalarize(step, optimizer);
    extremes::spell_out(&Dataflow::of(step, reduction));
}

/// With `in_registers`, the accumulator works on a copy of the data. SROA splits that into fields, however the source
/// passes and assigns structs, and leaves one load and one store for each.
fn unrolled(kernel: &Kernel, reduction: &Reduction, in_registers: bool, optimizer: &Optimizer) -> Function {
    let context = kernel.function.context();
    let step = body::helper_function(kernel.function, "step", &body::param_types(kernel));
    step.param(0).add_flag(Attr::NoAlias);
    if let Some(parameters) = kernel.mark().and_then(|mark| mark.parameters) {
        let param = step.param(1 + kernel.inputs.len());
        param.add_flag(Attr::NoAlias);
        param.add_attribute(context.int_attribute(Attr::Dereferenceable, parameters.size));
        param.add_attribute(context.int_attribute(Attr::Align, parameters.align));
    }

    let builder = Builder::define(step);
    let data = Memory::at(step.param(0).value(), reduction.size, reduction.align);
    let input = |(index, input)| body::element_at(step.param(index + 1), input, input.align);
    let inputs: Vec<_> = kernel.inputs.iter().enumerate().map(input).collect();
    let specials = SpecialValues::of(step, Specials::ALL);
    if in_registers {
        let copy = Memory::on_stack(&builder, reduction.size, reduction.align);
        builder.memcpy(copy.address, data.address, data.size, data.align);
        kernel.call(&builder, Some(copy), &inputs, specials);
        builder.memcpy(data.address, copy.address, data.size, data.align);
    } else {
        kernel.call(&builder, Some(data), &inputs, specials);
    }
    builder.ret_void();

    body::inline(step, Purpose::Whole);
    for inst in step.instructions() {
        // Clang forbids unrolling at -O1, which must not change what is proved.
        inst.set_metadata("llvm.loop", Metadata::NULL);
        // An assumption about the plain loop's data need not hold for a part's.
        if inst.as_call().is_some_and(|call| call.is_intrinsic("llvm.assume") || call.is_intrinsic("llvm.lifetime")) {
            inst.erase();
        }
    }
    optimizer.run_on(step, UNROLL);
    if split_copies(step) {
        optimizer.run_on(step, UNROLL);
    }
    step
}

/// Whether the step indexes the data, or lets its address out, so that a copy would not do.
fn needs_address(step: Function) -> bool {
    let origins = Origins::of(step);
    let geps = step.instructions().filter_map(|inst| inst.as_gep()).filter(|gep| gep.ty().is_pointer());
    let indexed = geps.filter(|gep| !gep.indices().all(Value::is_constant)).map(|gep| gep.value());
    let escaped = origins.escapes().iter().map(|(edge, _)| edge.value());
    origins.roots(indexed.chain(escaped)).contains(&Root::Argument(step.param(0)))
}

/// In `MAX(*most, sqrtf(v))`, LLVM keeps both calls for the sake of `errno`, though the second adds nothing to it.
/// Returns whether it removed any.
fn merge_repeated_calls(step: Function) -> bool {
    let (flow, mut first_calls, mut has_merged) = (step.flow(), Vec::<Inst>::new(), false);
    for call in flow.keys().flat_map(|block| block.instructions()).filter(|&inst| branches::is_mathematical(inst)) {
        let dominators = || std::iter::successors(Some(call.block()), |block| flow[block].dominator);
        let is_same =
            |first: &&Inst| first.operands().eq(call.operands()) && dominators().any(|it| it == first.block());
        match first_calls.iter().find(is_same) {
            Some(first) => {
                call.replace_with(first.value());
                has_merged = true;
            }
            None => first_calls.push(call),
        }
    }
    has_merged
}

/// In `t[k] = c ? t[k] + v : t[k]`, each side widens `k` for itself, which would make three different indices of it.
fn share_widened_indices(step: Function, optimizer: &Optimizer) {
    let is_widened_index = |inst: &Inst| {
        (inst.is(Opcode::ZExt) || inst.is(Opcode::SExt)) && inst.users().any(|user| user.is(Opcode::GetElementPtr))
    };
    for index in step.instructions().filter(is_widened_index).collect::<Vec<_>>() {
        let Some(source) = index.as_cast().and_then(|cast| cast.source().as_inst()) else {
            index.move_to_start();
            continue;
        };
        if let Some(place) = if source.as_phi().is_some() { source.block().first_non_phi() } else { source.next() }
            && place != index
        {
            index.move_before(place);
        }
    }
    optimizer.run_on(step, "early-cse<memssa>");
}

/// Turns each `memcpy` of the data's bytes, or of a stack slot's that it exchanges bytes with, into loads and stores.
/// SROA leaves one for the fields that the accumulator only ever copies. Returns whether there were any.
fn split_copies(step: Function) -> bool {
    let origins = Origins::of(step);
    let length = |copy: &MemIntrinsic| copy.length().as_u64().filter(|&bytes| bytes <= MAX_SPLIT_BYTES);
    let copies = step.calls().filter(|call| call.is_intrinsic("llvm.memcpy") && !call.is_volatile());
    let mut copies: Vec<_> =
        copies.filter_map(|call| call.as_mem_intrinsic()).filter(|it| length(it).is_some()).collect();
    let roots = |copy: &MemIntrinsic| origins.roots(copy.source().into_iter().chain([copy.destination()]));

    let (mut carriers, mut chosen) = (vec![Root::Argument(step.param(0))], Vec::new());
    while let Some(index) = copies.iter().position(|copy| roots(copy).iter().any(|root| carriers.contains(root))) {
        let copy = copies.remove(index);
        carriers.extend(roots(&copy).into_iter().filter(|root| matches!(root, Root::Alloca(_))));
        chosen.push(copy);
    }
    for copy in &chosen {
        let (builder, bytes) = (Builder::before(copy.inst()), length(copy).unwrap_or(0));
        let [to, from] = [0, 1].map(|side| Memory::at(copy.arg(side), bytes, copy.argument_align(side)));
        // A `long` must stay whole. `packed` takes apart a word that turns out to be two members.
        let widest = if to.align.min(from.align) >= 8 { 3 } else { 2 };
        let word = 1 << bytes.trailing_zeros().min(widest);
        for offset in (0..bytes).step_by(word) {
            to.store(&builder, from.load(&builder, step.context().int(8 * word as u32), offset), offset);
        }
        copy.erase();
    }
    !chosen.is_empty()
}

/// Where each field is stored just once, a store of the field's own value does nothing.
fn erase_unchanged_fields(step: Function, reduction: &Reduction) {
    let dataflow = Dataflow::of(step, reduction);
    let is_unchanged =
        |&store: &Store| dataflow.is_old_value(store.stored_value(), store) && dataflow.is_undisturbed(&[store]);
    for store in dataflow.stores().filter(is_unchanged).collect::<Vec<_>>() {
        store.erase();
    }
}

/// Fails unless the order of the elements, and the thread that takes one, show in the data alone.
pub fn check_effects(function: Function) -> Result<()> {
    let effects = Effects::of(function);
    // As in a map, each thread has an `errno` of its own.
    let is_shared = |place: &Storage| {
        *place != Storage::Param(0) && (*place != Storage::Hidden || effects.reads.contains_key(place))
    };
    if let Some((place, witness)) = effects.writes.iter().find(|(place, _)| is_shared(place)) {
        return Err(Error::new(format!("it may write {}", place.describe(witness))).located(witness.location.clone()));
    }
    let mut all = with_callees([function]).into_iter().flat_map(Function::instructions);
    if let Some(inst) = all.find(|inst| inst.is_volatile() || inst.is_atomic()) {
        return Err(Error::new("it has a volatile or atomic access").located(inst.location()));
    }
    let is_per_thread = |place: &Storage| matches!(place, Storage::Global(global) if global.is_thread_local());
    match effects.reads.iter().find(|(place, _)| is_per_thread(place)) {
        Some((place, witness)) => {
            let message = format!("it reads {}, which each thread has a copy of", place.describe(witness));
            Err(Error::new(message).located(witness.location.clone()))
        }
        None => Ok(()),
    }
}
