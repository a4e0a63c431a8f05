//! Placing objects in one block of memory with as little padding as possible.

use std::cmp::Reverse;

use serde::Serialize;

use crate::llvm::{Shape, optimized_offsets};

/// Up to this many objects, every order is considered.
const SEARCHED: usize = 10;

/// Where an array or a constant lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Placement {
    Hardware,
    /// Emulated in global memory.
    Software,
    /// A constant that stays a variable of its own, for the back end or the linker to place.
    Symbol,
}

pub struct Packing {
    /// In the order of the shapes.
    pub offsets: Vec<u64>,
    pub bytes: u64,
}

impl Packing {
    pub fn of(shapes: &[Shape]) -> Packing {
        // This order needs no padding when every size is a multiple of its alignment.
        let mut order: Vec<_> = (0..shapes.len()).collect();
        order.sort_by_key(|&index| Reverse(shapes[index].align));
        let sorted = Packing::in_order(shapes, order);
        let least = shapes.iter().map(|shape| shape.size).fold(0, u64::saturating_add);
        if sorted.bytes == least || sorted.bytes == u64::MAX {
            return sorted;
        }
        let orders = if shapes.len() <= SEARCHED { vec![best_order(shapes)] } else { llvm_orders(shapes) };
        let others = orders.into_iter().map(|order| Packing::in_order(shapes, order));
        others.fold(sorted, |best, other| if other.bytes < best.bytes { other } else { best })
    }

    fn in_order(shapes: &[Shape], order: Vec<usize>) -> Packing {
        let mut packing = Packing { offsets: vec![0; shapes.len()], bytes: 0 };
        for index in order {
            packing.offsets[index] = shapes[index].append(&mut packing.bytes);
        }
        packing
    }
}

/// An earlier end is never worse for what follows, so the best order of a set extends that of one of its subsets.
fn best_order(shapes: &[Shape]) -> Vec<usize> {
    let mut end_and_last = vec![(0, 0); 1 << shapes.len()];
    for set in 1..end_and_last.len() {
        let members = (0..shapes.len()).filter(|index| set >> index & 1 == 1);
        let ending_with = |last: usize| (shapes[last].after(end_and_last[set ^ 1 << last].0).1, last);
        end_and_last[set] = members.map(ending_with).min().expect("a set with members");
    }
    let (mut order, mut set) = (Vec::new(), end_and_last.len() - 1);
    while set != 0 {
        order.push(end_and_last[set].1);
        set ^= 1 << end_and_last[set].1;
    }
    order.reverse();
    order
}

/// The orders that LLVM's heuristic picks with the true alignments, and with those that the AMDGPU back end raises
/// them to. The second keeps the result from losing to that back end's by luck.
fn llvm_orders(shapes: &[Shape]) -> Vec<Vec<usize>> {
    let order_with = |align: fn(&Shape) -> u64| {
        let offsets = optimized_offsets(shapes.iter().map(|shape| (shape.size, align(shape))));
        let mut order: Vec<_> = (0..shapes.len()).collect();
        order.sort_by_key(|&index| offsets[index]);
        order
    };
    vec![order_with(|shape| shape.align), order_with(|shape| shape.align.max(shape.size.min(16).next_power_of_two()))]
}
