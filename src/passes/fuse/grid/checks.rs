//! Makes a kernel of `KERF_FUSED` check its launch contract, and stop with a message in place of a wrong result.
//!
//! ```text
//! the stages;
//! if (blockIdx is 0) {
//!   problem = blockDim.y * gridDim.y != 1 ? "..." : x == y ? "..." : null;
//!   if (problem && threadIdx is 0) stop(problem);
//! }
//! ```
//!
//! All that is checked is the same for the whole launch, so one work-group checks it, and the others pay for one branch.
//! That comes last, where it delays no load. Stopping one work-item fails the whole launch.
//!
//! A check fails only if the contract is broken. Some breaches pass: buffers that overlap but start apart, conditions
//! that fail only in the middle of the range, and whatever a texture views.

use std::collections::{HashMap, HashSet};

use super::binding::Binding;
use super::evaluate::{Corner, Launch};
use super::stages::Stages;
use crate::analysis::footprint::Object;
use crate::kernel::fusion::Contract;
use crate::kernel::grid::ArgumentKind;
use crate::kernel::launch_condition::{Expression, LaunchCondition};
use crate::llvm::{Attr, AttrIndex, Attributed, Builder, Function, IntPredicate, Linkage, Value};
use crate::target::queries::{AXES, Query};

/// The number of pairs grows with the square of the number of buffers. No real plan has this many.
const MAX_PAIRS: usize = 1024;

/// What the proof knows of a buffer that some stage touches.
pub struct BufferUse {
    /// Among the plan's names.
    name: usize,
    is_written: bool,
}

impl BufferUse {
    pub fn all(stages: &Stages) -> Vec<BufferUse> {
        let touched: HashSet<_> = stages.sites().map(|site| stages.touch(site).object).collect();
        let buffers = stages.binding.parameters().filter(|(_, name)| matches!(name.slot.kind, ArgumentKind::Buffer(_)));
        let buffers = buffers.map(|(name, _)| name).filter(|&name| touched.contains(&Object::Argument(name)));
        buffers.map(|name| BufferUse { name, is_written: stages.written.contains(&Object::Argument(name)) }).collect()
    }
}

/// What must hold, and the message for when it does not.
type Check = (Value, String);

/// `kernel` takes [`Binding::parameters`], and `stop` is the [stub's](crate::kernel::grid_plan::Stub::stop).
pub fn add(kernel: Function, binding: &Binding, contract: &Contract, buffers: &[BufferUse], stop: Function) {
    forget_unread_inputs(kernel);
    let (target, builder) = (binding.target, Builder::at_end(kernel.join_returns("fused.done")));
    let all_zero =
        |ids: Vec<Value>| builder.all(ids.into_iter().map(|id| builder.icmp(IntPredicate::EQ, id, builder.i32(0))));
    let [report, failed, check] = ["check.report", "check.failed", "check"].map(|name| builder.new_block(name));
    let leave = kernel.append_block("check.leave");
    let is_first = all_zero(contract.dimensions.iter().map(|&axis| target.group_id(&builder, axis)).collect());
    builder.cond_br(is_first, check, leave).set_unlikely();

    builder.move_to_end(check);
    let values = binding.parameters().zip(kernel.param_values());
    let arguments = values.map(|((_, name), value)| (name.text.as_str(), value)).collect();
    let launch = Launch { builder: &builder, target, arguments, coarsening: binding.plan.coarsening };
    let checks =
        [shape(&launch, binding, contract), conditions(&launch, contract), distinct(&launch, binding, buffers)];
    let checks = checks.concat();
    builder.cond_br(builder.all(checks.iter().map(|&(holds, _)| holds)), leave, failed);

    builder.move_to_end(failed);
    let ids = (0..3).flat_map(|axis| [target.local_id(&builder, axis), target.group_id(&builder, axis)]);
    builder.cond_br(all_zero(ids.collect()), report, leave);

    builder.move_to_end(report);
    let text = |text: &str| string(&builder, binding, text);
    let mut problem = builder.context().ptr().zero();
    for (holds, message) in checks.iter().rev() {
        problem = builder.select(*holds, problem, text(&format!("kerf: {message}")));
    }
    let place = &binding.plan.location;
    builder.call(stop, &[problem, text(&place.file), builder.i32(place.line), text(&binding.plan.name)]);
    builder.br(leave);
    builder.move_to_end(leave);
    builder.ret_void();
}

/// Optimised stages say which of AMD's launch values they never read. The checks read more.
fn forget_unread_inputs(kernel: Function) {
    for (key, _) in kernel.attributes(AttrIndex::Function).iter().filter_map(|each| each.key_and_value()) {
        if key.starts_with("amdgpu-no-") {
            kernel.remove_attribute(AttrIndex::Function, Attr::Named(&key));
        }
    }
}

fn string(builder: &Builder, binding: &Binding, text: &str) -> Value {
    let (bytes, space) = (builder.context().const_c_string(text), binding.target.spaces.global);
    let variable = binding.module.add_global("kerf_check_text", bytes.ty(), space, Linkage::Private);
    variable.set_initializer(bytes);
    variable.set_read_only(true);
    variable.const_pointer_cast(builder.context().ptr())
}

fn shape(launch: &Launch, binding: &Binding, contract: &Contract) -> Vec<Check> {
    let (builder, target, mut checks) = (launch.builder, launch.target, Vec::new());
    let equals = |value: Value, number: u32| builder.icmp(IntPredicate::EQ, value, builder.i32(number));
    if let Some(size @ [x, y, z]) = binding.required_group_size {
        let holds = builder.all((0..3).map(|axis| equals(target.local_size(builder, axis), size[axis])));
        checks.push((holds, format!("the plan needs blocks of {x} x {y} x {z} threads")));
    }
    for axis in (0..3).filter(|axis| !contract.dimensions.contains(axis)) {
        let sizes = [target.local_size(builder, axis), target.group_count(builder, axis)];
        let message = format!("no stage uses dimension {0}, so blockDim.{0} and gridDim.{0} must be 1", AXES[axis]);
        checks.push((builder.all(sizes.map(|size| equals(size, 1))), message));
    }
    let sizes = contract.dimensions.iter().map(|&axis| Expression::Launch(Query::GlobalSize, axis));
    let expression = Expression::Sum(vec![(1, sizes.collect())]);
    let limit = LaunchCondition { least: None, expression, most: contract.max_items.into() };
    let holds = launch.holds(&limit, Corner::First).expect("a product of three sizes");
    checks.push((holds, format!("the launch must keep {limit}")));
    checks
}

/// Most conditions grow or fall with each id, and so fail for the first or the last work-item if they fail for any.
fn conditions(launch: &Launch, contract: &Contract) -> Vec<Check> {
    let check = |condition: &LaunchCondition| {
        let holds = [launch.holds(condition, Corner::First)?, launch.holds(condition, Corner::Last)?];
        Some((launch.builder.all(holds), format!("the launch must keep {condition}")))
    };
    contract.conditions.iter().filter_map(check).collect()
}

/// Two buffers that are only read may be one, and two optional ones may both be null.
fn distinct(launch: &Launch, binding: &Binding, buffers: &[BufferUse]) -> Vec<Check> {
    let builder = launch.builder;
    let text = |buffer: &BufferUse| binding.names[buffer.name].text.as_str();
    let address = |buffer| builder.to_generic(launch.arguments[text(buffer)]);
    let addresses: HashMap<_, _> = buffers.iter().map(|buffer| (buffer.name, address(buffer))).collect();
    let pairs =
        buffers.iter().enumerate().flat_map(|(end, second)| buffers[..end].iter().map(move |first| [first, second]));
    let check = |pair: [&BufferUse; 2]| {
        let [first, second] = pair.map(|buffer| addresses[&buffer.name]);
        let is_null = builder.icmp(IntPredicate::EQ, first, first.ty().zero());
        let holds = builder.or(builder.icmp(IntPredicate::NE, first, second), is_null);
        let [first, second] = pair.map(text);
        (
            holds,
            format!(
                "'{first}' and '{second}' must be different buffers; to work in place, give both one name in the plan"
            ),
        )
    };
    pairs.filter(|pair| pair.iter().any(|buffer| buffer.is_written)).take(MAX_PAIRS).map(check).collect()
}
