//! Searches of any graph in the IR: of blocks, calls, operands or users. None recurses, and none depends on addresses.

use std::collections::HashSet;
use std::hash::Hash;

use indexmap::IndexSet;

/// The roots and all that they lead to, breadth first.
pub fn reach<T: Copy + Eq + Hash, Next: IntoIterator<Item = T>>(
    roots: impl IntoIterator<Item = T>,
    mut successors: impl FnMut(T) -> Next,
) -> IndexSet<T> {
    let (mut reached, mut next): (IndexSet<_>, _) = (roots.into_iter().collect(), 0);
    while let Some(&node) = reached.get_index(next) {
        reached.extend(successors(node));
        next += 1;
    }
    reached
}

/// The root and all that it leads to, each after its successors unless they close a cycle.
pub fn post_order<T: Copy + Eq + Hash, Next: Iterator<Item = T>>(
    root: T,
    successors: impl Fn(T) -> Next,
) -> IndexSet<T> {
    let (mut order, mut seen) = (IndexSet::new(), HashSet::from([root]));
    let mut path = vec![(root, successors(root))];
    while let Some((node, rest)) = path.last_mut() {
        match rest.find(|&next| seen.insert(next)) {
            Some(next) => path.push((next, successors(next))),
            None => {
                order.insert(*node);
                path.pop();
            }
        }
    }
    order
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A diamond whose end leads back to its start, and a node that nothing reaches.
    fn successors(node: usize) -> impl Iterator<Item = usize> {
        [&[1, 2][..], &[3], &[3], &[0], &[0]][node].iter().copied()
    }

    #[test]
    fn each_search_has_its_order() {
        assert!(reach([0], successors).into_iter().eq([0, 1, 2, 3]));
        assert!(post_order(0, successors).into_iter().eq([3, 1, 2, 0]));
    }
}
