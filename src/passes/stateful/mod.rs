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
//! Proves:  each address derives from buffer arguments only, through phi cycles and callees too; and the whole byte
//!          offset is not negative, unless `positive-offsets` or `buffer-offset` makes that unnecessary.
//! Assumes: each access stays in its allocation, which is under 4 GiB; work-item ids and sizes are below 2^48.
//! Refuses: with a remark for each access: see [`refusal::Refusal`].
//! Try it:  opt -load-pass-plugin=libkerf.so -passes='kerf-stateful<buffer-offset>' -pass-remarks-missed=kerf -S k.ll

mod buffers;
mod by_name;
mod descriptors;
mod expand;
mod hoist;
mod judge;
mod library;
pub mod marks;

mod pin;
mod plan;
mod prepare;
mod profit;
mod range;
mod raw;
mod refusal;
mod settings;
mod signature;
mod stock;
mod sweep;
mod tables;

use buffers::Buffers;
use plan::Plan;
use prepare::Preparer;
use settings::{BufferOffset, Settings};
use signature::Hidden;
use sweep::Sweeper;

use crate::analysis::origin::Origins;
use crate::kernel::grid::{GridKernel, Section, Subject};
use crate::kernel::promotion::{Mode, Promotion};
use crate::llvm::host::{Changed, Session};
use crate::llvm::{Error, Function, Module, Optimizer, Remark, Result};
use crate::passes::{Definition, Phase, WithOptions};
use by_name::Options;

pub const PASS: Definition = Definition {
    name: "kerf-stateful",
    summary: "Address buffers under 4 GiB by a 32-bit offset instead of a 64-bit pointer",
    phase: Phase::Late,
    run: &WithOptions(run),
};

fn run(session: &Session, options: &Options) -> Result<Changed> {
    let module = session.module;
    let settings = Settings::read(options, module)?;
    let kernels = open_kernels(module, &settings)?;
    if kernels.is_empty() {
        return Ok(Changed::No);
    }
    let sweeper = Sweeper::new(module);
    let optimizer = Optimizer::new(module);
    let preparer = Preparer::new(module, &kernels, &settings, &optimizer)?;
    // Kernels may call each other, so all are copied before any is replaced.
    let drafts: Vec<_> = kernels.iter().map(|buffers| preparer.draft(buffers)).collect();
    let mut changed = false;
    for (buffers, draft) in kernels.iter().zip(drafts) {
        changed |= promote(buffers, draft, &settings, &optimizer);
    }
    sweeper.sweep();
    Ok(changed.into())
}

/// The kernels that no earlier run has promoted. A module keeps the mode that it got first.
fn open_kernels(module: Module, settings: &Settings) -> Result<Vec<Buffers>> {
    let (all, mut open): (Vec<_>, _) = (GridKernel::all(module).collect(), Vec::new());
    buffers::check_stateless_names(&all, settings)?;
    for kernel in &all {
        match Promotion::read(Subject::Kernel(kernel.function))? {
            Some(earlier) if earlier.mode != settings.mode => {
                let message = format!(
                    "the pass has no effect, since an earlier run promoted '{}' in another mode; start from the source",
                    kernel.function.name()
                );
                Error::new(message).at(kernel.function.value()).context(PASS.name).warn(module);
                return Ok(Vec::new());
            }
            Some(_) => {}
            // Its draft would jump to the original's blocks.
            None if kernel.function.has_computed_jump() => {
                let message = format!("'{}' stays stateless: it has a computed goto", kernel.function.name());
                Remark::Missed("Stateless").emit(kernel.function.value(), &message);
            }
            None => open.push(Buffers::of(kernel, settings)?),
        }
    }
    Ok(open)
}

/// Replaces the kernel with its draft, unless that would gain nothing.
fn promote(buffers: &Buffers, draft: Function, settings: &Settings, optimizer: &Optimizer) -> bool {
    let origins = Origins::of(draft);
    let plan = Plan::build(draft, &origins, buffers, settings);
    plan.report(buffers);
    if plan.sites.is_empty() && (settings.buffer_offset != BufferOffset::Required || buffers.eligible().count() == 0) {
        draft.erase();
        return false;
    }
    let hidden = Hidden::new(draft, &plan, buffers, settings);
    if settings.mode.is_stock() {
        stock::rewrite(draft, &origins, &plan, buffers);
    } else {
        descriptors::rewrite(draft, &origins, &plan, &hidden, settings.mode == Mode::Bindless);
    }
    let kernel = hidden.install(draft, buffers);
    optimizer.run_on(kernel, if settings.mode.is_stock() { stock::CLEAN_UP } else { "adce" });
    if settings.mode == Mode::Offset32 && settings.has_scalar_unit && pin::offsets(kernel, &plan) {
        optimizer.run_on(kernel, "instsimplify,adce");
    }
    signature::publish(kernel, &plan, &hidden, settings);
    true
}
