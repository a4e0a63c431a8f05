//! Writes the control flow of the widened function.
//!
//! Each block has a flag that says whether to run it, and perhaps a mask. An edge sets the flag, adds its lanes to the
//! mask, and gives the phis their values in those lanes. All of that lives in stack slots, for SROA to turn into phis.
//!
//! ```text
//! if (flag[B]) {          // and any(mask[B]), unless B is cheap and harmless with no lane on
//!     B's instructions
//!     flag[S] = true;  mask[S] |= mask[B] & condition;  phi[S] = select(mask[B] & condition, incoming, phi[S])
//! }
//! ```

use std::collections::{HashMap, HashSet};

use super::plan::Widening;
use super::regions::Item;
use super::shapes::Shape;
use super::values::Lanes;
use crate::analysis::body;
use crate::llvm::{Block, Builder, Function, Inst, IntPredicate, Opcode, Type, Value};

/// Running a block up to this cost with no lane on is cheaper than a branch that is hard to predict.
const MAX_UNGUARDED_COST: u64 = 12;

/// How many of the lanes have an element.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fill {
    All,
    /// At least one. A last `i32` parameter gives the number.
    Some,
}

pub fn emit(plan: &Widening, count: u32, fill: Fill) -> Function {
    let (scalar, context) = (plan.function, plan.function.context());
    let extra = if fill == Fill::Some { vec![context.i32()] } else { vec![] };
    let wide = body::helper_function(scalar, "lanes", &[scalar.param_types(), extra].concat());
    let builder = Builder::define(wide);
    let filled = if fill == Fill::Some { wide.param(scalar.param_count()).value() } else { builder.i32(count) };
    let mut flow = Flow {
        lanes: Lanes::new(plan, &builder, count, wide.append_block("scalar")),
        flags: HashMap::new(),
        arriving: HashMap::new(),
        masks: HashMap::new(),
        occupied: HashSet::from([scalar.entry()]),
        is_full: fill == Fill::All,
    };
    flow.add_slots();
    let first_mask = builder.icmp(IntPredicate::ULT, flow.lanes.steps(context.i32(), 1), builder.splat(filled, count));
    builder.store(first_mask, flow.arriving[&scalar.entry()], 1);
    builder.store(context.i1().all_ones(), flow.flags[&scalar.entry()], 1);
    flow.emit_items(&plan.regions.order);
    builder.ret_void();

    builder.move_to_end(flow.lanes.scalar_path);
    builder.locate(None);
    let one_by_one = builder.for_range("lane", builder.i32(0), filled, |lane| {
        let argument = |(param, first): (Value, Value)| flow.lanes.in_lane(first, plan.shapes.of_value(param), lane);
        let arguments: Vec<_> = scalar.param_values().into_iter().zip(wide.param_values()).map(argument).collect();
        builder.call(scalar, &arguments);
    });
    one_by_one.keep_scalar();
    builder.ret_void();
    wide
}

struct Flow<'a> {
    lanes: Lanes<'a>,
    /// The slot that says whether to run each block.
    flags: HashMap<Block, Value>,
    /// For each block that owns a mask, the slot in which its edges gather the lanes.
    arriving: HashMap<Block, Value>,
    /// For the same blocks, the slot with the lanes that it last ran with.
    masks: HashMap<Block, Value>,
    /// The blocks that run only with some lane on.
    occupied: HashSet<Block>,
    /// Whether all lanes are on at the entry.
    is_full: bool,
}

impl Flow<'_> {
    fn mask_type(&self) -> Type {
        self.lanes.builder.context().i1().vector(self.lanes.count)
    }

    fn add_slots(&mut self) {
        let (builder, plan, mask_type) = (self.lanes.builder, self.lanes.plan, self.mask_type());
        let cleared = |ty: Type| {
            let slot = builder.alloca(ty, 1);
            builder.store(ty.zero(), slot, 1);
            slot
        };
        for block in plan.regions.blocks() {
            self.flags.insert(block, cleared(builder.context().i1()));
            if plan.shapes.owns_mask(block) {
                self.arriving.insert(block, cleared(mask_type));
                self.masks.insert(block, cleared(mask_type));
            }
        }
    }

    fn emit_items(&mut self, items: &[Item]) {
        let builder = self.lanes.builder;
        for item in items {
            let (Item::Block(block) | Item::Loop(block, _)) = *item;
            let [after, inside, test] = ["after", "run", "test"].map(|name| builder.new_block(name));
            builder.br(test);
            builder.move_to_end(test);
            builder.cond_br(self.take_arrivals(block), inside, after);
            builder.move_to_end(inside);
            self.emit_block(block);
            if let Item::Loop(_, items) = item {
                self.emit_items(&items[1..]);
            }
            builder.br(if matches!(item, Item::Loop(..)) { test } else { after });
            builder.move_to_end(after);
        }
    }

    /// Empties the block's slots for the next time round a loop, and returns whether to run it.
    fn take_arrivals(&mut self, block: Block) -> Value {
        let (builder, plan) = (self.lanes.builder, self.lanes.plan);
        let take = |slot: Value, ty: Type| {
            let value = builder.load(ty, slot, 1);
            builder.store(ty.zero(), slot, 1);
            value
        };
        let flag = take(self.flags[&block], builder.context().i1());
        if plan.shapes.owns_mask(block) {
            builder.store(take(self.arriving[&block], self.mask_type()), self.masks[&block], 1);
        }
        self.lanes.take_phis(block);

        let lender = match plan.regions.region(block) {
            Some(region) => Some(region.anchor),
            None => plan.regions.is_header(block).then(|| plan.regions.preheader(block)),
        };
        if !plan.shapes.owns_mask(block) && lender.is_some_and(|it| self.occupied.contains(&it)) {
            self.occupied.insert(block);
        }
        if self.occupied.contains(&block) || !self.needs_guard(block) {
            return flag;
        }
        self.occupied.insert(block);
        builder.and(flag, builder.any_lane(self.mask(block)))
    }

    /// With no lane on, a uniform value may be anything: a wild address, a zero divisor, or the bound of a loop.
    fn needs_guard(&self, block: Block) -> bool {
        let regions = &self.lanes.plan.regions;
        let is_harmless = |inst: Inst| inst.is(Opcode::Br) || inst.is(Opcode::Phi) || inst.is_speculatable();
        let enters_loop = block.successors().any(|next| regions.is_header(next) && regions.preheader(next) == block);
        regions.is_header(block)
            || enters_loop
            || !block.instructions().all(is_harmless)
            || block.instructions().map(Inst::cost).sum::<u64>() > MAX_UNGUARDED_COST
    }

    fn mask(&self, block: Block) -> Value {
        let owner = self.lanes.plan.shapes.mask_owner(block);
        if self.is_full && owner == self.lanes.plan.function.entry() {
            return self.mask_type().all_ones();
        }
        self.lanes.builder.load(self.mask_type(), self.masks[&owner], 1)
    }

    fn emit_block(&mut self, block: Block) {
        let (builder, plan, mask) = (self.lanes.builder, self.lanes.plan, self.mask(block));
        self.lanes.emit_instructions(block, mask);
        // Where all of these lanes meet again, the flag need not wait for the edges to say so.
        for later in plan.regions.blocks() {
            if plan.regions.region(later).is_some_and(|region| region.anchor == block && region.is_closed) {
                builder.store(builder.context().i1().all_ones(), self.flags[&later], 1);
            }
        }
        let condition = block.terminator().and_then(Inst::condition);
        match (condition, &block.successors().collect::<Vec<_>>()[..]) {
            (Some(condition), &[yes, no]) if plan.shapes.diverges(block) => {
                // A lane that is off may hold poison.
                let taken = builder.freeze(self.lanes.vector(condition));
                self.emit_edge(block, yes, builder.and(mask, taken));
                self.emit_edge(block, no, builder.and(mask, builder.not(taken)));
            }
            (Some(condition), &[yes, no]) => {
                let taken = builder.freeze(self.lanes.first(condition));
                builder.if_else("edge", taken, || self.emit_edge(block, yes, mask), || self.emit_edge(block, no, mask));
            }
            (_, &[next]) => self.emit_edge(block, next, mask),
            _ => {}
        }
    }

    fn emit_edge(&self, from: Block, to: Block, mask: Value) {
        let (builder, plan) = (self.lanes.builder, self.lanes.plan);
        builder.store(builder.context().i1().all_ones(), self.flags[&to], 1);
        if let Some(&arriving) = self.arriving.get(&to) {
            builder.store(builder.or(builder.load(mask.ty(), arriving, 1), mask), arriving, 1);
        }
        let is_only_edge = plan.shapes.arrive_together(to, &plan.regions);
        let repeats_unevenly =
            plan.regions.is_header(to) && plan.regions.latch(to) == from && plan.shapes.owns_mask(to);
        for phi in to.phis() {
            let (incoming, _) = phi.incoming().find(|&(_, block)| block == from).expect("a value for each edge");
            let value = if plan.shapes.of_value(phi.value()) != Shape::Varying {
                self.lanes.first(incoming)
            } else if !is_only_edge {
                builder.select(mask, self.lanes.vector(incoming), self.lanes.arriving_at(phi))
            } else if repeats_unevenly && phi.ty().is_float() {
                // Left to iterate, a finished lane may reach subnormals, which slow all lanes down. The header's mask
                // is known an iteration earlier than the edge's, and so keeps the comparison off the critical path.
                builder.select(self.mask(to), self.lanes.vector(incoming), self.lanes.vector(phi.value()))
            } else {
                self.lanes.vector(incoming)
            };
            self.lanes.send_to(phi, value);
        }
    }
}
