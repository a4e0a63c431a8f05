//! What kerf does inside the host's default pipelines, where nobody names its passes.
//!
//! It runs `-kerf-passes`, or else the target's pipeline on a module that asks for it. The steps before the first
//! late pass run ahead of the optimiser, and the rest after it. Under full LTO, a file whose plans need
//! other files is left as it is, and gets its turn in the linker.

use std::cell::RefCell;
use std::rc::Rc;

use super::{paths, reflect, steps};
use crate::llvm::host::ExtensionPoint::{self, *};
use crate::llvm::host::{Changed, PassList, Registry, Session};
use crate::llvm::{Builder, Flag, Function, Result};
use crate::passes::{fuse, math, stateful};
use crate::target;

/// The steps that wait for the optimiser to finish; `None` until the early ones have run.
type Pending = RefCell<Option<Vec<String>>>;

/// A pass that kerf adds to the host's default pipelines, at these points.
struct Hook {
    name: &'static str,
    points: &'static [ExtensionPoint],
    run: fn(&Session, &Pending) -> Result<Changed>,
}

/// Each kind of pipeline (plain, ThinLTO's back end, full LTO's link) has at least one early and one late point.
const HOOKS: &[Hook] = &[
    Hook { name: "kerf-early", points: &[PipelineStart, EarlySimplification], run: run_early_or_wait },
    Hook { name: "kerf-linked", points: &[FullLtoEarly], run: run_early },
    Hook { name: "kerf-late", points: &[OptimizerLast, FullLtoLast], run: run_late },
];

impl Hook {
    fn add_to(&'static self, passes: &mut PassList, pending: &Rc<Pending>) {
        let pending = pending.clone();
        passes.add(self.name, self.name, move |session| (self.run)(session, &pending));
    }
}

pub fn register(registry: &Registry) {
    let pending = Rc::new(Pending::default());
    for hook in HOOKS {
        registry.declare_name(hook.name);
        for &point in hook.points {
            let pending = pending.clone();
            registry.extend(point, move |passes| hook.add_to(passes, &pending));
        }
    }
    // So that a printed default pipeline parses again.
    registry.on_parse(move |text, passes| {
        let Some(hook) = HOOKS.iter().find(|hook| hook.name == text) else { return false };
        hook.add_to(passes, &pending);
        true
    });
}

fn run_early_or_wait(session: &Session, pending: &Pending) -> Result<Changed> {
    // The linker would know nothing of what this command's flags ask for.
    let may_wait = pending.borrow().is_none() && !Flag::Passes.is_given() && !steps::flags_ask_for_fuse();
    if may_wait && fuse::wait_for_link(session.module) {
        pending.replace(Some(Vec::new()));
        return math::note_header(session.module);
    }
    run_early(session, pending)
}

fn run_early(session: &Session, pending: &Pending) -> Result<Changed> {
    if pending.borrow().is_some() {
        return Ok(Changed::No);
    }
    let repaired = target::nvptx::repair_kernel_bodies(session.module);
    let mut steps = steps::choose(session.module)?;
    let late = steps.split_off(steps.iter().position(|step| steps::is_late(step)).unwrap_or(steps.len()));
    log::debug!("steps before the optimiser: {steps:?}; after it: {late:?}");
    pending.replace(Some(late));
    // Whatever the steps are, since a later command may promote this module.
    let had_marks = stateful::marks::protect_from_optimizer(session.module);
    let changed = run(session, &steps)?;
    Ok(if had_marks || repaired { Changed::Yes } else { changed })
}

fn run_late(session: &Session, pending: &Pending) -> Result<Changed> {
    let mut steps = match pending.take() {
        Some(late) => late,
        None => steps::choose(session.module)?,
    };
    if Flag::Reflect.is_given() {
        steps.push(reflect::PASS.name.to_owned());
    }
    run(session, &steps)
}

fn run(session: &Session, steps: &[String]) -> Result<Changed> {
    if !steps.is_empty()
        && let Err(error) = session.run_pipeline(&steps.join(","))
    {
        // That is LLVM's answer to a parenthesis among options.
        return Err(if error.message.starts_with("invalid pipeline") { paths::advise(error) } else { error });
    }
    if session.has_failed() {
        for function in session.module.functions().filter(|function| function.is_defined()) {
            make_unreachable(function);
        }
    }
    Ok(Changed::from(!steps.is_empty()))
}

/// After an error clang writes no file, but still runs the back end, which may crash on the very code that kerf refused.
fn make_unreachable(function: Function) {
    let entry = function.entry();
    entry.first_non_phi().expect("a block has a terminator").split_block("refused");
    entry.terminator().expect("the branch that the split made").erase();
    Builder::at_end(entry).unreachable();
}
