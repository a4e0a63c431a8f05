//! What becomes of a stage's hints to the hardware, which were written for a launch of its own.

use std::collections::HashMap;

use super::arguments::Actual;
use super::binding::Binding;
use crate::builtins::ptx::{HintedAccess, LaunchControl};
use crate::llvm::{Builder, Call, Function, Value};

pub struct Uses<'a> {
    binding: &'a Binding<'a>,
    /// How often the plan passes each name.
    counts: HashMap<usize, usize>,
}

impl<'a> Uses<'a> {
    pub fn of(binding: &'a Binding) -> Uses<'a> {
        let mut counts = HashMap::new();
        for name in binding.actuals().filter_map(Actual::name) {
            *counts.entry(name).or_default() += 1;
        }
        Uses { binding, counts }
    }

    /// Makes plain loads and stores of the hinted ones that must go to registers, be widened, or see another stage's
    /// stores. `names` has the plan's name for each parameter.
    pub fn drop_hints(&self, copy: Function, names: &[usize]) {
        for (call, access) in Vec::from_iter(copy.calls().filter_map(|call| Some((call, HintedAccess::of(call)?)))) {
            let objects = call.arg(0).underlying_objects();
            let name = |object: &Value| object.as_param().map(|param| names[param.index()]);
            let is_temp =
                objects.iter().all(|object| name(object).is_some_and(|name| self.binding.names[name].is_temp));
            let is_shared = objects.iter().any(|object| name(object).is_none_or(|name| self.counts[&name] > 1));
            // The compiler moves assembly that is not volatile and has no "memory" clobber past any store.
            let may_be_stale = access.is_read_only || !call.effects().elsewhere.writes;
            if is_temp || (is_shared && may_be_stale) || (self.binding.plan.coarsening > 1 && !access.is_coherent) {
                make_plain(call, &access, access.is_coherent && !is_temp);
            }
        }
    }
}

/// The back end joins the lanes again.
fn make_plain(call: Call, access: &HintedAccess, is_volatile: bool) {
    let (builder, mut result) = (Builder::before(call.inst()), None);
    for (lane, &(in_memory, register)) in access.lanes.iter().enumerate() {
        let offset = lane as u64 * access.lane_size;
        let address = builder.gep_inbounds(call.context().i8(), call.arg(0), &[builder.i64(offset)]);
        let align = 1 << (offset | access.size()).trailing_zeros();
        let resize = |value: Value, ty| match value.ty() {
            same if same == ty => value,
            _ if access.is_signed => builder.sext_or_trunc(value, ty),
            _ => builder.zext_or_trunc(value, ty),
        };
        if access.is_store {
            builder.store(resize(call.arg(lane + 1), in_memory), address, align);
            continue;
        }
        let load = builder.load(in_memory, address, align);
        load.as_inst().expect("a load").set_volatile(is_volatile);
        let (value, whole) = (resize(load, register), result.unwrap_or(call.ty().poison()));
        result = Some(if call.ty().is_aggregate() { builder.insert_value(whole, value, lane) } else { value });
    }
    match result {
        Some(result) => call.replace_with(result),
        None => call.erase(),
    }
}

pub fn waits_for_launch(function: Function) -> bool {
    function.calls().any(|call| LaunchControl::of(call) == Some(LaunchControl::Wait))
}

/// If any stage waits for the launch ahead, the fused kernel does so first. The next launch may start when it ends.
pub fn join_launch_controls(kernel: Function) {
    let controls: Vec<_> = kernel.calls().filter_map(|call| Some((call, LaunchControl::of(call)?))).collect();
    let wait = controls.iter().find(|(_, control)| *control == LaunchControl::Wait).map(|&(call, _)| call);
    for (call, _) in controls {
        if Some(call) == wait { call.move_to_start() } else { call.erase() }
    }
}
