//! Proves that the stages of a chain do not communicate.
//!
//! Unfused, each stage finishes all elements before the next begins. Fused, they take turns on each element. If one
//! stage writes memory that another reads or writes, the two orders give different results.

use std::collections::HashMap;
use std::rc::Rc;

use indexmap::IndexMap;

use crate::analysis::body::ElementBody;
use crate::analysis::effects::{Effects, Storage, Witness};
use crate::kernel::element::{Kernel, Model};
use crate::llvm::{Error, Function, Lto, Module, Result, Scratch};

pub struct Proof<'a> {
    model: &'a Model,
    /// The user's promise that unknown pointers and calls carry nothing between stages.
    assume_independent: bool,
    known: HashMap<Function, Rc<Effects>>,
}

/// The one parameter that stages have in common.
const CONTEXT: Storage = Storage::Param(0);

/// One stage's access to one place.
#[derive(Clone)]
struct Touch<'a> {
    stage: &'a Kernel,
    place: Storage,
    writes: bool,
    witness: Witness,
}

impl Touch<'_> {
    fn unseen_callee(&self) -> Option<&str> {
        self.witness.callee.as_deref().filter(|callee| self.place != Storage::Hidden && !callee.starts_with("llvm."))
    }
}

impl<'a> Proof<'a> {
    pub fn new(model: &'a Model, assume_independent: bool) -> Proof<'a> {
        Proof { model, assume_independent, known: HashMap::new() }
    }

    pub fn check(&mut self, stages: &[Kernel]) -> Result<()> {
        self.conflict(stages).map_or(Ok(()), |(first, second)| Err(explain(&first, &second)))
    }

    /// The function for want of whose body the proof fails, if that is why.
    pub fn missing_body(&mut self, stages: &[Kernel]) -> Option<String> {
        let (first, second) = self.conflict(stages)?;
        first.unseen_callee().or(second.unseen_callee()).map(str::to_owned)
    }

    fn conflict<'k>(&mut self, stages: &'k [Kernel]) -> Option<(Touch<'k>, Touch<'k>)> {
        let mut earlier = Touches::default();
        for stage in stages.iter().filter(|_| stages.len() > 1) {
            let touches = self.touches(stage);
            if let Some((first, second)) = touches.iter().find_map(|touch| Some((earlier.conflict(touch)?, touch))) {
                return Some((first.clone(), second.clone()));
            }
            touches.into_iter().for_each(|touch| earlier.add(touch));
        }
        None
    }

    fn touches<'k>(&mut self, stage: &'k Kernel) -> Vec<Touch<'k>> {
        let model = self.model;
        let effects = self.known.entry(stage.function).or_insert_with(|| Rc::new(shared_effects(stage, model)));
        let touch = |writes| {
            move |(&place, witness): (&Storage, &Witness)| Touch { stage, place, writes, witness: witness.clone() }
        };
        let all = effects.writes.iter().map(touch(true)).chain(effects.reads.iter().map(touch(false)));
        let is_promised =
            |touch: &Touch| self.assume_independent && matches!(touch.place, Storage::Unknown | Storage::Hidden);
        all.filter(|touch| !is_promised(touch)).collect()
    }
}

/// A stage's effects on what other stages can see too, which leaves out its own elements.
fn shared_effects(stage: &Kernel, model: &Model) -> Effects {
    let _scratch = Scratch::new(model.module);
    let body = ElementBody::for_analysis(stage, &model.optimizer);
    let shared = |places: IndexMap<Storage, Witness>| {
        let visible = places.into_iter().filter_map(|(place, witness)| match place {
            Storage::Param(_) => (place == body.context()).then_some((CONTEXT, witness)),
            _ => Some((place, witness)),
        });
        visible.collect()
    };
    let Effects { reads, writes, ordered } = body.effects();
    Effects { reads: shared(reads), writes: shared(writes), ordered }
}

/// The first read and the first write of each place by the stages so far.
#[derive(Default)]
struct Touches<'a> {
    by_place: HashMap<(Storage, bool), Touch<'a>>,
    /// Of any global, for comparison with an unknown pointer.
    any_global: HashMap<bool, Touch<'a>>,
}

impl<'a> Touches<'a> {
    fn add(&mut self, touch: Touch<'a>) {
        if matches!(touch.place, Storage::Global(_)) {
            self.any_global.entry(touch.writes).or_insert_with(|| touch.clone());
        }
        self.by_place.entry((touch.place, touch.writes)).or_insert(touch);
    }

    fn conflict(&self, touch: &Touch) -> Option<&Touch<'a>> {
        // Two stages may both set errno, as long as neither looks at it.
        let clashes = |&writes: &bool| {
            if touch.place == Storage::Hidden { writes != touch.writes } else { writes || touch.writes }
        };
        [true, false].into_iter().filter(clashes).find_map(|writes| {
            let overlapping = match touch.place {
                Storage::Global(_) => self.by_place.get(&(Storage::Unknown, writes)),
                Storage::Unknown => self.any_global.get(&writes),
                Storage::Param(_) | Storage::Hidden => None,
            };
            self.by_place.get(&(touch.place, writes)).or(overlapping)
        })
    }
}

fn explain(first: &Touch, second: &Touch) -> Error {
    let describe = |touch: &Touch| {
        let verb = if touch.writes { "writes" } else { "reads" };
        let line = touch.witness.location.as_ref().map_or(String::new(), |location| format!(" at {location}"));
        format!("'{}' {verb} {}{line}", touch.stage.name, touch.place.describe(&touch.witness))
    };
    let unseen = first.unseen_callee().or(second.unseen_callee());
    let is_certain = unseen.is_none()
        && first.place == second.place
        && matches!(first.place, Storage::Global(_) | Storage::Param(_));
    let (verdict, way_out) = match is_certain {
        true => ("communicate", "pass that value in the element, or run the stages separately"),
        false => (
            "may communicate",
            "if they do not, promise it with kerf-fuse<assume-independent>, or in clang with \
 -mllvm '-kerf-passes=kerf-cpu<assume-independent>'",
        ),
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
