//! Turns accesses through a kernel's pointer arguments into a buffer plus a 32-bit byte offset.
//!
//! ```text
//! before:   %p = getelementptr inbounds float, ptr addrspace(1) %in, i64 %i
//!           %v = load float, ptr addrspace(1) %p
//! bindful:  %p = inttoptr i32 %offset to ptr addrspace(131072)
//! bindless: %v = call float @kerf.buffer.load.f32(i32 %in.handle, i32 %offset, i32 4, i1 false)
//! amdgpu:   %p = getelementptr i8, ptr addrspace(7) %descriptor, i32 %offset
//! offset32: %p = getelementptr i8, ptr addrspace(1) %in, i64 %zero_extended_offset
//! ```
//!
//! The offset is computed modulo 2^32, so it is right exactly when the true offset lies in [0, 2^32). Overflow on the
//! way does no harm as long as no part of the sum is split off, which the stock modes take care of.
//!
//! For each kernel, [`prepare`] makes a draft; [`planner`] chooses among its accesses, asking [`legality`] and
//! [`cost_model`]; the [`mode`] rewrites them; and [`report`] tells the user and the host.
//!
//! Proves:  each address derives from buffer arguments only, through phi cycles and callees too; and the whole byte
//!          offset is not negative, unless `positive-offsets` or `buffer-offset` makes that unnecessary.
//! Assumes: each access stays in its allocation, which is under 4 GiB; work-item ids and sizes are below 2^48.
//! Refuses: with a remark for each access: addresses from memory or integers, offsets that may be negative, and
//!          accesses in callees that cannot be inlined.
//! Try it:  opt -load-pass-plugin=libkerf.so -passes='kerf-stateful<buffer-offset>' -pass-remarks-missed=kerf -S k.ll

mod buffers;
mod cost_model;
mod expand;
mod hoist;
mod legality;
mod library;
pub mod marks;
mod mode;
mod modes;
mod options;
mod plan;
mod planner;
mod prepare;
mod range;
mod report;
mod sweep;
mod tables;

use buffers::BufferArguments;
use mode::AddressingMode;
use options::Options;
use plan::PlannedDraft;
use prepare::{Draft, Drafter};

use crate::analysis::origin::Origins;
use crate::kernel::grid::{GridKernel, Section, Subject};
use crate::kernel::promotion::Promotion;
use crate::llvm::host::{Changed, Session};
use crate::llvm::{Error, Module, Remark, Result};
use crate::passes::{Definition, Phase, WithOptions};

pub const PASS: Definition = Definition {
    name: "kerf-stateful",
    summary: "Address buffers under 4 GiB by a 32-bit offset instead of a 64-bit pointer",
    phase: Phase::Late,
    run: &WithOptions(run),
};

fn run(session: &Session, options: &Options) -> Result<Changed> {
    let module = session.module;
    let mode = options::choose_mode(options, module)?;
    let kernels = open_kernels(module, mode, options)?;
    if kernels.is_empty() {
        return Ok(Changed::No);
    }
    let unused_before = sweep::unused_symbols(module);
    let drafter = Drafter::new(module, &kernels, mode)?;
    // Kernels may call each other, so all are copied before any is replaced.
    let drafts: Vec<_> = kernels.iter().map(|buffers| drafter.draft(buffers)).collect();
    let mut changed = Changed::No;
    for (buffers, function) in kernels.iter().zip(drafts) {
        let draft = Draft { function, origins: Origins::of(function), buffers, mode, options };
        log::debug!("planning '{}' in mode {:?}", buffers.kernel.name(), mode.name());
        let plan = planner::plan(&draft);
        report::emit_remarks(buffers.kernel, &plan);
        if plan.buffers.is_empty() {
            function.erase();
            continue;
        }
        let planned = PlannedDraft::new(function, &draft.origins, &plan);
        mode.rewrite(&planned);
        let kernel = planned.install(buffers);
        mode.clean_up(kernel, &plan, &drafter.optimizer);
        report::record(kernel, plan, mode.name(), options.positive_offsets);
        changed = Changed::Yes;
    }
    sweep::sweep(module, unused_before);
    Ok(changed)
}

/// The kernels that no earlier run has promoted. A module keeps the mode that it got first.
fn open_kernels(module: Module, mode: &dyn AddressingMode, options: &Options) -> Result<Vec<BufferArguments>> {
    let all: Vec<_> = GridKernel::all(module).collect();
    let stateless = options.stateless.as_deref().unwrap_or_default();
    buffers::check_stateless_names(&all, stateless)?;
    let mut open = Vec::new();
    for kernel in &all {
        match Promotion::read(Subject::Kernel(kernel.function))? {
            Some(earlier) if earlier.mode != mode.name() => {
                let cause = format!("an earlier run promoted '{}' in another mode", kernel.function.name());
                let message = format!("the pass has no effect, since {cause}; start from the source");
                Error::new(message).at(kernel.function.value()).context(PASS.name).warn(module);
                return Ok(Vec::new());
            }
            Some(_) => {}
            // Its draft would jump to the original's blocks.
            None if kernel.function.has_computed_jump() => {
                let message = format!("'{}' stays stateless: it has a computed goto", kernel.function.name());
                Remark::Missed("Stateless").emit(kernel.function.value(), &message);
            }
            None => {
                open.push(BufferArguments::of(kernel, stateless, mode.takes_generic_pointers())?);
                mode.check_kernel(kernel.function)?;
            }
        }
    }
    Ok(open)
}
