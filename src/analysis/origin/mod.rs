//! Pointer origin: "this address is that object plus this many bytes".
//!
//! Every scalar pointer is either *derived* from others by a [`Step`], or is a [`Root`]. The roots of a derived pointer
//! are the least fixed point of "the union of its sources' roots", so a phi cycle such as `p = phi(a, p + 4)` has the
//! one root `a`. Nothing is lost silently: a pointer that comes from memory, a call or an integer is an opaque root.

mod step;
mod usage;
mod uses;

use std::collections::BTreeSet;

use indexmap::{IndexMap, IndexSet};

pub use step::{ByteOffset, Step, Term};
pub use usage::{Usage, Usages};
pub use uses::{Access, AccessKind, Escape, Extent, Role};

use crate::llvm::graph::reach;
use crate::llvm::{Function, Global, Inst, Param, Use, Value};

/// Where a chain of derivations starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Root {
    Argument(Param),
    Global(Global),
    Alloca(Inst),
    Null(Value),
    /// Loaded, returned by a call or made from an integer: it may point into any object that escaped.
    Opaque(Value),
}

impl Root {
    fn of(pointer: Value) -> Root {
        match (pointer.as_param(), pointer.as_global(), pointer.as_alloca()) {
            (Some(param), ..) => Root::Argument(param),
            (_, Some(global), _) => Root::Global(global),
            (.., Some(alloca)) => Root::Alloca(*alloca),
            _ if pointer.is_zero() => Root::Null(pointer),
            _ => Root::Opaque(pointer),
        }
    }

    pub fn value(self) -> Value {
        match self {
            Root::Argument(param) => param.value(),
            Root::Global(global) => global.value(),
            Root::Alloca(inst) => inst.value(),
            Root::Null(value) | Root::Opaque(value) => value,
        }
    }

    pub fn as_argument(self) -> Option<Param> {
        if let Root::Argument(param) = self { Some(param) } else { None }
    }
}

/// A pointer keeps at most one root more than this, which bounds the lattice's height and so keeps solving linear.
const KEPT_ROOTS: usize = 16;

#[derive(Default)]
struct PointerNode {
    /// `None` for a root, and for `undef` and `poison`.
    step: Option<Step>,
    /// Indices of nodes, ascending.
    roots: Vec<usize>,
}

/// The origins of one function's pointers. It describes the function as it was when this was made.
pub struct Origins {
    /// The parameters first, then the other pointers in order of first mention.
    nodes: IndexMap<Value, PointerNode>,
    accesses: Vec<Access>,
    escapes: Vec<(Use, Escape)>,
}

impl Origins {
    pub fn of(function: Function) -> Origins {
        let mut origins = Origins { nodes: collect_pointers(function), accesses: Vec::new(), escapes: Vec::new() };
        origins.solve();
        for (edge, role) in function.instructions().flat_map(Role::of_operands) {
            match role {
                Role::Access(access) => origins.accesses.push(access),
                Role::Escape(escape) => origins.escapes.push((edge, escape)),
                Role::Derive | Role::Inspect => {}
            }
        }
        origins
    }

    /// Each root starts at itself, and spreads to whatever is derived from a pointer that has it.
    fn solve(&mut self) {
        let mut derived = vec![Vec::new(); self.nodes.len()];
        let mut pending = Vec::new();
        for (index, (pointer, node)) in self.nodes.iter().enumerate() {
            for source in node.step.iter().flat_map(Step::sources) {
                derived[self.index(source)].push(index);
            }
            if node.step.is_none() && !pointer.is_undefined() {
                pending.push((index, index));
            }
        }
        while let Some((index, root)) = pending.pop() {
            let roots = &mut self.nodes[index].roots;
            if roots.len() <= KEPT_ROOTS
                && let Err(place) = roots.binary_search(&root)
            {
                roots.insert(place, root);
                pending.extend(derived[index].iter().map(|&next| (next, root)));
            }
        }
    }

    fn index(&self, pointer: Value) -> usize {
        self.nodes.get_index_of(&pointer).expect("a pointer that the function mentions")
    }

    fn root_at(&self, index: usize) -> Root {
        Root::of(*self.nodes.get_index(index).expect("a node").0)
    }

    /// How `pointer` is derived; `None` for a root, `undef` or `poison`.
    pub fn step(&self, pointer: Value) -> Option<&Step> {
        self.nodes[self.index(pointer)].step.as_ref()
    }

    /// The root of a pointer that has exactly one.
    pub fn root(&self, pointer: Value) -> Option<Root> {
        if let [only] = self.nodes[self.index(pointer)].roots[..] { Some(self.root_at(only)) } else { None }
    }

    /// The roots of a pointer that has few, in constant time: parameters first, and in their order.
    pub fn few_roots(&self, pointer: Value) -> Option<Vec<Root>> {
        let roots = &self.nodes[self.index(pointer)].roots;
        (roots.len() <= KEPT_ROOTS).then(|| roots.iter().map(|&root| self.root_at(root)).collect())
    }

    /// The roots of all these pointers together, in one walk and the same order. `undef` and `poison` have none.
    pub fn roots(&self, pointers: impl IntoIterator<Item = Value>) -> Vec<Root> {
        let node = |pointer| &self.nodes[self.index(pointer)];
        // A pointer with too many roots has kept only some of them, so its sources are asked as well.
        let reached = reach(pointers, |pointer| match node(pointer) {
            PointerNode { step: Some(step), roots } if roots.len() > KEPT_ROOTS => step.sources(),
            _ => Vec::new(),
        });
        let found: BTreeSet<_> = reached.into_iter().flat_map(|pointer| node(pointer).roots.iter().copied()).collect();
        found.into_iter().map(|root| self.root_at(root)).collect()
    }

    /// Whether `pointer` is fewer than `links` GEPs and casts away from its root. That bounds [`Origins::split`]'s time.
    pub fn is_near_root(&self, pointer: Value, links: usize) -> bool {
        let source = |&pointer: &Value| match *self.step(pointer)? {
            Step::Offset { base: source, .. } | Step::Cast(source) => Some(source),
            Step::Select { .. } | Step::Phi(_) => None,
        };
        std::iter::successors(Some(pointer), source).take(links).any(|link| self.step(link).is_none())
    }

    /// Splits `pointer` into the nearest root, phi or select, and the sum of the GEPs since.
    pub fn split(&self, mut pointer: Value) -> (Value, ByteOffset) {
        let mut sum = ByteOffset::default();
        // Only in unreachable code can GEPs form a cycle, and such pointers have no root.
        while !self.nodes[self.index(pointer)].roots.is_empty() {
            match self.step(pointer) {
                Some(Step::Offset { base, offset }) => {
                    sum.add(offset);
                    pointer = *base;
                }
                Some(Step::Cast(source)) => pointer = *source,
                _ => break,
            }
        }
        (pointer, sum)
    }

    /// In layout order. A `memcpy` or `memmove` is two: a write and a read.
    pub fn accesses(&self) -> &[Access] {
        &self.accesses
    }

    /// The operands through which a pointer leaves this analysis's sight, in layout order.
    pub fn escapes(&self) -> &[(Use, Escape)] {
        &self.escapes
    }
}

fn collect_pointers(function: Function) -> IndexMap<Value, PointerNode> {
    let mentioned = function.instructions().flat_map(|inst| inst.operands().chain([inst.value()]));
    let mut pointers: IndexSet<_> =
        function.param_values().into_iter().chain(mentioned).filter(|value| value.ty().is_pointer()).collect();
    let layout = function.module().data_layout();
    let mut nodes = IndexMap::new();
    while let Some(&pointer) = pointers.get_index(nodes.len()) {
        let step = Step::of(pointer, layout);
        // Constant expressions mention pointers that no instruction does.
        pointers.extend(step.iter().flat_map(Step::sources));
        nodes.insert(pointer, PointerNode { step, roots: Vec::new() });
    }
    nodes
}
