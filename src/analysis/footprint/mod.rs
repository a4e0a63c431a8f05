//! Access footprints: which bytes of which buffer each work-item of a kernel touches, and under which guards.
//!
//! ```text
//! if (x < w && y < h) out[y * w + x] = 0;
//!
//! writes 4 bytes of 'out' at 4 * w * global_id(1) + 4 * global_id(0)
//!     where w - global_id(0) - 1 >= 0 and h - global_id(1) - 1 >= 0
//! ```
//!
//! The kernels of one plan number their parameters alike and share one table of [`Atoms`], so their footprints can be
//! compared: [`overlap`] says who may touch the same byte, and [`Coverage`] whether a byte is sure to be written.
//! A function must have its calls inlined and its variables in registers, and rotated loops show the most.

pub mod algebra;
mod assembly;
mod calls;
mod coverage;
mod effects;
mod guards;
mod induction;
mod overlap;
mod values;

use std::cell::OnceCell;
use std::rc::Rc;

pub use calls::{library_name, may_synchronise};
pub use coverage::Coverage;
pub use effects::{Effects, Object, Touch, is_dispatch_data};
pub use overlap::{Sharing, overlap};

use crate::llvm::{Block, Flow, Function, Inst, Value};
use algebra::{Atoms, Ceiling, Condition, Kind, Poly, Prover, View};
use guards::Guards;
use values::Values;

pub struct Footprint<'a> {
    pub function: Function,
    pub effects: Effects,
    pub flow: Flow,
    /// The header of the loop that [`Kind::Iteration`] counts.
    pub main_loop: Option<Block>,
    /// What the launch must satisfy for the loops' counters not to overflow.
    pub conditions: Vec<Ceiling>,
    atoms: &'a Atoms,
    values: Values<'a>,
    guards: Guards<'a>,
    /// One for each touch.
    spans: Vec<OnceCell<Option<Span<'a>>>>,
}

/// The bytes of one [`Touch`].
pub struct Span<'a> {
    /// From the start of the object.
    pub offset: Poly,
    pub size: u64,
    /// Knows what holds whenever the access runs.
    pub prover: Rc<Prover<'a>>,
    /// What the launch must satisfy for `offset` to be right.
    pub conditions: Vec<Ceiling>,
}

impl<'a> Footprint<'a> {
    /// `is_stable` says which objects keep their contents throughout the plan. The main loop is the first outermost one
    /// around a touch of the highest `interest`.
    pub fn new(
        function: Function,
        effects: Effects,
        atoms: &'a Atoms,
        is_stable: impl Fn(Object) -> bool,
        interest: impl Fn(&Touch) -> u32,
    ) -> Footprint<'a> {
        let flow = function.flow();
        let in_loops = effects.touches.iter().rev().filter_map(|t| Some((t, flow.get(&t.inst.block())?.outermost?)));
        let main_loop = in_loops.max_by_key(|(touch, _)| interest(touch)).map(|(_, header)| header);
        let mut values = Values::new(atoms, function, &effects, is_stable);
        let (mut guards, mut conditions) = (Guards::new(atoms), Vec::new());
        for (&block, place) in &flow {
            guards.enter(block, place.dominator);
            if place.header == Some(block) {
                let known = induction::solve(&mut values, &flow, block, &guards, main_loop == Some(block));
                guards.add(block, known.invariants);
                conditions.extend(known.conditions);
            }
            block.instructions().for_each(|inst| values.evaluate(inst));
            if let Some(tested) = block.terminator().and_then(|last| last.condition()) {
                guards.set_test(block, values.condition(tested));
            }
        }
        let spans = effects.touches.iter().map(|_| OnceCell::new()).collect();
        Footprint { function, effects, flow, main_loop, conditions, atoms, values, guards, spans }
    }

    /// Of the touch with this index; `None` if its extent is unknown.
    pub fn span(&self, touch: usize) -> Option<&Span<'a>> {
        let compute = || {
            let Touch { inst, address, size, .. } = self.effects.touches[touch];
            let (size, prover, mut conditions) = (size?, self.guards.prover(inst.block()), Vec::new());
            let offset = prover.resolve_without_overflow(&self.values.offset(address), &mut conditions);
            (!offset.is_lost()).then_some(Span { offset, size, prover, conditions })
        };
        self.spans[touch].get_or_init(compute).as_ref()
    }

    /// What holds whenever `inst` runs.
    pub fn guards_of(&self, inst: Inst) -> &[Condition] {
        self.guards.of(inst.block())
    }

    pub fn is_in_main_loop(&self, block: Block) -> bool {
        self.main_loop.is_some() && self.flow.get(&block).is_some_and(|place| place.outermost == self.main_loop)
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
        self.values.equals(value, poly)
    }
}
