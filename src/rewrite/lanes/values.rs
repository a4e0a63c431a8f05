//! Writes the instructions of the widened function.
//!
//! A varying value becomes a vector. Any other stays a scalar, which is that of the first lane.

use std::collections::HashMap;

use super::plan::Widening;
use super::shapes::Shape;
use crate::analysis::effects;
use crate::builtins::math::VectorForm;
use crate::llvm::{Block, Builder, Inst, IntPredicate, Opcode, Phi, Type, Value};

pub struct Lanes<'a> {
    pub plan: &'a Widening,
    pub builder: &'a Builder,
    pub count: u32,
    /// Runs the lanes one by one, from the start.
    pub scalar_path: Block,
    /// The parameters, and what the current block has computed.
    at_hand: HashMap<Value, Value>,
    /// The slot of each value that another block uses.
    slots: HashMap<Value, Value>,
    /// The slot in which the edges leave each phi's value.
    arriving: HashMap<Phi, Value>,
}

impl<'a> Lanes<'a> {
    pub fn new(plan: &'a Widening, builder: &'a Builder, count: u32, scalar_path: Block) -> Lanes<'a> {
        let [at_hand, slots] = [(); 2].map(|()| HashMap::new());
        let mut lanes = Lanes { plan, builder, count, scalar_path, at_hand, slots, arriving: HashMap::new() };
        for inst in plan.regions.blocks().flat_map(Block::instructions) {
            // A phi uses its operand at the end of the block that the edge comes from.
            let is_elsewhere =
                |user: Value| user.as_inst().is_some_and(|it| it.is(Opcode::Phi) || it.block() != inst.block());
            if inst.is(Opcode::Phi) || inst.users().any(is_elsewhere) {
                lanes.slots.insert(inst.value(), builder.alloca(lanes.type_of(inst.value()), 1));
            }
            if let Some(phi) = inst.as_phi() {
                lanes.arriving.insert(phi, builder.alloca(lanes.type_of(inst.value()), 1));
            }
        }
        lanes
    }

    pub fn shape(&self, value: Value) -> Shape {
        self.plan.shapes.of_value(value)
    }

    fn type_of(&self, value: Value) -> Type {
        if self.shape(value) == Shape::Varying { value.ty().vector(self.count) } else { value.ty() }
    }

    /// The value of the first lane; for a varying value, the vector.
    pub fn first(&self, value: Value) -> Value {
        if let Some(param) = value.as_param() {
            return self.builder.function().param(param.index()).value();
        }
        match (self.at_hand.get(&value), self.slots.get(&value)) {
            (Some(&known), _) => known,
            (None, Some(&slot)) => self.builder.load(self.type_of(value), slot, 1),
            (None, None) => {
                assert!(value.as_inst().is_none(), "{value} is used before it is computed");
                value
            }
        }
    }

    pub fn vector(&self, value: Value) -> Value {
        let first = self.first(value);
        match self.shape(value) {
            Shape::Varying => first,
            Shape::Uniform => self.builder.splat(first, self.count),
            Shape::Linear(stride) if first.ty().is_pointer() => {
                self.builder.gep(first.context().i8(), first, &[self.steps(first.context().i64(), stride)])
            }
            Shape::Linear(stride) => {
                self.builder.add(self.builder.splat(first, self.count), self.steps(first.ty(), stride))
            }
        }
    }

    /// `<0, stride, 2 * stride, ...>`
    pub fn steps(&self, ty: Type, stride: i64) -> Value {
        let steps: Vec<_> = (0..i64::from(self.count)).map(|lane| ty.const_int((lane * stride) as u64)).collect();
        ty.vector(self.count).const_aggregate(&steps)
    }

    /// One lane of a value, given what [`Lanes::first`] gives for it.
    pub fn in_lane(&self, first: Value, shape: Shape, lane: Value) -> Value {
        let builder = self.builder;
        let distance =
            |ty: Type, stride: i64| builder.mul(builder.zext_or_trunc(lane, ty), ty.const_int(stride as u64));
        match shape {
            Shape::Uniform => first,
            Shape::Linear(stride) if first.ty().is_pointer() => {
                builder.gep(first.context().i8(), first, &[distance(first.context().i64(), stride)])
            }
            Shape::Linear(stride) => builder.add(first, distance(first.ty(), stride)),
            Shape::Varying => builder.extract_element(first, lane),
        }
    }

    pub fn arriving_at(&self, phi: Phi) -> Value {
        self.builder.load(self.type_of(phi.value()), self.arriving[&phi], 1)
    }

    pub fn send_to(&self, phi: Phi, value: Value) {
        self.builder.store(value, self.arriving[&phi], 1);
    }

    /// Gives a block's phis what the edges left. The poison in its place lets LLVM drop the first edge's `select`.
    pub fn take_phis(&self, block: Block) {
        for phi in block.phis() {
            let value = self.arriving_at(phi);
            self.builder.store(value, self.slots[&phi.value()], 1);
            self.send_to(phi, value.ty().poison());
        }
    }

    /// All but the phis and the terminator.
    pub fn emit_instructions(&mut self, block: Block, mask: Value) {
        self.at_hand.clear();
        let is_skipped = |inst: Inst| {
            matches!(inst.op(), Opcode::Phi | Opcode::Store)
                || block.terminator() == Some(inst)
                || inst.as_call().is_some_and(effects::is_hint)
        };
        for inst in block.instructions().filter(|&inst| !is_skipped(inst)) {
            let value = self.emit(inst, mask);
            self.at_hand.insert(inst.value(), value);
            if let Some(&slot) = self.slots.get(&inst.value()) {
                self.builder.store(value, slot, 1);
            }
        }
        // Last of all, since the scalar path may be taken until then.
        for store in block.instructions().filter_map(|inst| inst.as_store()) {
            self.emit_store(store, mask);
        }
    }

    /// Leaves all lanes to the scalar function if this is true, or poison.
    pub fn give_up_if(&self, condition: Value) {
        let (builder, context) = (self.builder, self.builder.context());
        let next = builder.new_block("checked");
        let branch = builder.cond_br(builder.freeze(condition), self.scalar_path, next);
        let weights = [context.md_string("branch_weights"), context.md_i32(1), context.md_i32(2000)];
        branch.set_metadata("prof", context.md_tuple(&weights));
        builder.move_to_end(next);
    }

    fn emit(&self, inst: Inst, mask: Value) -> Value {
        if let Some(load) = inst.as_load() {
            return self.emit_load(load, mask);
        }
        match self.shape(inst.value()) {
            Shape::Uniform => self.scalar_copy(inst).value(),
            Shape::Linear(stride) => self.emit_linear(inst, stride),
            Shape::Varying => self.emit_varying(inst, mask),
        }
    }

    pub fn scalar_copy(&self, inst: Inst) -> Inst {
        let operands: Vec<_> = inst.operands().map(|operand| self.first(operand)).collect();
        let copy = self.builder.copy_of(inst);
        for (index, operand) in operands.into_iter().enumerate() {
            copy.set_operand(index, operand);
        }
        copy.drop_undefined_behaviour();
        self.builder.adopt(copy);
        copy
    }

    /// The first lane may be off, and then what the instruction promises need not hold for it.
    fn emit_linear(&self, inst: Inst, stride: i64) -> Value {
        let builder = self.builder;
        if inst.is(Opcode::Or) {
            return builder.add(self.first(inst.operand(0)), self.first(inst.operand(1)));
        }
        let copy = self.scalar_copy(inst);
        copy.drop_poison();
        if matches!(inst.op(), Opcode::ZExt | Opcode::SExt) {
            let (narrow, span) = (copy.operand(0), (stride * i64::from(self.count - 1)) as u64);
            let last = builder.cast(inst.op(), builder.add(narrow, narrow.ty().const_int(span)), inst.ty());
            self.give_up_if(builder.icmp(IntPredicate::NE, last, builder.add(copy.value(), inst.ty().const_int(span))));
        }
        copy.value()
    }

    fn emit_varying(&self, inst: Inst, mask: Value) -> Value {
        let builder = self.builder;
        if let Some((call, form)) = inst.as_call().and_then(|call| Some((call, VectorForm::of(call)?))) {
            // The library takes a slow path for an unusual argument, even in a lane that is off.
            let argument = |value: Value| {
                let vector = self.vector(value);
                builder.select(mask, builder.freeze(vector), vector.ty().const_float(0.5))
            };
            return form.call(builder, &call.args().into_iter().map(argument).collect::<Vec<_>>());
        }
        let operand = |(index, operand): (usize, Value)| {
            let stays_scalar = match inst.op() {
                Opcode::GetElementPtr => self.shape(operand) == Shape::Uniform,
                Opcode::Select => index == 0 && self.shape(operand) == Shape::Uniform,
                _ => inst.as_call().is_some_and(|call| call.stays_scalar(index)),
            };
            if stays_scalar { self.first(operand) } else { self.vector(operand) }
        };
        let given = inst.as_call().map_or_else(|| inst.operands().collect(), |call| call.args());
        let mut operands: Vec<_> = given.into_iter().enumerate().map(operand).collect();
        if matches!(inst.op(), Opcode::UDiv | Opcode::SDiv | Opcode::URem | Opcode::SRem) && !inst.is_speculatable() {
            operands[1] = builder.select(mask, operands[1], operands[1].ty().const_int(1));
        }
        builder.widened_copy(inst, &operands, self.count)
    }
}
