//! Replaces each call of an OpenCL work-item function with its value on the target.
//!
//! ```text
//! before:  %id = call i64 @_Z13get_global_idj(i32 0)      ; reqd_work_group_size(64, 1, 1)
//! after:   %group = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
//!          %local = call i32 @llvm.nvvm.read.ptx.sreg.tid.x(), !range !{i32 0, i32 64}
//!          %id = zext(%group) * 64 + zext(%local)
//! ```
//!
//! A *primitive* is a value that the target supplies, such as the two registers above. [`formulas`] derives the rest.
//!
//! Values are expanded in place, so that no back end needs an inliner and each call can have its own kernel's required
//! size. The hard case is a helper that kernels with different sizes share: see [`specializations`].
//!
//! Proves:  a required size is folded only into code that no other size can reach.
//! Assumes: the host uses no launch feature that the options leave out, and honours `reqd_work_group_size`.
//! Refuses: a builtin with the wrong signature; a symbol that has the name of one of the target's variables;
//!          a fused kernel whose proof does not cover a launch feature that the options allow.
//! Try it:  opt -load-pass-plugin=./libkerf.so -passes='kerf-work-items<global-offset>' -S kernel.ll

mod clspv;
mod expression;
mod formulas;
mod local_arguments;
mod lowering;
mod specializations;

use super::options::{OptionValue, options};
use super::{Definition, Phase, WithOptions};
use crate::kernel::fusion::Fusion;
use crate::kernel::grid::{GridKernel, Section, Subject};
use crate::kernel::work_items::HostContract;
use crate::llvm::host::{Changed, Session};
use crate::llvm::{Attr, Error, Module, Remark, Result};
use crate::target::primitives::Features;
use crate::target::{self, MakePrimitives, TARGETS, Target, spir, vulkan};
pub use local_arguments::LOCAL_ARGUMENTS;
use lowering::Lowering;

pub const PASS: Definition = Definition {
    name: "kerf-work-items",
    summary: "Define get_global_id and the other OpenCL work-item functions",
    phase: Phase::Early,
    run: &WithOptions(run),
};

options! {
    struct Options {
        /// Where the values come from; by default the triple decides
        target: Option<Convention> = format!("target={}", convention_names()),
        /// Replace the definitions that clang linked in from a library such as libclc
        replace_linked: bool = "replace-linked",
        ..host: HostOptions,
    }
}

options! {
    /// How the host launches kernels, which a pipeline leaves to its user.
    pub struct HostOptions {
        /// The host may pass a global offset
        global_offset: bool = "global-offset",
        /// The same, and in clspv's form it is a push constant
        global_offset_push_constant: bool = "global-offset-push-constant",
        /// Work-groups need not divide the global size
        non_uniform: bool = "non-uniform",
        /// get_work_dim() is always 3
        no_work_dim: bool = "no-work-dim",
    }
}

/// A way for the launch's values to reach a kernel: one value of the `target` option.
#[derive(Clone, Copy)]
struct Convention {
    name: &'static str,
    device: &'static Target,
    primitives: MakePrimitives,
}

/// The first convention of each device is its default.
fn conventions() -> impl Iterator<Item = Convention> {
    let for_spir = [
        Convention { name: "clspv", device: &spir::TARGET, primitives: |features| Box::new(clspv::Clspv(features)) },
        Convention { name: "vulkan", device: &spir::TARGET, primitives: |features| Box::new(vulkan::Vulkan(features)) },
    ];
    let own =
        |&device: &&'static Target| Some(Convention { name: device.name, device, primitives: device.primitives? });
    for_spir.into_iter().chain(TARGETS.iter().filter_map(own))
}

fn convention_names() -> String {
    conventions().map(|convention| convention.name).collect::<Vec<_>>().join("|")
}

impl OptionValue for Option<Convention> {
    fn parse(text: Option<&str>) -> Option<Self> {
        conventions().find(|convention| Some(convention.name) == text).map(Some)
    }
}

fn run(session: &Session, options: &Options) -> Result<Changed> {
    let (module, host) = (session.module, &options.host);
    let (non_uniform, offset_in_push_constants) = (host.non_uniform, host.global_offset_push_constant);
    let global_offset = host.global_offset || offset_in_push_constants;
    let features = Features { global_offset, offset_in_push_constants, non_uniform, work_dim: !host.no_work_dim };
    let convention = choose_convention(module, options.target)?;
    let primitives = (convention.primitives)(features);
    let lowering = Lowering::plan(module, &*primitives, features, options.replace_linked)?;
    let has_builtins = lowering.has_builtins();
    if !non_uniform {
        remark_on_non_uniform_kernels(module);
    }
    if has_builtins && (global_offset || non_uniform) {
        for kernel in GridKernel::all(module) {
            Fusion::check_host(kernel.function, global_offset, non_uniform)?;
        }
    }
    warn_if_too_late(module, features)?;
    let changed = lowering.apply();
    if has_builtins {
        let launch_variables = primitives.host_variables(module);
        let contract = HostContract { target: convention.name, global_offset, non_uniform, launch_variables };
        for kernel in GridKernel::all(module) {
            contract.record(Subject::Kernel(kernel.function));
        }
    }
    Ok(Changed::from(changed))
}

/// A second run finds no work-item function left to define, so it cannot add a feature.
fn warn_if_too_late(module: Module, features: Features) -> Result<()> {
    for (is_wanted, option) in [(features.global_offset, "global-offset"), (features.non_uniform, "non-uniform")] {
        for GridKernel { function, .. } in GridKernel::all(module) {
            if is_wanted && HostContract::was_lowered(function, &option.replace('-', "_"), false)? {
                let kernel = function.name();
                let message = format!("{option} has no effect on '{kernel}', which an earlier run lowered without it");
                let error = Error::new(message + "; give the option to that run");
                error.at(function.value()).context(PASS.name).warn(module);
            }
        }
    }
    Ok(())
}

/// SPIR is portable and a CPU has no ids of its own, so modules for those may take any convention.
fn choose_convention(module: Module, requested: Option<Convention>) -> Result<Convention> {
    let (triple, device) = (module.triple(), target::of(module));
    let default = conventions().find(|convention| device == Some(convention.device));
    let Some(convention) = requested.or(default) else {
        return Err(Error::new(format!("unknown target '{triple}'; choose one with target={}", convention_names())));
    };
    if device.is_some_and(|device| device != convention.device && device != &spir::TARGET) {
        let name = convention.name;
        return Err(Error::new(format!("target={name} does not fit the triple '{triple}'; compile for {name}")));
    }
    Ok(convention)
}

fn remark_on_non_uniform_kernels(module: Module) {
    for GridKernel { function, .. } in GridKernel::all(module) {
        if function.setting(Attr::UniformWorkGroupSize).as_deref() == Some("false") {
            let message = format!(
                "'{}' may be launched with non-uniform work-groups, but its work-item functions assume uniform ones; \
                 add the option non-uniform, or compile with -cl-uniform-work-group-size",
                function.name()
            );
            Remark::Missed("NonUniform").emit(function.value(), &message);
        }
    }
}
