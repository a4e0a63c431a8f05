//! Parses a control-flow graph into nested conditionals and loops, by collapsing each into the node that opens it.
//!
//! A graph is *structured* if that leaves one node. For `if (c) x(); y();`:
//!
//! ```text
//! 0 -> 1 -> 2     a selection,        0 -> 2     a sequence        0
//! '---------^     with the arm 1:                of 0 and 2:
//! ```

use indexmap::IndexSet;

/// One collapse, into `node`. The numbers are those of the blocks that open the nodes.
pub enum Construct {
    Sequence {
        node: usize,
        next: usize,
    },
    /// `node` ends in a branch to two arms, or to one arm and to the end.
    Selection {
        node: usize,
        arms: Vec<usize>,
        end: End,
    },
    /// `node` ends in the test, which leaves or goes on: to the `rest` of the loop if there is any, and so to `node`.
    Loop {
        node: usize,
        rest: Option<usize>,
        entries: Vec<usize>,
        end: End,
    },
}

/// Where control goes after a construct.
#[derive(Clone, Copy)]
pub struct End {
    pub node: usize,
    /// Whether it is also reached in other ways. If not, the next collapse is the sequence that takes it in.
    pub is_shared: bool,
}

/// Inner constructs first; `None` if the graph is not structured.
pub fn parse(successors: Vec<Vec<usize>>) -> Option<Vec<Construct>> {
    let mut graph = Graph(vec![Node::default(); successors.len()]);
    for (node, successors) in successors.into_iter().enumerate() {
        graph.set_successors(node, successors);
    }
    let (mut pending, mut constructs): (Vec<_>, _) = ((0..graph.0.len()).collect(), Vec::new());
    while let Some(node) = pending.pop() {
        if let Some(construct) = graph.collapse(node) {
            constructs.push(construct);
            pending.extend(graph.only_predecessor(node));
            pending.push(node);
        }
    }
    if graph.0.iter().all(|node| node.successors.is_empty()) { Some(constructs) } else { None }
}

#[derive(Clone, Default)]
struct Node {
    successors: Vec<usize>,
    predecessors: IndexSet<usize>,
}

struct Graph(Vec<Node>);

impl Graph {
    fn collapse(&mut self, node: usize) -> Option<Construct> {
        let (left, right) = match self.0[node].successors[..] {
            [next] if self.only_predecessor(next) == Some(node) => {
                self.absorb(node, &[next], self.0[next].successors.clone());
                return Some(Construct::Sequence { node, next });
            }
            [left, right] => (left, right),
            _ => return None,
        };
        Some(match (self.arm_end(node, left), self.arm_end(node, right)) {
            _ if left == node => self.collapse_loop(node, None, right),
            _ if right == node => self.collapse_loop(node, None, left),
            (Some(end), _) if end == node => self.collapse_loop(node, Some(left), right),
            (_, Some(end)) if end == node => self.collapse_loop(node, Some(right), left),
            (Some(end), Some(other_end)) if end == other_end => self.collapse_selection(node, vec![left, right], end),
            (Some(end), _) if end == right => self.collapse_selection(node, vec![left], end),
            (_, Some(end)) if end == left => self.collapse_selection(node, vec![right], end),
            _ => return None,
        })
    }

    fn collapse_selection(&mut self, node: usize, arms: Vec<usize>, end: usize) -> Construct {
        self.absorb(node, &arms, vec![end]);
        Construct::Selection { node, arms, end: self.end(end) }
    }

    fn collapse_loop(&mut self, node: usize, rest: Option<usize>, end: usize) -> Construct {
        self.absorb(node, rest.as_slice(), vec![end]);
        let entries = self.0[node].predecessors.iter().copied().collect();
        Construct::Loop { node, rest, entries, end: self.end(end) }
    }

    fn end(&self, node: usize) -> End {
        End { node, is_shared: self.only_predecessor(node).is_none() }
    }

    /// Where `arm` leads, if only `head` enters it and it leads to one place.
    fn arm_end(&self, head: usize, arm: usize) -> Option<usize> {
        let [end] = self.0[arm].successors[..] else { return None };
        if self.only_predecessor(arm) == Some(head) { Some(end) } else { None }
    }

    fn only_predecessor(&self, node: usize) -> Option<usize> {
        let predecessors = &self.0[node].predecessors;
        predecessors.first().copied().filter(|&only| predecessors.len() == 1 && only != node)
    }

    fn absorb(&mut self, node: usize, inner: &[usize], successors: Vec<usize>) {
        for &absorbed in inner {
            self.set_successors(absorbed, Vec::new());
        }
        self.set_successors(node, successors);
    }

    fn set_successors(&mut self, node: usize, mut successors: Vec<usize>) {
        successors.dedup();
        for old in std::mem::take(&mut self.0[node].successors) {
            self.0[old].predecessors.swap_remove(&node);
        }
        for &new in &successors {
            self.0[new].predecessors.insert(node);
        }
        self.0[node].successors = successors;
    }
}
