//! The loop of a staged graph, which does a rectangle of its outputs.
//!
//! ```text
//! for each strip of columns, narrow enough for its buffers to stay in the cache:
//!     for each row, from as far above the rectangle as the windows reach:
//!         for each group of steps:  compute the next row that it owes, into its rolling buffer or the outputs
//! ```
//!
//! A group's row is cut into *runs*. One in the middle reads its sources where they lie. One at an edge reads *patches*:
//! small copies with the border filled in. So the same vector code does both, and knows nothing of borders.

mod memory;
mod run;
mod sweep;

use super::row::Row;
use super::setting::Setting;
use super::tuning;
use crate::analysis::schedule::Schedule;
use crate::kernel::element::{Graph, Work};
use crate::llvm::{Function, Remark, Result};
use crate::rewrite::stages::Stages;
use memory::Scratch;
use run::Run;

pub struct Planned {
    pub graph: Graph,
    schedule: Schedule,
    scratch: Scratch,
}

pub fn plan(graph: Graph) -> Result<Planned> {
    let schedule = Schedule::of(&graph, &graph.written());
    let scratch = Scratch::plan(&graph, &schedule)?;
    Ok(Planned { graph, schedule, scratch })
}

pub fn define(function: Function, Planned { graph, schedule, scratch }: &Planned, setting: &Setting) {
    let stages = Stages::new(graph, &setting.model.optimizer);
    let runs: Vec<_> =
        schedule.groups.iter().map(|group| Run::define(function, graph, group, &stages, scratch, setting)).collect();
    let row = Row::enter(function, "unused").with_rows();
    sweep::emit(&row, graph, schedule, scratch, &runs);
    row.builder.ret_void();

    let windowed = (0..graph.inputs.len()).filter(|&input| schedule.looks_around(input)).map(|input| 1 << input).sum();
    let needs_place = schedule.groups.iter().any(|group| group.radius() != [0, 0]);
    setting.record_work(|| Work {
        picoseconds: runs.iter().map(|run| run.picoseconds).sum(),
        windowed,
        needs_place,
        ..Work::default()
    });
    report(function, graph, schedule, scratch, runs);
}

fn report(function: Function, graph: &Graph, schedule: &Schedule, scratch: &Scratch, runs: Vec<Run>) {
    let mut message = format!("'{}' runs {}", graph.name, schedule.describe(graph));
    if !schedule.buffers.is_empty() {
        let kept = |(&node, rows): (&_, &u64)| format!("{rows} of {}", graph.step(node).map_or("", |step| &step.name));
        let buffers: Vec<_> = schedule.buffers.iter().rev().map(kept).collect();
        message +=
            &format!(", on strips of up to {} columns, with rolling rows: {}", scratch.strip, buffers.join(", "));
    }
    Remark::Applied("Schedule").emit_at(function, graph.location.as_ref(), &message);
    for (run, group) in runs.into_iter().zip(&schedule.groups) {
        if let (Some(obstacle), Some(&last)) = (run.scalar_part, group.steps.last()) {
            tuning::report_scalar(
                &format!("the loop of '{}' in '{}'", graph.steps[last].name, graph.name),
                function,
                obstacle,
                graph.location.clone(),
            );
        }
    }
}
