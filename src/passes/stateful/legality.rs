//! Whether an access may be promoted. It must pass three tests, in this order:
//!
//! 1. *Origin.* Every object that its address may derive from is an eligible buffer argument.
//! 2. *Operation.* The mode has a form for it.
//! 3. *Offset.* Its byte offset from the descriptor's base is in [0, 2^32). The upper bound follows from the promise of
//!    small buffers. The lower one does not: a host may pass `a + 8`, and `in[-1]` is then valid. So the offset is
//!    proved or promised not to be negative, or else the descriptor starts at the allocation (`buffer-offset`).

use std::collections::HashSet;

use super::library;
use super::options::BufferOffset;
use super::plan::{AccessSite, Refusal};
use super::prepare::Draft;
use super::range::Ranges;
use crate::analysis::footprint::algebra::Interval;
use crate::analysis::origin::{Access, AccessKind, Escape, Extent, Root, Step};
use crate::kernel::grid::Space;
use crate::kernel::promotion::MAX_BUFFER_BYTES;
use crate::llvm::{Call, Facts, Function, Inst, Value};

pub struct Legality<'a> {
    draft: &'a Draft<'a>,
    /// For each argument, whether a descriptor may start at it.
    is_aligned: Vec<bool>,
    /// Why the mode promotes nothing in this draft, if that is so.
    refusal_of_all: Option<&'static str>,
    /// The null pointers that may be real addresses.
    absolute_nulls: HashSet<Root>,
}

impl<'a> Legality<'a> {
    pub fn new(draft: &'a Draft, facts: &Facts) -> Legality<'a> {
        // Only what holds for every launch counts: an access or an assumption on some path is no evidence.
        let entered = draft.function.entry().instructions().find(|it| !it.always_continues() || it.next().is_none());
        let is_aligned = |value: Value| {
            value.ty().is_pointer() && entered.is_some_and(|entered| facts.trailing_zeros(value, entered) >= 2)
        };
        Legality {
            draft,
            is_aligned: draft.function.params().map(|it| !draft.mode.binds_descriptors() || is_aligned(*it)).collect(),
            refusal_of_all: draft.mode.refuses_all(draft.function),
            absolute_nulls: absolute_nulls(draft),
        }
    }

    /// The accesses that may be to global or constant memory. Calls that hide some go to `refusals`.
    pub fn candidates(&self, refusals: &mut Vec<(Inst, Refusal)>) -> Vec<Access> {
        let mut accesses = self.draft.origins.accesses().to_vec();
        for &(edge, escape) in self.draft.origins.escapes() {
            let Escape::Passed(call) = escape else { continue };
            if !self.draft.buffers.is_behind(&self.draft.origins, edge.value()) {
                continue;
            }
            match library::block_access(call).filter(|_| self.draft.mode.binds_descriptors()) {
                Some(access) => accesses.push(access),
                None if call.effects().arguments == Default::default() => {}
                None => refusals.push((call.inst(), why_hidden(call))),
            }
        }
        for call in self.draft.function.calls() {
            if call.is_intrinsic("llvm.masked.gather") || call.is_intrinsic("llvm.masked.scatter") {
                refusals.push((call.inst(), "it goes through a vector of pointers".into()));
            }
        }
        accesses.retain(|access| self.may_be_device_memory(access.address));
        accesses
    }

    /// Accesses to local and private memory are none of the pass's business, and get no remark.
    fn may_be_device_memory(&self, address: Value) -> bool {
        let may_be = |root: Root| match root {
            Root::Argument(param) => self.draft.buffers.space(param.index()).is_some(),
            Root::Alloca(_) => false,
            Root::Null(null) => self.absolute_nulls.contains(&root) && may_hold_buffers(self.draft.function, null),
            // AMDGPU's launch values are read through pointers that intrinsics give.
            Root::Opaque(value) if value.as_call().and_then(Call::callee).is_some_and(is_launch_pointer) => false,
            Root::Global(_) | Root::Opaque(_) => may_hold_buffers(self.draft.function, root.value()),
        };
        may_hold_buffers(self.draft.function, address)
            && self.draft.origins.few_roots(address).is_none_or(|roots| roots.into_iter().any(may_be))
    }

    pub fn check(&self, access: Access, ranges: &Ranges) -> Result<AccessSite, Refusal> {
        let buffers = self.buffers_behind(access.address)?;
        self.check_operation(access)?;
        let offset = ranges.at(access.address, access.inst);
        log::debug!("{}: in arguments {buffers:?}, at {}..={} bytes", access.inst.value(), offset.low, offset.high);
        for &index in &buffers {
            self.check_offset(index, offset)?;
        }
        let is_invariant = buffers.iter().all(|&index| self.draft.buffers.space(index) == Some(Space::Constant));
        Ok(AccessSite { access, buffers, offset, anchor: None, is_invariant })
    }

    /// The arguments that `address` may derive from, if it derives from nothing else.
    pub fn buffers_behind(&self, address: Value) -> Result<Vec<usize>, Refusal> {
        let roots = self.draft.origins.few_roots(address).ok_or("its address may be in any of more than 16 objects")?;
        // An access through any other null is in no allocation, so it does not happen.
        let objects = roots.iter().filter(|root| !matches!(root, Root::Null(_)) || self.absolute_nulls.contains(root));
        let buffers = self.draft.buffers;
        let index_of = |root: &Root| match *root {
            Root::Argument(param) if buffers.eligible.contains(&param.index()) => Ok(param.index()),
            Root::Argument(param) if buffers.marked.contains(&param.index()) => {
                Err(format!("{} is marked as stateless", buffers.describe(param.index())))
            }
            Root::Opaque(_) | Root::Null(_) => Err("its address may come from memory, a call or an integer".into()),
            Root::Global(_) if roots[0].as_argument().is_none() => {
                Err("it is to a program-scope variable, which has no descriptor".into())
            }
            _ => Err("its address is not always in a global or constant argument".into()),
        };
        objects.map(index_of).collect()
    }

    fn check_operation(&self, access: Access) -> Result<(), Refusal> {
        if let Some(refusal) = self.refusal_of_all.or(self.draft.mode.refuses(access)) {
            return Err(refusal.into());
        }
        let is_wide = matches!(access.extent, Extent::Typed(ty) if ty.int_bits() == Some(64));
        match self.draft.options.atomics {
            _ if access.kind != AccessKind::Update => Ok(()),
            None => Err("atomics are promoted only with the option 'atomics'".into()),
            Some(atomics) if is_wide && !atomics.all && self.draft.mode.binds_descriptors() => {
                Err("Intel's descriptors have no 64-bit integer atomics; if yours do, use atomics=all".into())
            }
            Some(_) => Ok(()),
        }
    }

    fn check_offset(&self, index: usize, offset: Interval) -> Result<(), Refusal> {
        let has_argument = self.draft.options.buffer_offset.is_some();
        let (limit, buffer) = (i128::from(MAX_BUFFER_BYTES), self.draft.buffers.describe(index));
        let bits = self.draft.function.module().data_layout().index_bits(self.draft.function.param(index).ty());
        // A promise that the code plainly breaks is not acted on. In 32 bits, "negative" may mean above 2 GiB.
        let lowest = if has_argument || bits == 32 { -limit } else { 0 };
        if bits < 32 || offset.low > limit || offset.high < lowest {
            Err(format!("its offset from {buffer} never fits in 32 unsigned bits"))
        } else if has_argument {
            Ok(())
        } else if offset.low < 0 && !self.draft.options.positive_offsets {
            let cure = "prove it is not with __builtin_assume, or promise positive-offsets";
            Err(format!("its offset from {buffer} may be negative; {cure}"))
        } else if !self.is_aligned[index] {
            Err(format!("{buffer} may not be 4-byte aligned; use buffer-offset"))
        } else {
            Ok(())
        }
    }

    /// A misaligned argument needs it even under `positive-offsets`, since no descriptor can start there.
    pub fn needs_offset_argument(&self, index: usize, offset: Interval) -> bool {
        let is_promised = self.draft.options.positive_offsets && offset.high >= 0;
        match self.draft.options.buffer_offset {
            None => false,
            Some(BufferOffset::Required) => !(self.is_aligned[index] && is_promised),
            Some(BufferOffset::Optional) => !(self.is_aligned[index] && (is_promised || offset.low >= 0)),
        }
    }
}

/// Why the accesses in this call's callee are out of sight.
fn why_hidden(call: Call) -> Refusal {
    match call.callee() {
        Some(it) if it.is_defined() => format!("'{}' is recursive, replaceable or too large to inline", it.name()),
        Some(it) if it.is_intrinsic() => format!("'{}' has no stateful form", it.name()),
        Some(it) => format!("'{}' has no body here; link its library first", it.name()),
        None => "the code that it runs is not known".into(),
    }
}

/// Whether buffers can be in the address space of this pointer.
fn may_hold_buffers(draft: Function, pointer: Value) -> bool {
    let space = pointer.ty().address_space().map(|number| Space::of(draft.module(), number));
    matches!(space, Some(Space::Global | Space::Constant | Space::Generic))
}

/// `c ? buffer : null` is only ever accessed as the buffer. But outside address space 0, `null + x` is the address x,
/// and local and private memory may even start at null.
fn absolute_nulls(draft: &Draft) -> HashSet<Root> {
    let mut nulls = HashSet::new();
    for pointer in draft.function.instructions().flat_map(|inst| inst.operands()).filter(|it| it.ty().is_pointer()) {
        let Some(root @ Root::Null(null)) = draft.origins.root(pointer) else { continue };
        let is_moved = match draft.origins.step(pointer) {
            Some(Step::Cast(source)) if pointer.is_constant() => !source.is_zero(),
            step => matches!(step, Some(Step::Offset { .. })),
        };
        if is_moved || !may_hold_buffers(draft.function, null) {
            nulls.insert(root);
        }
    }
    nulls
}

fn is_launch_pointer(callee: Function) -> bool {
    callee.is_intrinsic() && callee.name().starts_with("llvm.amdgcn.") && callee.name().ends_with(".ptr")
}
