//! A loop over independent elements, in whichever vector form suits the function that does one of them.

use std::collections::HashSet;

use super::cost;
use super::setting::Setting;
use super::tuning::{self, Obstacle, Template};
use crate::analysis::effects::{self, Witness};
use crate::builtins::math::VectorForm;
use crate::kernel::element::{Kernel, Reach};
use crate::llvm::{Builder, Function, Inst, IntPredicate, Loop, Opcode, Value};
use crate::rewrite::lanes::{self, Fill, Refusal, Shape, Widening};
use crate::target::cpu;

/// Lanes must promise this many times the scalar speed, since a core issues more scalar instructions than vector ones.
const LEAST_GAIN: f64 = 2.0;

/// Where lanes wait for the slowest, they must promise more.
const LEAST_UNEVEN_GAIN: f64 = 2.5;

/// Beyond this many blocks, planning the lanes would take longer than compiling the rest.
const MAX_BLOCKS: usize = 2000;

pub enum VectorLoop {
    /// The iterations are declared independent, and LLVM's vectoriser does the rest.
    Lockstep(Function),
    /// kerf has widened the function itself.
    Lanes { count: u32, full: Template, partial: Option<Template> },
}

/// What [`VectorLoop::in_lanes`] needs to know.
pub struct LaneRequest<'a> {
    pub function: Function,
    pub shapes: &'a [Shape],
    /// The number of elements that the loop will always have, if it is fixed.
    pub fixed_count: Option<u32>,
    /// Finds the loads that may read what the function writes through its first parameter.
    pub open_loads: &'a dyn Fn(Function) -> HashSet<Inst>,
}

impl VectorLoop {
    /// The check for stack slots is the one that correctness needs: all lanes would share the slot.
    pub fn in_lockstep(function: Function) -> Result<VectorLoop, Obstacle> {
        let problem = |inst: Inst| match inst.as_call() {
            Some(call) if effects::is_hint(call) || call.callee().is_some_and(|it| it.is_intrinsic()) => None,
            Some(call) => Some(tuning::no_vector_form(call)),
            None => inst.is(Opcode::Alloca).then(|| "it indexes a local array, or takes a local's address".to_owned()),
        };
        // A slot is often there only for a call, which then says more.
        let mut calls_first = function.calls().map(|call| call.inst()).chain(function.instructions());
        if let Some((inst, reason)) = calls_first.find_map(|inst| Some((inst, problem(inst)?))) {
            return Err(Obstacle::at(&Witness::of(inst), reason));
        }
        match function.loop_branch() {
            Some(branch) => Err(Obstacle::at(&Witness::of(branch), "it has a loop of its own")),
            None => Ok(VectorLoop::Lockstep(function)),
        }
    }

    pub fn in_lanes(request: &LaneRequest, setting: &Setting) -> Result<VectorLoop, Obstacle> {
        VectorLoop::in_lanes_if(request, setting, |_| true)
    }

    /// LLVM checks a range of addresses against the output once for a whole loop, which is cheaper than the lanes' checks.
    /// It cannot do that for a gather.
    pub fn for_open_gathers(request: &LaneRequest, setting: &Setting) -> Option<VectorLoop> {
        VectorLoop::in_lanes_if(request, setting, Widening::has_checked_gather).ok()
    }

    fn in_lanes_if(
        request: &LaneRequest,
        setting: &Setting,
        is_wanted: fn(&Widening) -> bool,
    ) -> Result<VectorLoop, Obstacle> {
        let optimizer = &setting.model.optimizer;
        if request.function.blocks().count() > MAX_BLOCKS {
            return Err(Obstacle::new(format!("it has more than {MAX_BLOCKS} blocks")));
        }
        let scalar = Template(request.function.clone_as(&format!("{}.lane", request.function.name())));
        cpu::allow_widest_vectors(scalar.0);
        lanes::normalize(scalar.0, optimizer);
        let widening = Widening::plan(scalar.0, request.shapes, (request.open_loads)(scalar.0))
            .map_err(|Refusal(witness, reason)| Obstacle::at(&witness, reason))?;
        if !is_wanted(&widening) {
            return Err(Obstacle::new("it has no need of lanes"));
        }

        let calls_library = scalar.0.calls().filter_map(VectorForm::of).map(VectorForm::lanes).max();
        // A loop's steps wait for each other, so a second register's worth of lanes fills the time in between.
        let registers = if scalar.0.loop_branch().is_some() { 2 } else { 1 };
        let fitting = registers * scalar.0.vector_bits().max(128) / widening.lane_bits();
        let count = request.fixed_count.unwrap_or(fitting.max(calls_library.unwrap_or(0)).max(4));
        let full = Template(widening.build(count, Fill::All, optimizer));

        let least_gain = if widening.has_uneven_loop() { LEAST_UNEVEN_GAIN } else { LEAST_GAIN };
        let fallback: HashSet<_> = scalar.0.call_sites().map(|call| call.block()).collect();
        let in_lanes = cost::adjusted(full.0, |inst| fallback.contains(&inst.block()).then_some(0));
        let vectorised = widening.loops_better_left();
        let own_cost = |inst: Inst| match vectorised.contains(&inst.block()) {
            true => Some(inst.is(Opcode::Load).into()),
            false => widening.is_varying_choice(inst).then_some(cost::MISPREDICTION),
        };
        let one_by_one = u64::from(count) * cost::adjusted(scalar.0, own_cost);
        log::debug!("'{}' costs {in_lanes} in {count} lanes, and {one_by_one} one by one", request.function.name());
        let pays = calls_library.is_some() || least_gain * in_lanes as f64 <= one_by_one as f64;
        if !pays && !setting.forces_lanes {
            return Err(Obstacle::new(
                "its gathers, divisions or branches would cost more in vector lanes than they do now",
            ));
        }
        let partial = request.fixed_count.is_none().then(|| Template(widening.build(count, Fill::Some, optimizer)));
        Ok(VectorLoop::Lanes { count, full, partial })
    }

    /// Lanes for a function with loops or with kerf's math, and otherwise lock-step.
    pub fn plan(request: &LaneRequest, uses_math: bool, setting: &Setting) -> Result<VectorLoop, Obstacle> {
        if needs_lanes(request.function, uses_math, setting) {
            VectorLoop::in_lanes(request, setting)
                .or_else(|obstacle| VectorLoop::in_lockstep(request.function).or(Err(obstacle)))
        } else {
            VectorLoop::in_lockstep(request.function)
        }
    }

    /// The function to inline, once the loop's own is complete.
    pub fn template(&self) -> Function {
        match self {
            VectorLoop::Lockstep(function) | VectorLoop::Lanes { full: Template(function), .. } => *function,
        }
    }

    /// Roughly how many elements one vector instruction works on.
    pub fn speedup(&self) -> u64 {
        match self {
            VectorLoop::Lockstep(function) => (function.vector_bits() / 32).max(1).into(),
            VectorLoop::Lanes { count, .. } => u64::from(*count).div_ceil(2),
        }
    }

    /// Does the elements from `start` to `end`. `arguments` gives the function's for one of them.
    pub fn emit(
        &self,
        builder: &Builder,
        name: &str,
        start: Value,
        end: Value,
        arguments: impl Fn(Value) -> Vec<Value>,
    ) -> Loop {
        let (count, full, partial) = match self {
            VectorLoop::Lockstep(function) => {
                // The call is inlined, and its accesses take the mark.
                let group = builder.context().md_access_group();
                let element =
                    |index| builder.call(*function, &arguments(index)).set_metadata("llvm.access.group", group);
                return builder.for_range(name, start, end, element).hint("parallel_accesses", &[group]);
            }
            VectorLoop::Lanes { count, full, partial } => (start.ty().const_int((*count).into()), full.0, partial),
        };
        cpu::allow_widest_vectors(builder.function());
        let rest = builder.urem(builder.sub(end, start), count);
        let last = builder.sub(end, rest);
        let groups = builder.for_step(name, start, last, count, |index| {
            builder.call(full, &arguments(index));
        });
        if let Some(partial) = partial {
            builder.if_then("rest", builder.icmp(IntPredicate::NE, rest, rest.ty().zero()), || {
                builder.call(
                    partial.0,
                    &[arguments(last), vec![builder.zext_or_trunc(rest, builder.context().i32())]].concat(),
                );
            });
        }
        groups.keep_scalar()
    }

    /// Why part of the work is done one element at a time, if it is.
    pub fn scalar_part(&self) -> Option<Obstacle> {
        tuning::scalar_work_in(self.template())
    }
}

pub fn needs_lanes(function: Function, uses_math: bool, setting: &Setting) -> bool {
    uses_math || setting.forces_lanes || function.loop_branch().is_some()
}

/// The shapes of a body's last parameters: its inputs, its context, `x`, `y` and `z`.
pub fn element_shapes(kernel: &Kernel) -> Vec<Shape> {
    let inputs = kernel
        .inputs
        .iter()
        .map(|input| Shape::of_stride(input.size.most().filter(|_| input.reach != Reach::PerRow).unwrap_or(0) as i64));
    inputs.chain([Shape::Uniform, Shape::Linear(1), Shape::Uniform, Shape::Uniform]).collect()
}

/// For a function that no other memory can see the writes of.
pub fn no_open_loads(_: Function) -> HashSet<Inst> {
    HashSet::new()
}
