//! Lays out a thread's scratch memory: the rolling rows, the rows of zeros and the patches.
//!
//! Each value that is read from memory has one area for each of its planes, all laid out alike:
//!
//! ```text
//! | rolling rows, if it is buffered | a row of zeros, if a window wants one | a patch for each source |
//! ```

use std::collections::HashMap;

use indexmap::IndexMap;

use super::super::row::CACHE_LINE;
use crate::analysis::schedule::{Group, Schedule, Source};
use crate::kernel::element::{Border, Graph, Node};
use crate::llvm::Result;
use crate::rewrite::stages::Planes;

/// Runs at the edges, and strips, have a multiple of so many elements.
pub const GROUP: u64 = 32;

const MAX_STRIP: u64 = 4096;

/// What stays in the second-level cache, beside the rows of the inputs.
const PREFERRED_BYTES: u64 = 128 << 10;

/// It is on the stack.
const MAX_BYTES: u64 = 960 << 10;

pub struct Area {
    pub start: u64,
    pub planes: Planes,
    pub plane_bytes: u64,
    /// The bytes from one rolling row to the next.
    pub pitch: u64,
    /// The elements in a rolling row before the strip's first.
    pub margin: u64,
    /// The offset and the size of the row of zeros.
    pub zeros: Option<(u64, u64)>,
}

#[derive(Clone, Copy)]
pub struct Patch {
    /// In the area.
    pub offset: u64,
    pub pitch: u64,
}

pub struct Scratch {
    /// The most columns of output that it has room for.
    pub strip: u64,
    pub bytes: u64,
    pub areas: IndexMap<Node, Area>,
    /// By the group's halo, which no other has, and the source's index.
    patches: HashMap<([u64; 2], usize), Patch>,
}

/// The length of a run at an edge.
pub fn edge_of(group: &Group) -> u64 {
    group.radius()[0].next_multiple_of(GROUP)
}

/// A buffer that wraps has its neighbours in place already.
fn needs_patch(source: Source) -> bool {
    source.radius[0] > 0 && !(source.border == Border::Wrap && matches!(source.node, Node::Step(_)))
}

impl Scratch {
    pub fn plan(graph: &Graph, schedule: &Schedule) -> Result<Scratch> {
        let layouts = || {
            std::iter::successors(Some(MAX_STRIP), |&strip| (strip > GROUP).then_some(strip / 2))
                .map(|it| Scratch::new(graph, schedule, it))
        };
        // A strip computes its halo again, which should be the smaller part of its work.
        let is_good = |it: &Scratch| {
            it.bytes <= PREFERRED_BYTES || (it.bytes <= MAX_BYTES && it.strip <= (16 * schedule.halo()[0]).max(256))
        };
        layouts().find(is_good).ok_or_else(|| {
            let least = layouts().last().map_or(0, |it| it.bytes >> 10);
            let limit = MAX_BYTES >> 10;
            graph.error(format!(
                "'{}' needs {least} KiB of rolling rows, and the limit is {limit}; split it into two launches",
                graph.name
            ))
        })
    }

    fn new(graph: &Graph, schedule: &Schedule, strip: u64) -> Scratch {
        let mut scratch = Scratch { strip, bytes: 0, areas: IndexMap::new(), patches: HashMap::new() };
        for group in &schedule.groups {
            for (index, &source) in group.sources.iter().enumerate() {
                let (planes, halo) = (Planes::of(graph, source.node), schedule.halos[&source.node][0]);
                let margin = halo.next_multiple_of(GROUP / 2);
                let row_bytes = |elements: u64| (elements * planes.unit).next_multiple_of(CACHE_LINE);
                // An odd number of lines, so that the rows do not all compete for the same sets of the cache.
                let pitch = row_bytes(margin + strip + halo) | CACHE_LINE;
                let rows = schedule.buffers.get(&source.node).copied().unwrap_or(0);
                let fresh = Area { start: 0, planes, plane_bytes: rows * pitch, pitch, margin, zeros: None };
                let area = scratch.areas.entry(source.node).or_insert(fresh);
                if source.border == Border::Zero && source.radius[1] > 0 && area.zeros.is_none() {
                    area.zeros = Some((area.plane_bytes, pitch));
                    area.plane_bytes += pitch;
                }
                if needs_patch(source) {
                    let pitch = row_bytes(edge_of(group) + 2 * source.radius[0]);
                    scratch.patches.insert((group.halo, index), Patch { offset: area.plane_bytes, pitch });
                    area.plane_bytes += source.rows() * pitch;
                }
            }
        }
        for area in scratch.areas.values_mut() {
            area.start = scratch.bytes;
            scratch.bytes += area.planes.count * area.plane_bytes;
        }
        scratch
    }

    pub fn patch(&self, group: &Group, source: usize) -> Option<Patch> {
        self.patches.get(&(group.halo, source)).copied()
    }

    /// Whether it holds anything whose size depends on the strip.
    pub fn limits_strip(&self) -> bool {
        self.areas.iter().any(|(node, area)| matches!(node, Node::Step(_)) || area.zeros.is_some())
    }
}
