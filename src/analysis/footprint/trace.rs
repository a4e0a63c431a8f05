//! Walks a function once, in dominance order, to find the address and the guards of each access.

use std::cell::OnceCell;

use super::algebra::{Atoms, Ceiling, Condition, Kind, MAX_MAIN_LOOPS, Poly, View};
use super::effects::{Effects, Object, Touch};
use super::guards::Guards;
use super::induction;
use super::overlap::Span;
use super::values::Values;
use crate::llvm::{Block, Flow, Function, Inst, Opcode, Value};

pub struct Footprint<'a> {
    pub function: Function,
    pub effects: Effects,
    pub flow: Flow,
    /// The headers of the loops that [`Kind::Iteration`] counts, each inside the one before.
    pub main_loops: Vec<Block>,
    /// What the launch must satisfy for the loops' counters not to overflow.
    pub conditions: Vec<Ceiling>,
    pub(super) atoms: &'a Atoms,
    values: Values<'a>,
    pub(super) guards: Guards<'a>,
    /// One for each touch.
    spans: Vec<OnceCell<Option<Span<'a>>>>,
}

impl<'a> Footprint<'a> {
    /// `is_stable` says which objects keep their contents throughout the plan. Each main loop is the first at its depth
    /// around a touch of the highest `interest`.
    pub fn new(
        function: Function,
        effects: Effects,
        atoms: &'a Atoms,
        is_stable: impl Fn(Object) -> bool,
        interest: impl Fn(&Touch) -> u32,
    ) -> Footprint<'a> {
        let flow = function.flow();
        let mut main_loops = Vec::new();
        while main_loops.len() < MAX_MAIN_LOOPS {
            let next_loop =
                |touch: &Touch| loops_around(&flow, touch.inst.block()).strip_prefix(&main_loops[..])?.first().copied();
            let in_loops = effects.touches.iter().rev().filter_map(|touch| Some((touch, next_loop(touch)?)));
            let Some((_, header)) = in_loops.max_by_key(|(touch, _)| interest(touch)) else { break };
            main_loops.push(header);
        }
        let mut values = Values::new(atoms, function, &effects, is_stable);
        let (mut guards, mut conditions) = (Guards::new(atoms), Vec::new());
        for (&block, place) in &flow {
            guards.enter(block, place.dominator);
            if place.header == Some(block) {
                let level = main_loops.iter().position(|&header| header == block);
                let known = induction::solve(&mut values, &flow, block, &guards, level);
                guards.add(block, known.invariants);
                conditions.extend(known.conditions);
            }
            for inst in block.instructions() {
                values.evaluate(inst);
            }
            if let Some(tested) = block.terminator().and_then(|last| last.condition()) {
                guards.tests.insert(block, values.condition(tested));
            }
        }
        let spans = effects.touches.iter().map(|_| OnceCell::new()).collect();
        Footprint { function, effects, flow, main_loops, conditions, atoms, values, guards, spans }
    }

    /// Of the touch with this index; `None` if its extent is unknown.
    pub fn span(&self, touch: usize) -> Option<&Span<'a>> {
        let compute = || {
            let Touch { inst, address, size, .. } = self.effects.touches[touch];
            let (size, prover, mut conditions) = (size?, self.guards.prover(inst.block()), Vec::new());
            let offset = prover.resolve_without_overflow(&self.values.view(address, View::Signed), &mut conditions);
            if offset.is_lost() { None } else { Some(Span { offset, size, prover, conditions }) }
        };
        self.spans[touch].get_or_init(compute).as_ref()
    }

    /// What holds whenever `inst` runs.
    pub fn guards_of(&self, inst: Inst) -> &[Condition] {
        self.guards.of(inst.block())
    }

    /// How many of the main loops a block lies in.
    pub fn depth(&self, block: Block) -> usize {
        self.depth_in(&self.flow, block)
    }

    /// The same, by a later flow of the function.
    pub fn depth_in(&self, flow: &Flow, block: Block) -> usize {
        loops_around(flow, block).iter().zip(&self.main_loops).take_while(|(around, main)| around == main).count()
    }

    /// The arguments that are part of a divisor.
    pub fn divisor_arguments(&self) -> Vec<usize> {
        let divides = |inst: &Inst| matches!(inst.op(), Opcode::SDiv | Opcode::SRem | Opcode::UDiv | Opcode::URem);
        let divisions = self.function.instructions().filter(divides).filter_map(|inst| inst.as_binary());
        let divisors: Vec<_> = divisions.map(|division| self.values.number(division.right()).modular).collect();
        divisors.iter().flat_map(|divisor| self.atoms.arguments_in(divisor)).collect()
    }

    /// The arguments of 32 bits or more that a guard or an index of some touch reads as unsigned.
    pub fn unsigned_arguments(&self) -> Vec<usize> {
        let guards = self.effects.touches.iter().flat_map(|touch| self.guards_of(touch.inst));
        let argument = |atom| {
            let Kind::Wrap { view: View::Unsigned, value, .. } = &*self.atoms.kind(atom) else { return None };
            let Kind::Argument { index, bits: 32.. } = *self.atoms.kind(value.as_scaled_atom()?) else { return None };
            Some(index)
        };
        let offsets = (0..self.spans.len()).filter_map(|touch| Some(&self.span(touch)?.offset));
        guards.flat_map(Condition::polys).chain(offsets).flat_map(Poly::atoms).filter_map(argument).collect()
    }

    /// Whether an integer is `poly`, as far as its bits go.
    pub fn equals(&self, value: Value, poly: &Poly) -> bool {
        let Some(bits @ ..=64) = value.ty().int_bits() else { return false };
        self.atoms.modulo(bits, &(self.values.prover.resolve(&self.values.number(value).modular) - poly)).is_zero()
    }
}

/// Their headers, from the outermost.
fn loops_around(flow: &Flow, block: Block) -> Vec<Block> {
    let innermost = flow.get(&block).and_then(|place| place.header);
    let mut headers: Vec<_> = std::iter::successors(innermost, |header| flow[header].enclosing).collect();
    headers.reverse();
    headers
}
