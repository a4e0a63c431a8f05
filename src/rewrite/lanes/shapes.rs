//! How each value differs among the lanes that are on, and which blocks have a mask of their own.
//!
//! Every value starts as uniform, and is revised until nothing changes. A loop's counter thus stays a scalar even if
//! lanes leave the loop at different times, since all that remain have gone round equally often. It is the phi after the
//! loop that varies.

use std::collections::HashMap;

use super::regions::Regions;
use crate::llvm::{Block, Function, Inst, Opcode, Phi, TypeKind, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Uniform,
    /// Each lane has this much more than the one before, modulo the type's size. For a pointer, that is bytes.
    Linear(i64),
    Varying,
}

/// A larger stride is of no use, and a product of two could overflow.
const MAX_STRIDE: i64 = 1 << 24;

impl Shape {
    pub fn of_stride(stride: i64) -> Shape {
        match stride {
            0 => Shape::Uniform,
            _ if stride.unsigned_abs() <= MAX_STRIDE.unsigned_abs() => Shape::Linear(stride),
            _ => Shape::Varying,
        }
    }

    pub fn stride(self) -> Option<i64> {
        match self {
            Shape::Uniform => Some(0),
            Shape::Linear(stride) => Some(stride),
            Shape::Varying => None,
        }
    }
}

pub struct Shapes {
    values: HashMap<Value, Shape>,
    /// For each block, the one whose mask it has whenever it runs.
    mask_owners: HashMap<Block, Block>,
}

impl Shapes {
    pub fn of(function: Function, params: &[Shape], regions: &Regions) -> Shapes {
        let values = function.param_values().into_iter().zip(params.iter().copied()).collect();
        let mut shapes = Shapes { values, mask_owners: HashMap::new() };
        while shapes.revise(regions) {}
        for block in regions.blocks() {
            let owner = shapes.mask_lender(block, regions).map_or(block, |lender| shapes.mask_owners[&lender]);
            shapes.mask_owners.insert(block, owner);
        }
        shapes
    }

    pub fn of_value(&self, value: Value) -> Shape {
        self.values.get(&value).copied().unwrap_or(Shape::Uniform)
    }

    pub fn mask_owner(&self, block: Block) -> Block {
        self.mask_owners[&block]
    }

    pub fn owns_mask(&self, block: Block) -> bool {
        self.mask_owner(block) == block
    }

    /// Whether lanes may go different ways at its end.
    pub fn diverges(&self, block: Block) -> bool {
        block.terminator().and_then(Inst::condition).is_some_and(|it| self.of_value(it) != Shape::Uniform)
    }

    /// Whether all lanes that come to a block take the same edge, at the same time.
    pub fn arrive_together(&self, block: Block, regions: &Regions) -> bool {
        regions.region(block).is_none_or(|region| !region.blocks.iter().any(|&it| self.diverges(it)))
    }

    /// An earlier block, of whose lanes all or none come to this one.
    fn mask_lender(&self, block: Block, regions: &Regions) -> Option<Block> {
        if let Some(region) = regions.region(block) {
            return (region.is_closed || self.arrive_together(block, regions)).then_some(region.anchor);
        }
        if !regions.is_header(block) {
            return None;
        }
        // A loop is even if its latch has the header's lanes, and sends them all the same way.
        let latch = regions.latch(block);
        let mut lenders =
            std::iter::successors(Some(latch), |&it| if it == block { None } else { self.mask_lender(it, regions) });
        (!self.diverges(latch) && lenders.any(|it| it == block)).then(|| regions.preheader(block))
    }

    /// Returns whether anything changed. A shape that changes at all becomes varying, so this ends.
    fn revise(&mut self, regions: &Regions) -> bool {
        let mut changed = false;
        for inst in regions.blocks().flat_map(Block::instructions) {
            let found = inst.as_phi().map_or_else(|| self.of_operation(inst), |phi| self.of_phi(phi, regions));
            let known = self.values.get(&inst.value()).copied();
            if known != Some(found) && known != Some(Shape::Varying) {
                self.values.insert(inst.value(), if known.is_some() { Shape::Varying } else { found });
                changed = true;
            }
        }
        changed
    }

    fn of_phi(&self, phi: Phi, regions: &Regions) -> Shape {
        let is_visited = |value: &Value| value.as_inst().is_none() || self.values.contains_key(value);
        let mut shapes = phi.operands().filter(is_visited).map(|value| self.of_value(value));
        let first = shapes.next().unwrap_or(Shape::Uniform);
        if shapes.all(|shape| shape == first) && self.arrive_together(phi.block(), regions) {
            first
        } else {
            Shape::Varying
        }
    }

    fn of_operation(&self, inst: Inst) -> Shape {
        if inst.operands().all(|operand| self.of_value(operand) == Shape::Uniform) {
            return Shape::Uniform;
        }
        self.stride_of(inst).map_or(Shape::Varying, Shape::of_stride)
    }

    fn stride_of(&self, inst: Inst) -> Option<i64> {
        let stride = |operand: usize| self.of_value(inst.operand(operand)).stride();
        match inst.op() {
            // Narrower numbers wrap too often for the check of an extension to pass.
            _ if inst.ty().int_bits().is_some_and(|bits| bits < 32) => None,
            Opcode::Add => Some(stride(0)? + stride(1)?),
            Opcode::Or if inst.is_disjoint() => Some(stride(0)? + stride(1)?),
            Opcode::Sub => Some(stride(0)? - stride(1)?),
            Opcode::Mul => stride(0)?.checked_mul(inst.operand(1).as_i64()?),
            Opcode::Shl => Some(stride(0)? << inst.operand(1).as_u64().filter(|&count| count < 32)?),
            Opcode::Trunc => stride(0),
            // This holds unless the lanes straddle the point where the narrow type wraps, which is checked at run time.
            Opcode::ZExt | Opcode::SExt => stride(0),
            Opcode::GetElementPtr => self.stride_of_address(inst),
            _ => None,
        }
    }

    fn stride_of_address(&self, inst: Inst) -> Option<i64> {
        let (gep, layout) = (inst.as_gep()?, inst.function().module().data_layout());
        let index_type = layout.int_ptr(inst.context(), inst.ty().address_space()?);
        let (mut total, mut ty) = (self.of_value(gep.base()).stride()?, gep.source_type().array(0));
        for index in gep.indices() {
            let TypeKind::Array { element, .. } = ty.kind() else {
                ty = *ty.fields().get(index.as_u64()? as usize)?;
                continue;
            };
            let stride = self.of_value(index).stride().filter(|&stride| stride == 0 || index.ty() == index_type)?;
            total = total.checked_add(stride.checked_mul(layout.alloc_size(element).try_into().ok()?)?)?;
            ty = element;
        }
        Some(total)
    }
}
