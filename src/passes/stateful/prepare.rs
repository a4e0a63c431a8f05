//! Makes a kernel's *draft*: a copy in which every access that can be exposed is a plain instruction.
//!
//! The pass plans and rewrites the draft, and throws it away if nothing is promoted. The kernel is then untouched.

use super::buffers::BufferArguments;
use super::library::Library;
use super::mode::AddressingMode;
use super::options::Options;
use super::{expand, hoist, marks, tables};
use crate::analysis::origin::{Origins, Usages};
use crate::kernel::grid::Space;
use crate::llvm::{Function, Module, Opcode, Optimizer, Result, Value};

/// How many instructions inlining may add to one kernel. Calls that remain get a remark.
const INLINING_BUDGET: usize = 500_000;

/// A finished draft, with all that the planner asks about it.
pub struct Draft<'a> {
    pub function: Function,
    pub origins: Origins,
    pub buffers: &'a BufferArguments,
    pub mode: &'a dyn AddressingMode,
    pub options: &'a Options,
}

pub struct Drafter<'a> {
    mode: &'a dyn AddressingMode,
    pub optimizer: Optimizer,
    usages: Usages,
    library: Library,
}

impl<'a> Drafter<'a> {
    pub fn new(module: Module, kernels: &[BufferArguments], mode: &'a dyn AddressingMode) -> Result<Self> {
        let usages = Usages::of(module, |_, _| Some(Default::default()));
        let library = Library::for_kernels(module, kernels, mode)?;
        Ok(Drafter { mode, optimizer: Optimizer::new(module), usages, library })
    }

    pub fn draft(&self, buffers: &BufferArguments) -> Function {
        let draft = buffers.kernel.clone_with_params("", &[]);
        self.inline_callees(draft, buffers);
        // The marks have been read, and would keep their pointers in memory.
        for mark in draft.calls().filter(marks::is_mark) {
            mark.erase();
        }
        self.promote_variables(draft);
        if self.mode.binds_descriptors() {
            self.recover_stored_addresses(draft, buffers);
        }
        if self.library.expose(draft, buffers) {
            self.promote_variables(draft);
        }
        expand::memory_intrinsics(draft, buffers, self.mode);
        if self.mode.binds_descriptors() {
            hoist::loads_over_phis(draft);
        }
        draft
    }

    /// Inlines the callees that may be given a buffer's address.
    fn inline_callees(&self, draft: Function, buffers: &BufferArguments) {
        let is_stored = |index| self.usages.through(buffers.kernel.param(index).value()).escapes;
        // A pointer that went into a structure can travel behind any other pointer.
        let travels_in_memory = buffers.eligible.iter().copied().any(is_stored);
        let may_carry = |arg: Value| match arg.ty().address_space().map(|number| Space::of(draft.module(), number)) {
            Some(_) if travels_in_memory => true,
            Some(Space::Global | Space::Constant | Space::Generic) => !arg.underlying_objects().into_iter().all(is_own),
            Some(_) => false,
            None => travels_in_memory && arg.ty().is_aggregate(),
        };
        // A group copy is replaced together with every wait for it, wherever that is.
        let inline_all = self.library.has_group_copies(buffers.kernel);
        draft.inline_calls(INLINING_BUDGET, |call, _| inline_all || call.args().into_iter().any(may_carry));
    }

    /// Deals with the addresses that SROA had to leave in private memory, because something there has a variable index.
    fn recover_stored_addresses(&self, draft: Function, buffers: &BufferArguments) {
        if tables::open(draft, buffers) {
            // The old addresses are dead, but would keep SROA away.
            self.optimizer.run_on(draft, "adce");
            self.promote_variables(draft);
        }
        // A field beside an array can still be forwarded from its store.
        if tables::may_hide_buffers(draft, buffers) {
            self.optimizer.run_on(draft, "gvn");
        }
    }

    fn promote_variables(&self, draft: Function) {
        if draft.instructions().any(|inst| inst.is(Opcode::Alloca)) {
            self.optimizer.run_on(draft, "sroa<modify-cfg>");
        }
    }
}

/// Whether the object is a variable of the program's own, and so no buffer.
fn is_own(object: Value) -> bool {
    object.is_constant() || object.is(Opcode::Alloca)
}
