//! Proves that the stages of a chain do not communicate.
//!
//! Unfused, each stage finishes all elements before the next begins. Fused, they take turns on each element. If one
//! stage writes memory that another reads or writes, the two orders give different results.

use std::collections::HashMap;

use indexmap::IndexMap;

use crate::analysis::body::ElementBody;
use crate::analysis::effects::{Effects, Storage, Witness};
use crate::kernel::element::{Kernel, Model};
use crate::llvm::{Error, Function, Lto, Module, Result, Scratch};

pub struct Independence<'a> {
    model: &'a Model,
    /// The user's promise that unknown pointers and calls carry nothing between stages.
    assume_independent: bool,
    known: HashMap<Function, Effects>,
}

/// The one parameter that stages have in common.
const CONTEXT: Storage = Storage::Param(0);

/// One stage's access to one place.
#[derive(Clone)]
struct StageAccess<'a> {
    stage: &'a Kernel,
    place: Storage,
    writes: bool,
    witness: Witness,
}

impl StageAccess<'_> {
    fn unseen_callee(&self) -> Option<&str> {
        self.witness.callee.as_deref().filter(|callee| self.place != Storage::Hidden && !callee.starts_with("llvm."))
    }
}

impl<'a> Independence<'a> {
    pub fn new(model: &'a Model, assume_independent: bool) -> Independence<'a> {
        Independence { model, assume_independent, known: HashMap::new() }
    }

    pub fn check(&mut self, stages: &[Kernel]) -> Result<()> {
        let Some((first, second)) = self.conflict(stages) else { return Ok(()) };
        Err(explain(&first, &second))
    }

    /// The function for want of whose body the proof fails, if that is why.
    pub fn missing_body(&mut self, stages: &[Kernel]) -> Option<String> {
        let (first, second) = self.conflict(stages)?;
        first.unseen_callee().or(second.unseen_callee()).map(str::to_owned)
    }

    /// The first write of a stage that other code could see. `errno` does not count.
    pub fn lasting_write(&mut self, stage: &Kernel) -> Option<(Storage, Witness)> {
        let write = self.accesses(stage).into_iter().find(|access| access.writes && access.place != Storage::Hidden)?;
        Some((write.place, write.witness))
    }

    fn conflict<'k>(&mut self, stages: &'k [Kernel]) -> Option<(StageAccess<'k>, StageAccess<'k>)> {
        let mut earlier = EarlierAccesses::default();
        for stage in stages.iter().filter(|_| stages.len() > 1) {
            let accesses = self.accesses(stage);
            if let Some((first, second)) = accesses.iter().find_map(|access| Some((earlier.conflict(access)?, access)))
            {
                return Some((first.clone(), second.clone()));
            }
            log::debug!("'{}' does not communicate with the stages before it", stage.name);
            for access in accesses {
                earlier.add(access);
            }
        }
        None
    }

    fn accesses<'k>(&mut self, stage: &'k Kernel) -> Vec<StageAccess<'k>> {
        let effects = self.known.entry(stage.function).or_insert_with(|| shared_effects(stage, self.model));
        let is_promised =
            |place: Storage| self.assume_independent && matches!(place, Storage::Unknown | Storage::Hidden);
        let mut accesses = Vec::new();
        for (places, writes) in [(&effects.writes, true), (&effects.reads, false)] {
            for (&place, witness) in places.iter().filter(|(place, _)| !is_promised(**place)) {
                accesses.push(StageAccess { stage, place, writes, witness: witness.clone() });
            }
        }
        accesses
    }
}

/// A stage's effects on what other stages can see too, which leaves out its own elements.
fn shared_effects(stage: &Kernel, model: &Model) -> Effects {
    let _scratch = Scratch::new(model.module);
    let body = ElementBody::for_analysis(stage, &model.optimizer);
    let shared = |places: IndexMap<Storage, Witness>| {
        let visible = places.into_iter().filter_map(|(place, witness)| match place {
            _ if place == body.context() => Some((CONTEXT, witness)),
            Storage::Param(_) => None,
            _ => Some((place, witness)),
        });
        visible.collect()
    };
    let Effects { reads, writes, ordered } = body.effects();
    Effects { reads: shared(reads), writes: shared(writes), ordered }
}

/// The first read and the first write of each place by the stages so far.
#[derive(Default)]
struct EarlierAccesses<'a> {
    by_place: HashMap<(Storage, bool), StageAccess<'a>>,
    /// Of any global, for comparison with an unknown pointer.
    any_global: HashMap<bool, StageAccess<'a>>,
}

impl<'a> EarlierAccesses<'a> {
    fn add(&mut self, access: StageAccess<'a>) {
        if matches!(access.place, Storage::Global(_)) {
            self.any_global.entry(access.writes).or_insert_with(|| access.clone());
        }
        self.by_place.entry((access.place, access.writes)).or_insert(access);
    }

    fn conflict(&self, access: &StageAccess) -> Option<&StageAccess<'a>> {
        // Two stages may both set errno, as long as neither looks at it.
        let clashes = |&writes: &bool| {
            if access.place == Storage::Hidden { writes != access.writes } else { writes || access.writes }
        };
        [true, false].into_iter().filter(clashes).find_map(|writes| {
            let overlapping = match access.place {
                Storage::Global(_) => self.by_place.get(&(Storage::Unknown, writes)),
                Storage::Unknown => self.any_global.get(&writes),
                Storage::Param(_) | Storage::Hidden => None,
            };
            self.by_place.get(&(access.place, writes)).or(overlapping)
        })
    }
}

fn explain(first: &StageAccess, second: &StageAccess) -> Error {
    let describe = |access: &StageAccess| {
        let verb = if access.writes { "writes" } else { "reads" };
        let line = access.witness.location.as_ref().map_or(String::new(), |location| format!(" at {location}"));
        format!("'{}' {verb} {}{line}", access.stage.name, access.place.describe(&access.witness))
    };
    let unseen = first.unseen_callee().or(second.unseen_callee());
    let is_certain = unseen.is_none()
        && first.place == second.place
        && matches!(first.place, Storage::Global(_) | Storage::Param(_));
    let (verdict, way_out) = if is_certain {
        ("communicate", "pass that value in the element, or run the stages separately")
    } else {
        (
            "may communicate",
            "if they do not, promise it with kerf-fuse<assume-independent>, or in clang with \
 -mllvm '-kerf-passes=kerf-cpu<assume-independent>'",
        )
    };
    let mut message = format!("its stages {verdict}: {} and {}; {way_out}", describe(first), describe(second));
    if let Some(callee) = unseen.filter(|_| first.stage.mark().is_some()) {
        message = format!("{message}. {}", advice(first.stage.function.module(), callee));
    }
    Error::new(message)
        .located(second.witness.location.clone().or(second.stage.location()))
        .at(second.stage.function.value())
}

/// How to let the proof see `callee`.
fn advice(module: Module, callee: &str) -> String {
    let remedy = match module.lto() {
        None => "compile both with -flto=full, and link with lld and --load-pass-plugin",
        Some(Lto::Thin) => "ThinLTO cannot fuse across files: compile both with -flto=full instead",
        Some(Lto::Full) => "compile both with -flto=full, and without sanitizers, -ffat-lto-objects or kerf's flags",
    };
    format!("If '{callee}' is in another of your files, {remedy}")
}
