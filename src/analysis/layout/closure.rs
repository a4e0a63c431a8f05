//! The facts that each node of a graph reaches, for many roots that share most of the graph.
//!
//! A walk per kernel would cost kernels times helpers, and a full set per function would cost the square of a call
//! chain's length. So each strongly connected component gets one summary, which copies the summaries of its successors
//! while they are short and refers to them once they are long.

use std::collections::HashMap;
use std::hash::Hash;

use indexmap::IndexSet;

use crate::llvm::graph::reach;

/// A summary longer than this is referred to, not copied.
const COPIED: usize = 32;

pub trait Graph: Sized {
    type Node: Copy + Eq + Hash;
    type Fact: Copy + Eq + Hash;

    /// Asked once for each node that a root reaches.
    fn expand(&mut self, node: Self::Node) -> Expansion<Self>;
}

pub struct Expansion<G: Graph> {
    pub facts: Vec<G::Fact>,
    pub successors: Vec<G::Node>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Item<Fact> {
    Fact(Fact),
    Summary(usize),
}

#[derive(Clone, Copy)]
enum State {
    /// At this index of the stack of unfinished nodes.
    Open(usize),
    Summarised(usize),
}

/// A node on the path of the depth-first search.
struct Frame {
    index: usize,
    next_successor: usize,
    /// The lowest index of an open node that it reaches.
    low: usize,
}

pub struct Closure<G: Graph> {
    graph: G,
    states: HashMap<G::Node, State>,
    open: Vec<(G::Node, Expansion<G>)>,
    /// Equal summaries are stored once.
    summaries: IndexSet<Vec<Item<G::Fact>>>,
}

impl<G: Graph> Closure<G> {
    pub fn new(graph: G) -> Self {
        Closure { graph, states: HashMap::new(), open: Vec::new(), summaries: IndexSet::new() }
    }

    /// Each fact once, in an order that depends only on the graph and on the questions so far.
    pub fn facts(&mut self, roots: impl IntoIterator<Item = G::Node>) -> Vec<G::Fact> {
        let roots: Vec<_> = roots.into_iter().map(|root| Item::Summary(self.summarise(root))).collect();
        let contents = |item| if let Item::Summary(summary) = item { &self.summaries[summary][..] } else { &[] };
        let items = reach(roots, |item| contents(item).iter().copied());
        items.into_iter().filter_map(|item| if let Item::Fact(fact) = item { Some(fact) } else { None }).collect()
    }

    /// Tarjan's algorithm, with its own stack.
    fn summarise(&mut self, root: G::Node) -> usize {
        let mut path = if self.states.contains_key(&root) { Vec::new() } else { vec![self.enter(root)] };
        while let Some(mut frame) = path.pop() {
            let Some(&successor) = self.open[frame.index].1.successors.get(frame.next_successor) else {
                match path.last_mut() {
                    Some(parent) if frame.low < frame.index => parent.low = parent.low.min(frame.low),
                    _ => self.close_component(frame.index),
                }
                continue;
            };
            frame.next_successor += 1;
            let state = self.states.get(&successor).copied();
            if let Some(State::Open(index)) = state {
                frame.low = frame.low.min(index);
            }
            path.push(frame);
            if state.is_none() {
                path.push(self.enter(successor));
            }
        }
        self.summary_of(root).expect("the search closes every component")
    }

    fn enter(&mut self, node: G::Node) -> Frame {
        let index = self.open.len();
        self.states.insert(node, State::Open(index));
        self.open.push((node, self.graph.expand(node)));
        Frame { index, next_successor: 0, low: index }
    }

    fn summary_of(&self, node: G::Node) -> Option<usize> {
        if let State::Summarised(summary) = self.states[&node] { Some(summary) } else { None }
    }

    fn close_component(&mut self, first: usize) {
        let members = self.open.split_off(first);
        let mut items = IndexSet::new();
        for (_, expansion) in &members {
            items.extend(expansion.facts.iter().copied().map(Item::Fact));
            for summary in expansion.successors.iter().filter_map(|&successor| self.summary_of(successor)) {
                match &self.summaries[summary] {
                    short if short.len() <= COPIED => items.extend(short.iter().copied()),
                    _ => items.extend([Item::Summary(summary)]),
                }
            }
        }
        let (summary, _) = self.summaries.insert_full(items.into_iter().collect());
        self.states.extend(members.into_iter().map(|(node, _)| (node, State::Summarised(summary))));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each node's one fact is its own number.
    struct Edges(Vec<Vec<usize>>);

    impl Graph for Edges {
        type Node = usize;
        type Fact = usize;

        fn expand(&mut self, node: usize) -> Expansion<Self> {
            Expansion { facts: vec![node], successors: self.0[node].clone() }
        }
    }

    #[test]
    fn agrees_with_a_plain_search() {
        for size in [1, 2, 7, 30, 200] {
            let successors = |n: usize| (0..n * 7 % 4).map(|k| (n * n * 31 + k * 17 + 1) % size).collect();
            let edges: Vec<Vec<usize>> = (0..size).map(successors).collect();
            let mut closure = Closure::new(Edges(edges.clone()));
            for root in 0..size {
                let expected = reach([root], |node| edges[node].clone());
                let found = closure.facts([root]);
                assert_eq!(found.len(), expected.len());
                assert!(found.iter().all(|fact| expected.contains(fact)));
            }
        }
    }

    #[test]
    fn a_long_chain_takes_linear_space_and_no_stack() {
        const LENGTH: usize = 20_000;
        let mut closure = Closure::new(Edges((1..=LENGTH).map(|next| (next..LENGTH).take(1).collect()).collect()));
        assert_eq!(closure.facts([0]).len(), LENGTH);
        assert!(closure.summaries.iter().map(Vec::len).sum::<usize>() <= LENGTH * COPIED);
    }
}
