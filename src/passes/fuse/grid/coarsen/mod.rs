//! Lets each work-item of a fused kernel stand for several neighbours in dimension 0, so that it can use wide accesses.
//!
//! ```text
//! before:  if (i < n) y[i] = f(x[i]);
//! after:   if (4 * i + 3 < n && aligned) { load x[4i .. 4i+3]; f four times; store y[4i .. 4i+3] }
//!          else for (j = 0; j < 4; ++j) the old body for work-item 4 * i + j
//! ```
//!
//! A buffer is widened if each work-item touches only its own element, is sure to touch all of it under guards that can
//! be tested ahead, and writes all of it or nothing. Other buffers are accessed as before.

mod emit;

use std::collections::{BTreeSet, HashSet};

use indexmap::IndexSet;

use super::assemble::{TIDY, redirect};
use super::binding::Binding;
use super::facts::Facts;
use super::normal_form::{share_reads, simplify};
use crate::analysis::footprint::algebra::{Atoms, Condition, Id, Poly, Prover};
use crate::analysis::footprint::{Coverage, Effects, Footprint, Object, Span, Touch};
use crate::analysis::origin::AccessKind;
use crate::kernel::fusion::Contract;
use crate::kernel::grid::ArgumentKind;
use crate::kernel::launch_condition::LaunchCondition;
use crate::llvm::{Builder, Error, Function, Inst, Opcode, Optimizer, Result, Type, Value};
use crate::rewrite::tile::{self, Tile};
use crate::target::queries::{Dimension, Query, Read};
use crate::target::spir;
use emit::{Emitter, Linear};

/// The most that one work-item keeps of one buffer.
const MAX_TILE_BYTES: u64 = 256;

/// A buffer whose element `i` is work-item `i`'s.
struct Strip {
    param: usize,
    start: Linear,
    element: Type,
    align: u64,
    /// The index of each touch, and its offset within the element.
    touches: Vec<(usize, u64)>,
    /// Each is at least zero if the whole element is touched, and no index of it wraps.
    guards: Vec<Linear>,
}

/// Adds to the contract what the proof asks of the launch.
pub fn coarsen(
    kernel: Function,
    binding: &Binding,
    facts: &Facts,
    contract: &mut Contract,
    optimizer: &Optimizer,
) -> Result<()> {
    let (context, target, factor) = (kernel.context(), binding.target, binding.plan.coarsening);
    let atoms = facts.atoms(binding.parameters().map(|(_, name)| name));
    simplify(kernel, optimizer);
    // Both bodies take the work-item and the group size. The wide one also takes the element of each parameter.
    let mut extra = vec![context.i32(); 2];
    let narrow = trace(kernel.clone_with_params("", &extra), &atoms)?;
    extra.extend(kernel.params().map(|_| context.ptr_in(target.spaces.private)));
    let wide = trace(kernel.clone_with_params("", &extra), &atoms)?;
    check_independence(&narrow.effects)?;

    let strips = strips(&wide, &atoms, binding)?;
    for condition in LaunchCondition::tightest(wide.conditions.iter().map(|ceiling| &ceiling.condition)) {
        if !contract.conditions.contains(&condition) {
            contract.conditions.push(condition);
        }
    }

    let emitter = Emitter { builder: restart(kernel), target, atoms: &atoms, effects: &narrow.effects, factor };
    let builder = &emitter.builder;
    let tiles: Vec<_> = strips.iter().map(|strip| tile_of(strip, &wide, &emitter)).collect();
    let is_full = strips.iter().flat_map(|strip| &strip.guards).map(|guard| emitter.holds_for_all(guard));
    let is_full = is_full.fold(context.i1().const_int(1), |all, each| builder.and(all, each));
    let group_size = emitter.id(Id::GroupSize, 0);
    let arguments = |lane| [kernel.param_values(), vec![emitter.item(lane), group_size]].concat();
    let run_wide = |lane: u32, elements: &[Value]| {
        let mut slots = vec![extra[2].poison(); kernel.param_count()];
        for (strip, &element) in strips.iter().zip(elements) {
            slots[strip.param] = element;
        }
        builder.call(wide.function, &[arguments(builder.i32(lane)), slots].concat());
    };
    // SPIR-V's logical pointers have no address to test, and its drivers need no promise to merge accesses.
    let tests_alignment = target != &spir::TARGET;
    tile::run(builder, &tiles, factor, is_full, tests_alignment, run_wide, |lane| {
        builder.call(narrow.function, &arguments(lane));
    });
    builder.ret_void();

    for body in [&narrow, &wide] {
        renumber(body, kernel.param_count(), &atoms, factor);
    }
    for strip in &strips {
        let element = wide.function.param(kernel.param_count() + 2 + strip.param).value();
        for &(touch, offset) in &strip.touches {
            redirect(&wide.effects.touches[touch], element, offset);
        }
    }
    finish(kernel, [narrow.function, wide.function], optimizer);
    Ok(())
}

fn trace(body: Function, atoms: &Atoms) -> Result<Footprint<'_>> {
    let effects = Effects::of(body, (0..body.param_count()).collect())?;
    let written: HashSet<_> = effects.touches.iter().filter(|touch| touch.writes()).map(|touch| touch.object).collect();
    Ok(Footprint::new(body, effects, atoms, |object| !written.contains(&object), |_| 0))
}

/// Running work-items one after another is a legal schedule only if none waits for another.
fn check_independence(effects: &Effects) -> Result<()> {
    let is_followed = |read: &Read| matches!(read.dimension, Dimension::Constant(_)) || read.query == Query::WorkDim;
    let touching = |test: fn(&&Touch) -> bool| effects.touches.iter().find(test).map(|touch| touch.inst);
    let obstacles = [
        (effects.collectives.first().copied(), "a barrier or another operation of a whole group"),
        (touching(|touch| touch.is_local), "local memory"),
        (touching(|touch| touch.kind == AccessKind::Update), "an atomic or volatile access"),
        (effects.opaque_calls.first().copied(), "a call that may ask which work-item runs it"),
        (effects.reads.iter().find(|(_, read)| !is_followed(read)).map(|read| read.0), "a linear or sub-group id"),
    ];
    let Some((inst, what)) = obstacles.into_iter().find_map(|(inst, what)| Some((inst?, what))) else { return Ok(()) };
    Err(Error::new(format!("a kernel with {what} cannot be coarsened; remove 'coarsen'")).located(inst.location()))
}

fn strips(body: &Footprint, atoms: &Atoms, binding: &Binding) -> Result<Vec<Strip>> {
    let (mut strips, mut guards) = (Vec::new(), Vec::new());
    for (param, (_, name)) in binding.parameters().enumerate() {
        if !matches!(name.slot.kind, ArgumentKind::Buffer(_)) {
            continue;
        }
        let Some(strip) = strip(body, atoms, param, binding.plan.coarsening) else { continue };
        // The two sides of a branch cannot both be the fast path.
        let (known, own) = (Prover::new(atoms, &guards), conditions_of(&strip.guards));
        if !own.iter().any(|guard| known.refutes(guard)) {
            log::debug!("  '{}' gets wide accesses", name.text);
            guards.extend(own);
            strips.push(strip);
        }
    }
    let why = "in no buffer does each work-item touch just the whole element at its global id, outside any loop and \
               under guards that use only ids and integer arguments";
    if strips.is_empty() {
        return Err(Error::new(format!("there is nothing to widen: {why}; remove 'coarsen'")));
    }
    Ok(strips)
}

fn conditions_of(guards: &[Linear]) -> Vec<Condition> {
    guards.iter().map(|guard| Condition::NonNegative(guard.poly.clone())).collect()
}

fn strip(body: &Footprint, atoms: &Atoms, param: usize, factor: u32) -> Option<Strip> {
    // 1. Every access is a plain load or store within one element: `size` bytes at `size * global_id(0) + rest`.
    let all = &body.effects.touches;
    let own = (0..all.len()).filter(|&index| all[index].object == Object::Argument(param));
    let plain = |index: usize| Some((index, all[index].operand.and(all[index].inst.access()).and(body.span(index))?));
    let spans = own.map(plain).collect::<Option<Vec<_>>>()?;
    let &(first, lowest) = spans.iter().min_by_key(|(_, span)| span.offset.constant_term())?;
    let start = Linear::of(atoms, &lowest.offset)?;
    let size = u64::try_from(start.slope).ok().filter(|&size| size <= MAX_TILE_BYTES / u64::from(factor))?;
    let place = |offset: &Poly| u64::try_from((offset - &lowest.offset).as_constant()?).ok();
    let within = |&(index, span): &(usize, &Span)| {
        Some((index, place(&span.offset).filter(|offset| offset.saturating_add(span.size) <= size)?))
    };
    let touches = spans.iter().map(within).collect::<Option<Vec<_>>>()?;

    // 2. The guards that all accesses have, and that can be computed ahead of the body, will select the wide path.
    let is_common = |fact: &&Poly| spans.iter().all(|(_, span)| span.prover.non_negative(fact));
    let testable = |fact: &Poly| Linear::of(atoms, fact).filter(|guard| guard.comparison(atoms).is_some());
    let mut guards: Vec<_> = lowest.prover.facts().iter().filter(is_common).filter_map(testable).collect();
    // An unsigned index wraps in the smallest launch, if a negative offset is added to it.
    for ceiling in spans.iter().flat_map(|(_, span)| &span.conditions).collect::<IndexSet<_>>() {
        guards.push(testable(&ceiling.slack)?);
    }
    // 3. Under those guards the whole element is written, or else read, so a wide access touches no byte too many.
    let coverage = Coverage::new(body, &conditions_of(&guards));
    let is_written = touches.iter().any(|&(index, _)| all[index].writes());
    let bytes = |&(index, offset): &(usize, u64)| offset..offset + all[index].size.unwrap_or(0);
    let is_covered = |byte: u64| {
        let covering = touches.iter().filter(|each| all[each.0].writes() == is_written && bytes(each).contains(&byte));
        coverage.passes(&covering.map(|&(index, _)| all[index].inst).collect(), None)
    };
    let cuts: BTreeSet<_> = touches.iter().map(bytes).flat_map(|bytes| [bytes.start, bytes.end]).collect();
    if !cuts.range(..size).copied().all(is_covered) {
        return None;
    }

    let (inst, layout) = (all[first].inst, body.function.module().data_layout());
    let scalar = inst.access()?.1.scalar();
    let is_usable = (scalar.is_float() || scalar.int_bits().is_some_and(|bits| bits >= 8)) && {
        let width = layout.store_size(scalar);
        width.is_power_of_two() && width <= 8 && size % width == 0
    };
    let element = if is_usable { scalar } else { scalar.context().i8() };
    Some(Strip { param, start, element, align: layout.store_size(element).min(inst.align()), touches, guards })
}

fn tile_of(strip: &Strip, body: &Footprint, emitter: &Emitter) -> Tile {
    let (builder, touches) = (&emitter.builder, || strip.touches.iter().map(|&(index, _)| body.effects.touches[index]));
    let buffer = builder.function().param(strip.param).value();
    Tile {
        address: builder.gep(builder.context().i8(), buffer, &[emitter.poly(&strip.start.poly, 0)]),
        scalar: strip.element,
        element_bytes: strip.start.slope as u64,
        align: strip.align,
        is_read: touches().any(|touch| !touch.writes()),
        is_written: touches().any(|touch| touch.writes()),
    }
}

/// Gives a kernel a new entry block, which leaves its old body unreachable.
fn restart(kernel: Function) -> Builder {
    let builder = Builder::at_end(kernel.append_block("entry"));
    let old = kernel.entry();
    builder.block().move_after(old);
    old.move_after(builder.block());
    builder
}

/// Makes a body the work-item that its parameter `item` names, in a range with `factor` times the work-groups.
fn renumber(body: &Footprint, item: usize, atoms: &Atoms, factor: u32) {
    let (global_id, [item, group_size]) =
        (atoms.global_id(0), [item, item + 1].map(|i| body.function.param(i).value()));
    let replace = |inst: Inst, make: &dyn Fn(&Builder) -> Value| {
        let builder = Builder::before(inst.block().first_non_phi().filter(|_| inst.is(Opcode::Phi)).unwrap_or(inst));
        inst.replace_uses_with(builder.zext_or_trunc(make(&builder), inst.ty()));
    };
    let whole: Vec<_> = body.function.instructions().filter(|inst| body.equals(inst.value(), &global_id)).collect();
    for inst in whole {
        replace(inst, &|_| item);
    }
    for &(inst, read) in body.effects.reads.iter().filter(|(_, read)| read.dimension == Dimension::Constant(0)) {
        match read.query {
            Query::LocalId => replace(inst, &|builder| builder.urem(item, group_size)),
            Query::GroupId => replace(inst, &|builder| builder.udiv(item, group_size)),
            Query::NumGroups | Query::FullGroups | Query::GlobalSize => {
                replace(inst, &|builder| {
                    builder.mul(builder.copy_of(inst).value(), inst.ty().const_int(factor.into()))
                });
            }
            _ => {}
        }
    }
}

fn finish(kernel: Function, bodies: [Function; 2], optimizer: &Optimizer) {
    kernel.inline_calls(usize::MAX, |_, callee| bodies.contains(&callee));
    for body in bodies {
        body.erase();
    }
    optimizer.run_on(kernel, "simplifycfg");
    share_reads(kernel);
    optimizer.run_on(kernel, &format!("{TIDY},linear-instcombine,simplifycfg"));
}
