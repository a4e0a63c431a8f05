//! Splits an accumulator that cannot run in lanes, so that the part which does not look at the data still can.
//!
//! ```text
//! body:      counts[(int)(logf(v) * k)] += 1;
//! producer:  bins[i] = (int)(logf(v) * k);     for a tile of elements, in a vector loop
//! consumer:  counts[bins[i]] += 1;             for the same tile, one by one
//! ```
//!
//! A value is *free* if neither it nor the way to it depends on the data. The producer computes all free values. The
//! consumer is the body, with a load in place of each free value that it would still need: those are the *cut*.

use std::collections::HashSet;

use indexmap::IndexSet;

use super::cost;
use super::row::KernelRow;
use super::setting::Setting;
use super::tuning::{self, Template};
use super::vector_loop::{self, LaneRequest, VectorLoop};
use crate::analysis::body::{self, ElementBody};
use crate::kernel::element::Kernel;
use crate::llvm::graph::reach;
use crate::llvm::{Block, Builder, Function, Inst, Opcode, Type, Value};
use crate::rewrite::lanes::Shape;

/// The elements of a tile. Its arrays stay in the first-level cache.
const TILE: u64 = 256;

const MAX_CUT: usize = 8;

/// For each value of the cut, the consumer must be spared so many instructions.
const LEAST_SAVING: u64 = 6;

/// Both functions take the body's parameters, and then an address for each value of the cut.
pub struct Feed {
    // Declared first, so that it goes before the function that it may call.
    pub producer: VectorLoop,
    _producer: Template,
    pub consumer: Template,
    cut: Vec<Type>,
}

impl Feed {
    /// The body writes nothing but its target.
    pub fn plan(kernel: &Kernel, body: ElementBody, setting: &Setting) -> Option<Feed> {
        let optimizer = &setting.model.optimizer;
        let whole = Template(body.function.clone_as(&format!("{}.whole", body.function.name())));
        body::scalarize(whole.0, optimizer);
        optimizer.run_on(whole.0, "mergereturn,loop-simplify,lcssa");
        if whole.0.is_irreducible() || whole.0.instructions().any(|inst| inst.is(Opcode::Alloca)) {
            return None;
        }
        let candidates = Dependence::of(whole.0).candidates();
        let trial = consumer_of(whole.0, &candidates, setting);
        let is_needed = |&(slot, _): &(usize, &usize)| trial.0.param(whole.0.param_count() + slot).is_used();
        let cut: Vec<_> = candidates.iter().enumerate().filter(is_needed).map(|(_, &position)| position).collect();
        let saving = cost::of(whole.0).saturating_sub(cost::of(trial.0));
        if !(1..=MAX_CUT).contains(&cut.len()) || saving < LEAST_SAVING * cut.len() as u64 {
            return None;
        }

        let instructions: Vec<_> = whole.0.instructions().collect();
        let types: Vec<_> = cut.iter().map(|&position| stored_type(instructions[position].ty())).collect();
        let layout = whole.0.module().data_layout();
        let arrays = types.iter().map(|&ty| Shape::Linear(layout.alloc_size(ty) as i64));
        let shapes: Vec<_> =
            [Shape::Uniform].into_iter().chain(vector_loop::element_shapes(kernel)).chain(arrays).collect();
        let scalar = producer_of(whole.0, &cut, setting);
        let request = LaneRequest {
            function: scalar.0,
            shapes: &shapes,
            fixed_count: None,
            open_loads: &vector_loop::no_open_loads,
        };
        let producer = VectorLoop::plan(&request, tuning::uses_math(kernel), setting).ok()?;
        if matches!(producer, VectorLoop::Lockstep(_)) && producer.scalar_part().is_some() {
            return None;
        }
        Some(Feed { producer, _producer: scalar, consumer: consumer_of(whole.0, &cut, setting), cut: types })
    }

    /// Calls `consume` with the bounds of each tile, and with a way to add one of its elements to some data.
    pub fn for_each_tile(&self, walk: &KernelRow, consume: impl FnOnce(Value, Value, &dyn Fn(Value, Value))) {
        let (row, builder) = (walk.row, &walk.row.builder);
        let arrays: Vec<_> = self.cut.iter().map(|ty| builder.alloca(ty.array(TILE), 64).named("cut")).collect();
        builder.for_step("tile", row.index(0), row.count, row.index(TILE), |first| {
            let end = builder.umin(builder.add_nuw(first, row.index(TILE)), row.count);
            let arguments = |target: Value, index: Value| {
                let place =
                    |(&ty, &array): (&Type, &Value)| builder.gep_inbounds(ty, array, &[builder.sub_nuw(index, first)]);
                [vec![target], walk.element_arguments(index), self.cut.iter().zip(&arrays).map(place).collect()]
                    .concat()
            };
            self.producer
                .emit(builder, "produce", first, end, |index| arguments(builder.context().ptr().zero(), index));
            consume(first, end, &|target, index| {
                builder.call(self.consumer.0, &arguments(target, index));
            });
        });
    }
}

/// What depends on a body's target.
struct Dependence {
    function: Function,
    values: IndexSet<Value>,
    /// The blocks after a branch that does.
    blocks: HashSet<Block>,
}

impl Dependence {
    fn of(function: Function) -> Dependence {
        let mut blocks = HashSet::new();
        let values = reach([function.param(0).value()], |value| {
            let mut next: Vec<_> = value.users().collect();
            if let Some(branch) = value.as_inst().filter(|&inst| inst.block().terminator() == Some(inst)) {
                let later = reach(branch.block().successors(), Block::successors);
                next.extend(
                    later
                        .into_iter()
                        .filter(|&it| blocks.insert(it))
                        .flat_map(Block::instructions)
                        .map(|it| it.value()),
                );
            }
            next
        });
        Dependence { function, values, blocks }
    }

    /// The positions of the free numbers that are computed at most once for an element.
    fn candidates(&self) -> Vec<usize> {
        let flow = self.function.flow();
        let is_candidate = |inst: Inst| {
            let is_number = inst.ty().is_float() || inst.ty().int_bits().is_some_and(|bits| bits <= 64);
            let is_once = flow.get(&inst.block()).is_some_and(|nesting| nesting.header.is_none());
            // The consumer widens an index for nothing, and the producer is then spared the wide vectors.
            let is_extension = matches!(inst.op(), Opcode::ZExt | Opcode::SExt);
            is_number && is_once && !is_extension && !self.values.contains(&inst.value())
        };
        self.function
            .instructions()
            .enumerate()
            .filter(|&(_, inst)| is_candidate(inst))
            .map(|(position, _)| position)
            .collect()
    }
}

fn stored_type(ty: Type) -> Type {
    ty.int_bits().map_or(ty, |bits| ty.context().int(bits.next_power_of_two().max(8)))
}

/// A copy with an address for each of these instructions, and the copy's instructions paired with them.
fn copy_with_places(whole: Function, suffix: &str, positions: &[usize]) -> (Template, Vec<(Inst, Value)>) {
    let copy =
        whole.clone_with_params(&format!("{}.{suffix}", whole.name()), &vec![whole.context().ptr(); positions.len()]);
    let instructions: Vec<_> = copy.instructions().collect();
    let places = copy.param_values().into_iter().skip(whole.param_count());
    (Template(copy), positions.iter().map(|&position| instructions[position]).zip(places).collect())
}

fn after(inst: Inst) -> Builder {
    let next = if inst.is(Opcode::Phi) { inst.block().first_non_phi() } else { inst.next() };
    Builder::before(next.expect("a block ends with a terminator"))
}

fn consumer_of(whole: Function, cut: &[usize], setting: &Setting) -> Template {
    let (consumer, places) = copy_with_places(whole, "consumer", cut);
    for (inst, place) in places {
        let builder = after(inst);
        let loaded = builder.load(stored_type(inst.ty()), place, 1);
        inst.replace_uses_with(builder.cast(Opcode::Trunc, loaded, inst.ty()));
    }
    setting.model.optimizer.run_on(consumer.0, "adce,loop(loop-deletion),adce");
    consumer
}

fn producer_of(whole: Function, cut: &[usize], setting: &Setting) -> Template {
    let (producer, places) = copy_with_places(whole, "producer", cut);
    let dependence = Dependence::of(producer.0);
    let exit = producer.0.append_block("produced");
    let at_exit = Builder::at_end(exit);
    for (inst, place) in places {
        let ty = stored_type(inst.ty());
        let slot = at_exit.alloca(ty, 1);
        let builder = after(inst);
        builder.store(builder.cast(Opcode::ZExt, inst.value(), ty), slot, 1);
        at_exit.store(at_exit.load(ty, slot, 1), place, 1);
    }
    at_exit.ret_void();

    // Each way ends where the data would first decide it.
    let is_end = |last: &Inst| last.is(Opcode::Return) || dependence.values.contains(&last.value());
    let free_blocks: Vec<_> =
        producer.0.blocks().filter(|block| *block != exit && !dependence.blocks.contains(block)).collect();
    let mut ends: Vec<_> = free_blocks.iter().filter_map(|block| block.terminator()).filter(is_end).collect();
    let joins_later =
        |last: &Inst| !is_end(last) && last.block().successors().any(|next| dependence.blocks.contains(&next));
    let edges: Vec<_> =
        free_blocks.iter().filter_map(|block| block.terminator()).filter(joins_later).map(Inst::block).collect();
    for from in edges {
        for to in from.successors().filter(|to| dependence.blocks.contains(to)).collect::<IndexSet<_>>() {
            ends.extend(from.split_edges(to).terminator());
        }
    }
    for last in ends {
        last.jump_instead(exit);
    }
    let is_left = |inst: &Inst| !dependence.blocks.contains(&inst.block()) && dependence.values.contains(&inst.value());
    let left: Vec<_> =
        producer.0.instructions().filter(is_left).filter(|it| it.block().terminator() != Some(*it)).collect();
    for inst in left.iter().filter(|inst| !inst.ty().is_void()) {
        inst.replace_uses_with(inst.ty().poison());
    }
    for inst in left {
        inst.erase();
    }
    setting.model.optimizer.run_on(producer.0, "simplifycfg,sroa,adce,loop(loop-deletion),simplifycfg,adce");
    producer
}
