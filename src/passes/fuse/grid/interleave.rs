//! Runs stages in turn, and the iterations of their main loops in turn too, as [`super::loops`] planned.
//!
//! Each stage is first reshaped alone, so that it can pause before its loop, between iterations and after the last:
//!
//! ```text
//! prologue;  while (running) { if (running) body };  epilogue
//! ```
//!
//! Each of those stretches has one way in and one way out, so putting other stages' code between them keeps every
//! definition ahead of its uses. Thus LLVM builds SSA form for one stage at a time. For all at once it takes quadratic time.

use indexmap::IndexSet;

use super::loops::{Phase, Phases};
use crate::analysis::footprint::Footprint;
use crate::llvm::{Block, Builder, Inst, IntPredicate, Metadata, Optimizer, Value};

/// A stage's state is this while its loop runs, and afterwards says where its epilogue starts.
const RUNNING: u32 = 0;

#[derive(Clone, Copy)]
struct Stretch {
    entry: Block,
    /// Its last instruction is the one way out.
    exit: Block,
}

impl Stretch {
    fn run(self, builder: &Builder) {
        builder.br(self.entry);
        self.exit.terminator().expect("a way out").erase();
        builder.move_to_end(self.exit);
    }
}

/// A reshaped stage, or one iteration of its loop.
pub struct Outline {
    prologue: Stretch,
    main_loop: Option<Box<MainLoop>>,
}

struct MainLoop {
    /// Holds the phis of all that one iteration hands to the next.
    test: Block,
    /// The end of the prologue, as those phis know it.
    entered_from: Block,
    iteration: Outline,
    epilogue: Stretch,
}

impl Outline {
    /// Reshapes the outer `depth` main loops of the stage's copy.
    pub fn of(stage: &Footprint, depth: usize, optimizer: &Optimizer) -> Outline {
        let copy = stage.function;
        if depth > 0 {
            // Without phis, and values that cross blocks, any edge can be moved.
            optimizer.run_on(copy, "reg2mem");
        }
        let phases = Phases::nest(stage, depth);
        let exit = copy.join_returns("stage.done");
        Builder::at_end(exit).ret_void();
        let outline = Outline::reshape(Stretch { entry: copy.entry(), exit }, phases);
        if depth > 0 {
            optimizer.run_on(copy, "mem2reg");
        }
        outline
    }

    /// `nest` starts with the outermost main loop within `whole`.
    fn reshape(whole: Stretch, mut nest: Vec<Phases>) -> Outline {
        let Some(header) = nest.first().and_then(|phases| phases.header) else {
            return Outline { prologue: whole, main_loop: None };
        };
        let (phases, function) = (nest.remove(0), header.function());
        let [paused, test, entry, exit, after] = ["prologue.done", "loop", "iteration", "iteration.done", "epilogue"]
            .map(|name| function.append_block(name));
        let (builder, i32) = (Builder::at_end(paused), function.context().i32());
        let (slot, mut epilogues) = (builder.alloca(i32, 4), IndexSet::new());
        cut(&phases, Phase::Prologue, slot, paused, &mut epilogues);
        cut(&phases, Phase::Body, slot, exit, &mut epilogues);
        builder.br(test);

        builder.move_to_end(test);
        let state = builder.load(i32, slot, 4);
        let is_in = |wanted| builder.icmp(IntPredicate::EQ, state, builder.i32(wanted));
        builder.cond_br(is_in(RUNNING), entry, after);
        builder.move_to_end(entry);
        builder.cond_br(is_in(RUNNING), header, exit);
        builder.move_to_end(exit);
        builder.br(test);

        builder.move_to_end(after);
        for (&start, number) in epilogues.iter().zip(RUNNING + 1..).skip(1) {
            let otherwise = function.append_block("epilogue");
            builder.cond_br(is_in(number), start, otherwise);
            builder.move_to_end(otherwise);
        }
        builder.br(epilogues.first().copied().unwrap_or(whole.exit));

        if let Some(inner) = nest.first_mut() {
            inner.blocks.insert(entry, Phase::Prologue);
        }
        let iteration = Outline::reshape(Stretch { entry, exit }, nest);
        let epilogue = Stretch { entry: after, exit: whole.exit };
        let main_loop = MainLoop { test, entered_from: paused, iteration, epilogue };
        Outline { prologue: Stretch { entry: whole.entry, exit: paused }, main_loop: Some(Box::new(main_loop)) }
    }
}

/// Sends the edges that end a phase to `next`, noting in `slot` where they went.
fn cut(phases: &Phases, phase: Phase, slot: Value, next: Block, epilogues: &mut IndexSet<Block>) {
    for (&block, _) in phases.blocks.iter().filter(|(_, each)| **each == phase) {
        for to in block.successors().collect::<IndexSet<_>>() {
            let number = match phases.at(to) {
                _ if Some(to) == phases.header => RUNNING,
                Phase::Epilogue => RUNNING + 1 + epilogues.insert_full(to).0 as u32,
                _ => continue,
            };
            let builder = Builder::at_end(block.function().append_block(""));
            builder.store(builder.i32(number), slot, 4);
            builder.br(next);
            block.redirect(to, builder.block());
            block.terminator().expect("a branch").set_metadata("llvm.loop", Metadata::NULL);
        }
    }
}

/// The stages' blocks must be in the builder's function. Leaves the builder where the last stage ends.
pub fn run_in_turn(builder: &Builder, stages: &[&Outline]) {
    for stage in stages {
        stage.prologue.run(builder);
    }
    let loops: Vec<_> = stages.iter().filter_map(|stage| stage.main_loop.as_deref()).collect();
    if loops.is_empty() {
        return;
    }
    let before = builder.block();
    let [test, body, done] = ["loops", "loops.body", "loops.done"].map(|name| builder.function().append_block(name));
    builder.br(test);
    builder.move_to_end(body);
    run_in_turn(builder, &Vec::from_iter(loops.iter().map(|each| &each.iteration)));
    let latch = builder.block();
    builder.br(test);

    builder.move_to_end(test);
    for each in &loops {
        for own in each.test.phis().collect::<Vec<_>>() {
            let shared = builder.phi(own.ty());
            for (value, from) in own.incoming() {
                shared.add_incoming(value, if from == each.entered_from { before } else { latch });
            }
            own.replace_with(shared.value());
        }
    }
    let branch = builder.cond_br(builder.context().i1().poison(), body, done);
    let running = loops.iter().map(|each| each.move_test_before(branch));
    branch.set_condition(running.reduce(|a, b| Builder::before(branch).or(a, b)).expect("a loop"));

    builder.move_to_end(done);
    for each in loops {
        each.epilogue.run(builder);
    }
}

impl MainLoop {
    /// Returns whether the loop is running. What is left of its own test can no longer be reached.
    fn move_test_before(&self, place: Inst) -> Value {
        let branch = self.test.terminator().expect("a test");
        let running = branch.condition().expect("a test");
        branch.erase();
        self.test.instructions().for_each(|inst| inst.move_before(place));
        Builder::at_end(self.test).unreachable();
        running
    }
}
