//! Finds where a kernel relates the addresses of two buffer arguments.
//!
//! A host may pass one buffer as both, and a shader cannot find that out. C gives two pointers an order and a distance
//! only if they point into one object, so kerf computes those as if it had. That also answers the overlap checks with
//! which LLVM guards a vectorised loop: they can then see an overlap that is not there, but never miss one.
//!
//! Equality is defined for any two pointers, and so has no such answer.

use std::collections::{BTreeSet, HashMap};

use super::{in_kernel, refuse};
use crate::analysis::inlined_size;
use crate::analysis::origin::{Origins, Root};
use crate::kernel::grid::{Space, is_restrict};
use crate::llvm::graph::reach;
use crate::llvm::{Error, Function, Inst, IntPredicate, Opcode, Optimizer, Param, Result, Scratch, Value};

/// Indices of arguments.
pub type Buffers = BTreeSet<usize>;

pub fn as_buffer(root: Root) -> Option<Param> {
    let param = root.as_argument()?;
    let space = Space::of(param.function().module(), param.ty().address_space()?);
    (space != Space::Local && space != Space::Private).then_some(param)
}

/// The index of a buffer argument that another may alias.
pub fn as_aliasable(root: Root) -> Option<usize> {
    as_buffer(root).filter(|&param| !is_restrict(param)).map(|param| param.index())
}

/// The buffers that must seem to start at one address, because their addresses are added, subtracted or ordered.
pub fn sharing_an_address(function: Function, origins: &Origins) -> Result<Buffers> {
    let meetings = meetings(function, origins);
    let of_integers = || meetings.iter().filter(|meeting| meeting.inst.operand(0).ty().is_int());
    let shared: Buffers = of_integers().filter(|it| !is_equality(it.inst)).flat_map(Meeting::buffers).collect();
    for meeting in meetings.iter().filter(|meeting| is_equality(meeting.inst) && meeting.is_of_addresses()) {
        let ambiguous: Vec<_> = if meeting.inst.operand(0).ty().is_int() {
            meeting.buffers().intersection(&shared).copied().collect()
        } else if [0, 1].iter().all(|&index| origins.root(meeting.inst.operand(index)).is_some()) {
            meeting.buffers().into_iter().collect()
        } else {
            continue;
        };
        if let [left, right, ..] = ambiguous[..] {
            let question = format!("cannot tell whether arguments {left} and {right} are one buffer");
            return refuse(meeting.inst.value(), format!("{question}; make one `restrict`, or pass a flag"));
        }
    }
    Ok(shared)
}

/// Warns if the kernel orders or subtracts two buffers. Run before the optimiser, this sees only what the user wrote.
pub fn warn_of_guess(kernel: Function, optimizer: &Optimizer) {
    let may_relate = |inst: Inst| {
        inst.is(Opcode::PtrToInt) || inst.is(Opcode::ICmp) && !is_equality(inst) && inst.operand(0).ty().is_pointer()
    };
    let mut code = reach([kernel], Function::callees).into_iter().flat_map(Function::instructions);
    if !code.any(may_relate) || inlined_size::check(kernel).is_err() {
        return;
    }
    let _scratch = Scratch::new(kernel.module());
    let copy = kernel.clone_as("");
    copy.inline_calls(inlined_size::MAX_INSTRUCTIONS, |_, _| true);
    optimizer.run_on(copy, "sroa<modify-cfg>");
    let is_guess = |meeting: &Meeting| {
        !is_equality(meeting.inst)
            && meeting.is_of_addresses()
            && meeting.left.buffers.is_disjoint(&meeting.right.buffers)
    };
    let Some(Meeting { inst, left, right }) = meetings(copy, &Origins::of(copy)).into_iter().find(is_guess) else {
        return;
    };
    let [left, right] = [left, right].map(|side| side.buffers.first().copied().expect("a buffer on each side"));
    let warning = Error::new(format!(
        "pointers into arguments {left} and {right} are ordered or subtracted as if those were one buffer, which is \
         safe in a check for overlap; if they never are, make one `restrict`"
    ));
    in_kernel(warning.located(inst.value().location()), kernel).context("kerf-vulkan").warn(kernel.module());
}

fn is_equality(inst: Inst) -> bool {
    matches!(inst.int_predicate(), Some(IntPredicate::EQ | IntPredicate::NE))
}

/// The aliasable buffers whose addresses a value is computed from.
#[derive(Clone, Default, PartialEq)]
struct Provenance {
    buffers: Buffers,
    /// False for a distance such as `p - a`, for the low bits that a test of alignment takes, and for a struct member
    /// that LLVM packed beside a pointer.
    is_address: bool,
}

/// A comparison, sum or difference whose operands may come from different buffers.
struct Meeting {
    inst: Inst,
    left: Provenance,
    right: Provenance,
}

impl Meeting {
    fn buffers(&self) -> Buffers {
        &self.left.buffers | &self.right.buffers
    }

    fn is_of_addresses(&self) -> bool {
        self.left.is_address && self.right.is_address
    }
}

fn meetings(function: Function, origins: &Origins) -> Vec<Meeting> {
    let integers = integer_provenances(function, origins);
    let provenance = |value: Value| match value.ty().is_pointer() {
        true => Some(pointer_provenance(value, origins)).filter(|it| !it.buffers.is_empty()),
        false => integers.get(&value).cloned(),
    };
    let meeting = |inst: Inst| {
        let (left, right) = (provenance(inst.operand(0))?, provenance(inst.operand(1))?);
        Some(Meeting { inst, left, right }).filter(|meeting| meeting.buffers().len() > 1)
    };
    let relates = |inst: &Inst| matches!(inst.op(), Opcode::ICmp | Opcode::Add | Opcode::Sub);
    function.instructions().filter(relates).filter_map(meeting).collect()
}

fn pointer_provenance(pointer: Value, origins: &Origins) -> Provenance {
    Provenance { buffers: origins.roots([pointer]).into_iter().filter_map(as_aliasable).collect(), is_address: true }
}

/// Follows each `ptrtoint` forwards, until nothing grows. Integers that come from no buffer are left out.
fn integer_provenances(function: Function, origins: &Origins) -> HashMap<Value, Provenance> {
    let mut known: HashMap<Value, Provenance> = HashMap::new();
    if !function.instructions().any(|inst| inst.is(Opcode::PtrToInt)) {
        return known;
    }
    let is_computed = |inst: &Inst| inst.ty().int_bits() > Some(1) && !inst.may_read_memory();
    let code: Vec<_> = function.flow().into_keys().flat_map(|block| block.instructions()).filter(is_computed).collect();
    let mut has_grown = true;
    while std::mem::take(&mut has_grown) {
        for &inst in &code {
            let mut new = provenance_of_result(inst, &known, origins);
            if new.buffers.is_empty() {
                continue;
            }
            let old = known.entry(inst.value()).or_default();
            new.buffers.extend(&old.buffers);
            new.is_address |= old.is_address;
            has_grown |= *old != new;
            *old = new;
        }
    }
    known
}

fn provenance_of_result(inst: Inst, known: &HashMap<Value, Provenance>, origins: &Origins) -> Provenance {
    if inst.is(Opcode::PtrToInt) {
        return pointer_provenance(inst.operand(0), origins);
    }
    let sources: Vec<_> = inst.operands().filter_map(|operand| known.get(&operand)).collect();
    let loses_address = match inst.op() {
        Opcode::Sub => matches!(sources[..], [left, right] if left == right),
        Opcode::And => inst.operand(1).as_i64().is_some_and(|mask| mask >= 0),
        op => matches!(op, Opcode::URem | Opcode::SRem | Opcode::Shl | Opcode::LShr | Opcode::AShr),
    };
    Provenance {
        buffers: sources.iter().flat_map(|source| &source.buffers).copied().collect(),
        is_address: !loses_address && sources.iter().any(|source| source.is_address),
    }
}
