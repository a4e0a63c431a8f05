//! Decides whether a function can run in lanes.

use std::collections::HashSet;

use super::regions::Regions;
use super::shapes::{Shape, Shapes};
use crate::analysis::effects::{self, Witness};
use crate::builtins::math::VectorForm;
use crate::llvm::graph::reach;
use crate::llvm::{Block, Facts, Function, Inst, Opcode, Type, TypeKind, Value};

/// What stands in the way, as a sentence about the function.
pub struct Refusal(pub Witness, pub String);

/// A function that can run in lanes. It must not change while this exists.
pub struct Widening {
    pub(super) function: Function,
    pub(super) regions: Regions,
    pub(super) shapes: Shapes,
    /// Loads that may read what the function writes through its first parameter.
    pub(super) checked_loads: HashSet<Inst>,
}

impl Widening {
    /// `params` says how each parameter changes from one lane to the next; none may be [`Shape::Varying`].
    pub fn plan(function: Function, params: &[Shape], checked_loads: HashSet<Inst>) -> Result<Widening, Refusal> {
        let refuse = |inst: Inst, reason: &str| Refusal(Witness::of(inst), reason.to_owned());
        let mut calls_first = function
            .calls()
            .filter(|it| !it.is_memory_intrinsic())
            .map(|call| call.inst())
            .chain(function.instructions());
        if let Some((inst, reason)) = calls_first.find_map(|inst| Some((inst, problem_with(inst)?))) {
            return Err(refuse(inst, &reason));
        }
        if let Some(branch) = function.loop_branch().filter(|_| function.is_irreducible()) {
            return Err(refuse(branch, "it jumps into the middle of a loop"));
        }
        let regions = Regions::of(function);
        let shapes = Shapes::of(function, params, &regions);
        for call in function.calls() {
            let mut arguments = call.args().into_iter().enumerate();
            if arguments
                .any(|(index, argument)| call.stays_scalar(index) && shapes.of_value(argument) != Shape::Uniform)
            {
                return Err(refuse(call.inst(), &no_vector_form(call.inst())));
            }
        }
        Ok(Widening { function, regions, shapes, checked_loads })
    }

    /// Whether some lanes may leave a loop before others.
    pub fn has_uneven_loop(&self) -> bool {
        self.regions.headers().any(|header| self.shapes.owns_mask(header))
    }

    /// Whether it is a branch or a select that different lanes may take differently.
    pub fn is_varying_choice(&self, inst: Inst) -> bool {
        let condition = inst.as_select().map(|select| select.condition()).or(inst.condition());
        condition.is_some_and(|it| self.shapes.of_value(it) == Shape::Varying)
    }

    /// The blocks of the loops that lanes would do with gathers, though LLVM vectorises each along its own steps, as it
    /// does a sum of integers over neighbouring elements.
    pub fn loops_better_left(&self) -> HashSet<Block> {
        let (facts, flow) = (Facts::of(self.function), self.function.flow());
        let blocks_of = |header: Block| {
            Vec::from_iter(flow.iter().filter(|(_, it)| it.header == Some(header)).map(|(&block, _)| block))
        };
        let is_better_left = |blocks: &Vec<Block>| {
            let (sums, counters): (Vec<_>, Vec<_>) = blocks[0].phis().partition(|&phi| facts.is_integer_reduction(phi));
            let loads = blocks.iter().flat_map(|block| block.instructions()).filter_map(|inst| inst.as_load());
            let addresses: Vec<_> = loads.map(|load| load.address()).collect();
            let is_inside =
                |value: &Value| value.as_inst().is_some_and(|it| blocks.contains(&it.block()) && !it.is(Opcode::Phi));
            let sources =
                reach(addresses.iter().copied().filter(is_inside), |value| value.operands().filter(is_inside));
            let is_indirect = sources
                .iter()
                .filter_map(|it| it.as_load())
                .any(|it| self.shapes.of_value(it.value()) != Shape::Uniform);
            let gathers = addresses.iter().any(|&address| self.shapes.of_value(address) == Shape::Varying);
            let has_one_test = blocks.iter().filter(|block| block.successors().count() > 1).count() == 1;
            !sums.is_empty() && counters.len() == 1 && has_one_test && gathers && !is_indirect
        };
        self.regions.headers().map(blocks_of).filter(is_better_left).flatten().collect()
    }

    pub fn has_checked_gather(&self) -> bool {
        self.checked_loads
            .iter()
            .filter_map(|it| it.as_load())
            .any(|it| self.shapes.of_value(it.address()) == Shape::Varying)
    }

    /// The size of the widest numbers that differ from lane to lane where the function spends its time.
    pub fn lane_bits(&self) -> u32 {
        let facts = Facts::of(self.function);
        let deepest = self.function.blocks().map(|block| facts.loop_depth(block)).max().unwrap_or(0);
        let busy = self.function.instructions().filter(|inst| facts.loop_depth(inst.block()) == deepest);
        let is_index = |inst: Inst| inst.users().all(|user| user.as_gep().is_some());
        let varying = busy.filter(|&inst| self.shapes.of_value(inst.value()) == Shape::Varying && !is_index(inst));
        let bits = varying.filter_map(|inst| match inst.ty().kind() {
            TypeKind::Int { bits } | TypeKind::Float { bits } => Some(bits.next_power_of_two()),
            _ => None,
        });
        bits.fold(32, u32::max)
    }
}

fn no_vector_form(call: Inst) -> String {
    format!(
        "it calls '{}', which has no vector form",
        call.as_call().map(|it| it.called_value().source_name()).unwrap_or_default()
    )
}

fn fits_lane(ty: Type) -> bool {
    matches!(ty.kind(), TypeKind::Int { bits: ..=64 } | TypeKind::Float { bits: ..=64 } | TypeKind::Pointer { .. })
}

fn problem_with(inst: Inst) -> Option<String> {
    let is_last_block = || inst.block().terminator().is_some_and(|last| last.is(Opcode::Return));
    let is_whole_bytes = |ty: Type| ty.int_bits().is_none_or(|bits| bits >= 8 && bits.is_power_of_two());
    let reason = match inst.op() {
        Opcode::Br | Opcode::Return | Opcode::Unreachable => return None,
        Opcode::Call if inst.as_call().is_some_and(effects::is_hint) => return None,
        Opcode::Alloca => "it indexes a local array, or takes a local's address",
        _ if let Some(call) = inst.as_call()
            && !(call.is(Opcode::Call) && (call.works_on_lanes() || VectorForm::of(call).is_some())) =>
        {
            return Some(no_vector_form(inst));
        }
        _ if inst.is_volatile() || inst.is_atomic() => "it has a volatile or atomic access",
        Opcode::Store if !is_last_block() => "it writes its result piece by piece",
        _ if inst.access().is_some_and(|(_, ty)| !is_whole_bytes(ty)) => "it accesses an integer of an odd size",
        _ if inst.block().terminator() == Some(inst) => "it has a computed jump",
        _ if !(inst.is(Opcode::Store) || fits_lane(inst.ty())) || !inst.operands().all(|it| fits_lane(it.ty())) => {
            "it computes with a type that does not fit in a vector lane"
        }
        _ => return None,
    };
    Some(reason.to_owned())
}
