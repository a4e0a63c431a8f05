//! Finds where a kernel relates the addresses of two buffer arguments.
//!
//! A host may pass one buffer as both, and a shader cannot find that out. C gives two pointers an order and a distance
//! only if they point into one object, so kerf computes those as if it had. That also answers the overlap checks with
//! which LLVM guards a vectorised loop: they can then see an overlap that is not there, but never miss one.
//!
//! Equality is defined for any two pointers, and so has no such answer. A test takes pointers from different
//! arguments for unequal, unless LLVM has made a distance of it, and so gets a warning.

use std::collections::{BTreeSet, HashMap};

use super::packed;
use super::step::in_kernel;
use crate::analysis::inlined_size;
use crate::analysis::origin::{Origins, Root, Step};
use crate::kernel::grid::{Space, is_restrict};
use crate::llvm::graph::reach;
use crate::llvm::{Error, Function, Inst, IntPredicate, Opcode, Optimizer, Param, Scratch, Value};
use crate::rewrite::pointer_arrays;

/// Indices of arguments.
pub type BufferSet = BTreeSet<usize>;

pub fn as_buffer(root: Root) -> Option<Param> {
    let param = root.as_argument()?;
    let space = Space::of(param.function().module(), param.ty().address_space()?);
    if matches!(space, Space::Local | Space::Private) { None } else { Some(param) }
}

/// The index of a buffer argument that another may alias.
pub fn as_aliasable(root: Root) -> Option<usize> {
    as_buffer(root).filter(|&param| !is_restrict(param)).map(|param| param.index())
}

/// The buffers that must seem to start at one address, because their addresses are added, subtracted or ordered.
pub fn sharing_an_address(function: Function, origins: &Origins) -> BufferSet {
    let is_arithmetic = |it: &&Relation| it.operands[0].ty().is_int() && !is_equality(it.inst);
    relations(function, origins).iter().filter(is_arithmetic).flat_map(Relation::buffers).collect()
}

/// Warns if a result depends on whether two arguments are one buffer. Run before the optimiser, this sees only what the
/// user wrote.
pub fn warn_of_guesses(kernel: Function, optimizer: &Optimizer) {
    let compares_pointers =
        |inst: Inst| inst.is(Opcode::ICmp) && inst.operands().all(|it| it.ty().is_pointer() && !it.is_zero());
    let mut code = reach([kernel], Function::callees).into_iter().flat_map(Function::instructions);
    if !code.any(|inst| inst.is(Opcode::PtrToInt) || compares_pointers(inst)) || inlined_size::check(kernel).is_err() {
        return;
    }
    let _scratch = Scratch::new(kernel.module());
    let copy = kernel.clone_as("");
    copy.inline_calls(inlined_size::MAX_INSTRUCTIONS, |_, _| true);
    optimizer.run_on(copy, "sroa<modify-cfg>");
    if pointer_arrays::unroll_accesses(copy) {
        optimizer.run_on(copy, "sroa<modify-cfg>");
    }
    packed::unpack_pointers(copy);

    let warn = |inst: Inst, text: String| {
        let warning = Error::new(format!("{text}; if they never are, make one `restrict`"));
        in_kernel(warning.located(inst.value().location()), kernel).context("kerf-vulkan").warn(kernel.module());
    };
    let origins = Origins::of(copy);
    let (tests, orders): (Vec<_>, Vec<_>) =
        relations(copy, &origins).into_iter().filter(Relation::is_of_addresses).partition(|it| is_equality(it.inst));
    if let Some(order) = orders.iter().find(|it| it.left.buffers.is_disjoint(&it.right.buffers)) {
        let [left, right] = [&order.left, &order.right].map(|side| side.buffers.first().expect("a buffer"));
        let guess = "are ordered or subtracted as if those were one buffer, which is safe in a check for overlap";
        warn(order.inst, format!("pointers into arguments {left} and {right} {guess}"));
    }
    if let Some(test) = tests.iter().find(|it| !have_one_source(it.operands, &origins)) {
        let buffers = Vec::from_iter(test.buffers());
        let guess = "are tested for equality, which may go wrong, as a shader cannot tell whether those are one buffer";
        warn(test.inst, format!("pointers into arguments {} and {} {guess}", buffers[0], buffers[1]));
    }
}

/// Whether two pointers derive from one and the same, and so from one argument, whichever that is. After
/// `p = c ? a : b`, that holds for `q` and `p + n` in `for (q = p; q != p + n; q++)`.
fn have_one_source([left, right]: [Value; 2], origins: &Origins) -> bool {
    /// How many of the pointers that `left` derives from are tried. It keeps the search linear.
    const CANDIDATES: usize = 16;
    let sources = |pointer: Value| origins.step(pointer).map(Step::sources).unwrap_or_default();
    // Walking back from both pointers, and stopping at the candidate, must not get as far as any object.
    let is_only_source = |candidate: Value| {
        let others = reach([left, right], |pointer| if pointer == candidate { Vec::new() } else { sources(pointer) });
        others.into_iter().all(|pointer| origins.step(pointer).is_some())
    };
    left.ty().is_pointer() && reach([left], sources).into_iter().take(CANDIDATES).any(is_only_source)
}

/// `(a ^ b) == 0` is how some spell `a == b`.
fn is_equality(inst: Inst) -> bool {
    inst.is(Opcode::Xor) || matches!(inst.int_predicate(), Some(IntPredicate::EQ | IntPredicate::NE))
}

/// The aliasable buffers whose addresses a value is computed from. For `(size_t)a + 4` that is `a`, and it is an address.
#[derive(Clone, Default, PartialEq)]
struct Provenance {
    buffers: BufferSet,
    /// False for a distance such as `p - a`, for the low bits that a test of alignment takes, and for a struct member
    /// that LLVM packed beside a pointer.
    is_address: bool,
}

/// A comparison, sum or difference whose operands may come from different buffers.
struct Relation {
    inst: Inst,
    operands: [Value; 2],
    left: Provenance,
    right: Provenance,
}

impl Relation {
    fn buffers(&self) -> BufferSet {
        &self.left.buffers | &self.right.buffers
    }

    fn is_of_addresses(&self) -> bool {
        self.left.is_address && self.right.is_address
    }
}

fn relations(function: Function, origins: &Origins) -> Vec<Relation> {
    let integers = integer_provenances(function, origins);
    let provenance = |value: Value| {
        if value.ty().is_pointer() { Some(pointer_provenance(value, origins)) } else { integers.get(&value).cloned() }
    };
    let relation = |inst: Inst| {
        let operands: [Value; 2] = Vec::from_iter(inst.operands()).try_into().ok()?;
        let [left, right] = operands.map(|it| provenance(it).filter(|it| !it.buffers.is_empty()));
        Some(Relation { inst, operands, left: left?, right: right? })
    };
    let relates = |inst: &Inst| matches!(inst.op(), Opcode::ICmp | Opcode::Xor | Opcode::Add | Opcode::Sub);
    function.instructions().filter(relates).filter_map(relation).filter(|it| it.buffers().len() > 1).collect()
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
    while has_grown {
        has_grown = false;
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
    if let Some(pointer) = inst.source_of(Opcode::PtrToInt) {
        return pointer_provenance(pointer, origins);
    }
    let sources: Vec<_> = inst.operands().filter_map(|operand| known.get(&operand)).collect();
    let loses_address = match inst.op() {
        Opcode::Sub => matches!(sources[..], [left, right] if left.is_address == right.is_address),
        Opcode::And => inst.as_binary().and_then(|and| and.right().as_i64()).is_some_and(|mask| mask >= 0),
        op => matches!(op, Opcode::URem | Opcode::SRem | Opcode::Shl | Opcode::LShr | Opcode::AShr),
    };
    Provenance {
        buffers: sources.iter().flat_map(|source| &source.buffers).copied().collect(),
        is_address: !loses_address && sources.iter().any(|source| source.is_address),
    }
}
