//! Joins a chain of kernels into one, so that the data crosses memory once.
//!
//! ```text
//! before:  define float @scale(float %v)        define float @ramp(float %v, i32 %y)
//! after:   define float @both(float %DataIn, i32 %y) {
//!            %a = call float @scale(float %DataIn)
//!            %b = call float @ramp(float %a, i32 %y)
//!            ret float %b
//! ```
//!
//! The last stage may be a reduction. This file only puts four jobs in order:
//!
//! 1. [`Sources`] links in the files of `-kerf-source`.
//! 2. [`elements`] fuses element kernels, as above.
//! 3. [`Rename`] exports the invokables of `-kerf-invoke` under their new names.
//! 4. [`grid`] fuses grid kernels, which need a proof of another kind.
//!
//! Proves:  each stage yields what the next one takes, and no stage writes memory that another touches.
//! Assumes: no stage reaches the launch's own buffers by another route, such as a global array.
//! Refuses: everything else, before any plan is carried out.
//! Try it:  opt -load-pass-plugin=./libkerf.so -passes='kerf-fuse<name=both;kernels=scale+ramp>' -S script.ll

mod elements;
mod grid;
mod script_flags;
mod slots;

use std::collections::HashSet;

use super::options::options;
use super::{Definition, Phase, WithOptions};
use crate::kernel::element::Model;
use crate::llvm::host::{Changed, Session};
use crate::llvm::{Error, Module, Result};
use crate::rewrite::arm_layout;
use crate::rewrite::link_scripts::Sources;
use crate::rewrite::rename_invokable::Rename;
use elements::{Chain, requests};

pub use elements::wait_for_link;

options! {
    pub struct Options {
        /// The fused kernel's name
        name: Option<String> = "name=NAME",
        /// Its stages; the last may be a reduction
        kernels: Option<Vec<String>> = "kernels=A+B+C",
        /// In place of kernels: its inputs, its steps and its outputs
        graph: Option<String> = "graph=IN+STEP=KERNEL:IN+STEP",
        /// Promise that stages share nothing through unknown pointers or calls
        assume_independent: bool = "assume-independent",
        /// Fuse grid kernels even if the result is over a limit of the target's profile
        ignore_limits: bool = "ignore-limits",
    }
}

pub const PASS: Definition = Definition {
    name: "kerf-fuse",
    summary: "Fuse kernels: the chain that the options name, or else every plan in the source and the flags",
    phase: Phase::Early,
    run: &WithOptions(run),
};

/// Whether a run with these options fuses just that chain, and no plan from the source or the flags.
pub fn names_a_chain(options: &Options) -> bool {
    options.name.is_some()
}

fn run(session: &Session, options: &Options) -> Result<Changed> {
    let module = session.module;
    if !names_a_chain(options) {
        script_flags::claim(module);
    }
    let sources = Sources::read(module)?;
    let prepare = |module| arm_layout::keep(module).and_then(|()| sources.link_into(module));
    let needs_preparing = sources.need_linking() || arm_layout::is_needed(module);
    if needs_preparing {
        // Plans can only be judged once the files are linked, and a refusal must leave the module as it was.
        let rehearsal = module.duplicate();
        prepare(*rehearsal)?;
        Work::plan(*rehearsal, &sources, options)?;
        for warning in prepare(module)? {
            warning.context(PASS.name).warn(module);
        }
    }
    let changed = Work::plan(module, &sources, options)?.apply();
    Ok(Changed::from(changed || needs_preparing))
}

/// Everything that one run will do, all of it checked.
struct Work {
    model: Model,
    chains: Vec<Chain>,
    renames: Vec<Rename>,
    grid: Option<grid::Plans>,
}

impl Work {
    fn plan(module: Module, sources: &Sources, options: &Options) -> Result<Work> {
        let model = Model::read(module)?;
        let (requests, renames) = match (&options.name, &options.kernels, &options.graph) {
            (Some(name), None, Some(text)) => (Vec::from_iter(requests::by_text(&model, name, text)?), Vec::new()),
            (Some(name), Some(stages), None) => {
                let stages: Vec<_> = stages.iter().map(String::as_str).collect();
                (Vec::from_iter(requests::by_name(&model, name, &stages)?), Vec::new())
            }
            (None, None, None) => {
                let requests = requests::in_source(&model)?.into_iter().chain(script_flags::merges(&model, sources)?);
                (requests.collect(), script_flags::invokes(&model, sources)?)
            }
            _ => {
                return Err(Error::new(
                    "'name' and 'kernels' go together: kerf-fuse<name=NAME;kernels=A+B+C>; so do 'name' and 'graph'",
                ));
            }
        };
        let mut proof = elements::Independence::new(&model, options.assume_independent);
        let chains =
            requests.into_iter().map(|request| Chain::plan(&model, request, &mut proof)).collect::<Result<Vec<_>>>()?;

        let exported = chains.iter().filter(|chain| chain.request.is_exported()).map(|chain| &chain.request.name);
        let mut names = HashSet::new();
        if let Some(name) = exported.chain(renames.iter().map(|rename| &rename.name)).find(|&name| !names.insert(name))
        {
            return Err(Error::new(format!("the name '{name}' is taken by another plan; choose a different one")));
        }
        let grid =
            if names_a_chain(options) { None } else { Some(grid::Plans::build(module, !options.ignore_limits)?) };
        Ok(Work { model, chains, renames, grid })
    }

    /// Returns whether there was anything to do.
    fn apply(mut self) -> bool {
        // First, since a panic would drop the grid plans, and with them every newer function.
        let has_grid_work = self.grid.as_ref().is_some_and(|plans| !plans.is_empty());
        if let Some(plans) = self.grid {
            plans.apply();
        }
        let has_element_work = !self.chains.is_empty() || !self.renames.is_empty();
        for chain in &self.chains {
            elements::apply(chain, &mut self.model);
        }
        for rename in self.renames {
            rename.apply(&mut self.model);
        }
        if has_element_work {
            self.model.write_script();
        }
        has_grid_work || has_element_work
    }
}
