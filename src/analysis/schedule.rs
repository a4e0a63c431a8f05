//! Groups the steps of a staged graph into loops, and says which values pass between those through buffers.
//!
//! A value's *halo* is how far beyond a rectangle of outputs it is needed: the most that the windows on any way to an
//! output add up to. Steps of equal halo have no window between them, so they share a loop and pass values in registers.
//!
//! ```text
//! grey = luma(in)            halo 2, 2    loop 0, buffered
//! dx = sobel(grey 3x3)       halo 1, 1    loop 1
//! xx = square(dx)            halo 1, 1    loop 1, buffered
//! out = sum(xx 3x3)          halo 0, 0    loop 2
//! ```
//!
//! Only elements inside the array are computed, and a window maps its border onto them. Clamping and mirroring stay
//! within the window's radius. Wrapping does not, so a loop that feeds such a window *wraps*: it works in *virtual*
//! coordinates, which go on beyond the edges, and computes there the element whose coordinates are equal modulo the size.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use indexmap::{IndexMap, IndexSet};

use crate::kernel::element::{Border, Element, Graph, Node};

/// A value that a loop reads from memory.
#[derive(Clone, Copy)]
pub struct Source {
    pub node: Node,
    pub border: Border,
    /// The largest of the windows on it with this border.
    pub radius: [u64; 2],
}

pub struct Group {
    pub halo: [u64; 2],
    pub wraps: bool,
    /// Indices into the graph's, in order.
    pub steps: Vec<usize>,
    pub sources: Vec<Source>,
    /// What it stores: into buffers, or for the last group into the outputs.
    pub sinks: Vec<Node>,
}

pub struct Schedule {
    /// Each after those that it reads from. The last has no halo.
    pub groups: Vec<Group>,
    pub halos: HashMap<Node, [u64; 2]>,
    /// Each buffered value, with the number of its rows that are needed at once when all loops move down together.
    pub buffers: IndexMap<Node, u64>,
}

impl Source {
    /// What an input of a kernel asks for. A border is of no account without a radius.
    pub fn of(node: Node, input: &Element) -> Source {
        let window = input.reach.window().filter(|window| window.radius() != [0, 0]);
        Source {
            node,
            border: window.map_or(Border::Clamp, |it| it.border),
            radius: window.map_or([0, 0], |it| it.radius()),
        }
    }

    pub fn own(node: Node) -> Source {
        Source { node, border: Border::Clamp, radius: [0, 0] }
    }

    pub fn serves(self, read: Source) -> bool {
        self.node == read.node && (self.border == read.border || read.radius == [0, 0])
    }

    pub fn rows(self) -> u64 {
        2 * self.radius[1] + 1
    }
}

impl Group {
    /// The index of the source that serves a read.
    pub fn find(&self, read: Source) -> Option<usize> {
        self.sources.iter().position(|source| source.serves(read))
    }

    fn read(&mut self, read: Source) {
        match self.find(read) {
            Some(known) => {
                self.sources[known].radius = [0, 1].map(|axis| self.sources[known].radius[axis].max(read.radius[axis]))
            }
            None => self.sources.push(read),
        }
    }

    /// The largest radius of its windows.
    pub fn radius(&self) -> [u64; 2] {
        [0, 1].map(|axis| self.sources.iter().map(|source| source.radius[axis]).max().unwrap_or(0))
    }
}

fn reads_of(graph: &Graph, step: usize) -> impl Iterator<Item = Source> {
    let step = &graph.steps[step];
    step.operands.iter().zip(&step.kernel.inputs).map(|(&node, input)| Source::of(node, input))
}

impl Schedule {
    /// For the part of the graph that these values need.
    pub fn of(graph: &Graph, written: &[Node]) -> Schedule {
        let halos = halos_of(graph, written);
        let key = |halo: [u64; 2]| (Reverse(halo[0] + halo[1]), halo);
        let mut by_halo = BTreeMap::from([(key([0, 0]), Vec::new())]);
        for step in 0..graph.steps.len() {
            if let Some(&halo) = halos.get(&Node::Step(step)) {
                by_halo.entry(key(halo)).or_default().push(step);
            }
        }
        let group = |((_, halo), steps)| Group { halo, wraps: false, steps, sources: Vec::new(), sinks: Vec::new() };
        let mut schedule =
            Schedule { groups: by_halo.into_iter().map(group).collect(), halos, buffers: IndexMap::new() };
        schedule.connect(graph, written);
        schedule
    }

    /// From the last group back, so that each knows what the later ones need of it.
    fn connect(&mut self, graph: &Graph, written: &[Node]) {
        let mut wrapped = IndexSet::new();
        for group in self.groups.iter_mut().rev() {
            let own: Vec<_> = group.steps.iter().copied().map(Node::Step).collect();
            let is_last = group.halo == [0, 0];
            group.sinks = if is_last {
                written.to_vec()
            } else {
                own.iter().copied().filter(|it| self.buffers.contains_key(it)).collect()
            };
            group.wraps = own.iter().any(|node| wrapped.contains(node));

            let mut reads: Vec<_> = group.steps.iter().flat_map(|&step| reads_of(graph, step)).collect();
            reads.extend(group.sinks.iter().copied().map(Source::own));
            reads.retain(|read| matches!(read.node, Node::Input(_)) || self.halos[&read.node] != group.halo);
            // Windows first, so that a plain read can share one's rows.
            reads.sort_by_key(|read| read.radius == [0, 0]);
            for read in reads {
                group.read(read);
            }
            for source in group.sources.iter().filter(|source| matches!(source.node, Node::Step(_))) {
                let lead = self.halos[&source.node][1] - group.halo[1];
                let rows = self.buffers.entry(source.node).or_default();
                *rows = (*rows).max(lead + source.radius[1] + 1);
                if group.wraps || source.border == Border::Wrap {
                    wrapped.insert(source.node);
                }
            }
        }
    }

    /// The largest halo of any loop.
    pub fn halo(&self) -> [u64; 2] {
        [0, 1].map(|axis| self.groups.iter().map(|group| group.halo[axis]).max().unwrap_or(0))
    }

    /// Whether elements other than an output's own are read from this input.
    pub fn looks_around(&self, input: usize) -> bool {
        self.halos.get(&Node::Input(input)).is_some_and(|&halo| halo != [0, 0])
    }

    /// As in "in 2 loops: grey; then dx and xx".
    pub fn describe(&self, graph: &Graph) -> String {
        let names =
            |group: &Group| group.steps.iter().map(|&it| graph.steps[it].name.as_str()).collect::<Vec<_>>().join(", ");
        let loops: Vec<_> = self.groups.iter().filter(|group| !group.steps.is_empty()).map(names).collect();
        format!("in {} loop{} ({})", loops.len(), if loops.len() == 1 { "" } else { "s" }, loops.join("; "))
    }
}

/// Of the values that are needed at all.
fn halos_of(graph: &Graph, written: &[Node]) -> HashMap<Node, [u64; 2]> {
    let mut halos: HashMap<_, _> = written.iter().map(|&node| (node, [0, 0])).collect();
    for step in (0..graph.steps.len()).rev() {
        let Some(&own) = halos.get(&Node::Step(step)) else { continue };
        for read in reads_of(graph, step) {
            let halo = halos.entry(read.node).or_default();
            *halo = [0, 1].map(|axis| halo[axis].max(own[axis] + read.radius[axis]));
        }
    }
    halos
}
