//! The atoms of one plan. Equal descriptions get the same atom, so two stages that compute the same thing agree.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use indexmap::IndexMap;

use super::condition::Condition;
use super::interval::Interval;
use super::poly::{Atom, Poly, Term};
use crate::analysis::footprint::effects::Object;
use crate::kernel::launch_condition::LaunchCondition;
use crate::llvm::graph::reach;
use crate::llvm::{FloatPredicate, IntPredicate, Opcode, Type};

/// The launch contract: fewer than 2^31 work-items.
pub const MAX_ITEMS: i128 = i32::MAX as i128;

/// The most main loops, one inside the other: a grid-stride loop for each dimension.
pub const MAX_MAIN_LOOPS: usize = 3;

/// Deeper values count as unknown, which bounds every recursion over atoms.
const MAX_DEPTH: u32 = 6;

/// Every id and size is written with these four, so all spellings of the global id are one polynomial.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Id {
    Local,
    Group,
    GroupSize,
    GroupCount,
}

/// A way to read bits as an integer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum View {
    Signed,
    Unsigned,
}

impl View {
    pub const BOTH: [View; 2] = [View::Signed, View::Unsigned];

    pub fn range(self, bits: u32) -> Interval {
        let low = if self == View::Signed { -(1 << (bits - 1)) } else { 0 };
        Interval::new(low, low + (1 << bits) - 1)
    }

    fn reduce(self, bits: u32, value: i128) -> i128 {
        let low = self.range(bits).low;
        (value - low).rem_euclid(1 << bits) + low
    }
}

/// Names for the operations that polynomials cannot express.
///
/// Nothing is known of `mask[i]` or of `a ^ b`, except that the same operation on the same operands gives the same value.
/// That is enough to see that two stages test the same guard.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Operation {
    /// An instruction that its opcode describes in full.
    Plain(Opcode),
    /// The bits of an `or` or `xor` with a constant, up to the constant's highest.
    LowBits(Opcode),
    CompareIntegers(IntPredicate),
    CompareFloats(FloatPredicate),
    /// A comparison of the argument with this number with the null pointer.
    CompareWithNull(IntPredicate, usize),
    /// From an object that no stage writes.
    Load(Object),
}

/// What an atom stands for.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Kind {
    /// In one dimension.
    Launch(Id, usize),
    /// The signed value of one of the plan's names.
    Argument {
        index: usize,
        bits: u32,
    },
    /// How many iterations of one of its stage's main loops the work-item has finished. The outermost is number 0.
    Iteration(usize),
    /// Which byte of an access of this size.
    Byte(u64),
    /// The integer in the view's range that equals `value` modulo 2^bits.
    Wrap {
        view: View,
        bits: u32,
        value: Poly,
    },
    /// Euclidean division, whose remainder is never negative.
    Quotient(Poly, Poly),
    Remainder(Poly, Poly),
    Minimum(Poly, Poly),
    /// Some function of the operands alone, such as a load from a buffer that no stage writes.
    Pure {
        operation: Operation,
        /// Of the operands, and then of the result.
        types: Vec<Type>,
        operands: Vec<Poly>,
        range: Interval,
    },
    /// A value that equals no other, as far as is known.
    Unknown {
        serial: usize,
        range: Interval,
    },
}

impl Kind {
    pub fn operands(&self) -> Vec<&Poly> {
        match self {
            Kind::Wrap { value, .. } => vec![value],
            Kind::Quotient(a, b) | Kind::Remainder(a, b) | Kind::Minimum(a, b) => vec![a, b],
            Kind::Pure { operands, .. } => operands.iter().collect(),
            _ => Vec::new(),
        }
    }
}

/// What a value may depend on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scope {
    /// It is the same throughout the launch, like an argument.
    Launch,
    /// It is fixed for each work-item, like an id.
    Item,
    /// It is fixed for each iteration of a work-item's main loop with this number.
    Iteration(usize),
    /// It may differ each time that it is computed.
    Execution,
}

#[derive(Clone, Copy)]
struct Summary {
    range: Interval,
    scope: Scope,
    depth: u32,
}

/// What is known of the work-groups' size.
#[derive(Clone, Copy)]
pub struct Groups {
    pub required: Option<[u32; 3]>,
    /// The device's limit. LLVM knows it too, and narrows arithmetic on local ids to 16 bits.
    pub at_most: Option<u64>,
}

pub struct Atoms {
    table: RefCell<IndexMap<Rc<Kind>, Summary>>,
    /// The plan's names, each with the bits that its atom has.
    pub(super) arguments: IndexMap<String, u32>,
    /// Where more is known of an argument or a size than its type tells.
    pub(super) limits: HashMap<Kind, Interval>,
    /// What else holds throughout the launch.
    pub(super) facts: Vec<Condition>,
    /// For each list of facts. Most stages of a plan have the same guards and indices.
    verdicts: RefCell<HashMap<Vec<Poly>, Verdicts>>,
}

/// Which goals were proved from some facts, and which were given up.
pub(super) type Verdicts = Rc<RefCell<HashMap<Poly, bool>>>;

impl Atoms {
    pub fn new(groups: Groups, arguments: IndexMap<String, u32>, assumed: &[LaunchCondition]) -> Atoms {
        let any_size = Interval::new(1, groups.at_most.map_or(MAX_ITEMS, i128::from));
        let size = |dimension: usize| groups.required.map_or(any_size, |size| Interval::point(size[dimension].into()));
        let limits = (0..3).map(|dimension| (Kind::Launch(Id::GroupSize, dimension), size(dimension))).collect();
        let (table, facts, verdicts) = Default::default();
        let mut atoms = Atoms { table, arguments, limits, facts, verdicts };
        atoms.assume(assumed);
        atoms
    }

    pub(super) fn verdicts(&self, facts: &[Poly]) -> Verdicts {
        self.verdicts.borrow_mut().entry(facts.to_vec()).or_default().clone()
    }

    pub fn kind(&self, atom: Atom) -> Rc<Kind> {
        self.table.borrow().get_index(atom.0 as usize).expect("an atom of this table").0.clone()
    }

    fn summary(&self, atom: Atom) -> Summary {
        self.table.borrow()[atom.0 as usize]
    }

    pub fn range(&self, atom: Atom) -> Interval {
        self.summary(atom).range
    }

    pub fn atom_scope(&self, atom: Atom) -> Scope {
        self.summary(atom).scope
    }

    pub fn scope(&self, poly: &Poly) -> Scope {
        let widest = poly.atoms().map(|atom| self.atom_scope(atom)).max().unwrap_or(Scope::Launch);
        if poly.is_lost() { Scope::Execution } else { widest }
    }

    /// Of the polynomial's atoms, and of those inside them.
    fn kinds_in(&self, poly: &Poly) -> impl Iterator<Item = Rc<Kind>> {
        let inside = |atom| self.kind(atom).operands().into_iter().flat_map(Poly::atoms).collect::<Vec<_>>();
        reach(poly.atoms(), inside).into_iter().map(|atom| self.kind(atom))
    }

    /// Whether some atom of the polynomial, or inside one, is as `wanted`.
    pub fn mentions(&self, poly: &Poly, wanted: &impl Fn(&Kind) -> bool) -> bool {
        self.kinds_in(poly).any(|kind| wanted(&kind))
    }

    /// The numbers of the arguments that it mentions.
    pub fn arguments_in(&self, poly: &Poly) -> Vec<usize> {
        let number = |kind: Rc<Kind>| if let Kind::Argument { index, .. } = *kind { Some(index) } else { None };
        self.kinds_in(poly).filter_map(number).collect()
    }

    pub fn atom(&self, kind: Kind) -> Atom {
        if let Some(index) = self.table.borrow().get_index_of(&kind) {
            return Atom(index as u32);
        }
        let operands = kind.operands();
        let inner = operands.iter().flat_map(|operand| operand.atoms());
        let depth = inner.map(|atom| self.summary(atom).depth + 1).max().unwrap_or(0);
        let range = self.range_of(&kind);
        if depth > MAX_DEPTH || operands.iter().any(|operand| operand.is_lost()) {
            return self.fresh(range);
        }
        let scope = match kind {
            Kind::Launch(Id::Local | Id::Group, _) => Scope::Item,
            Kind::Iteration(level) => Scope::Iteration(level),
            Kind::Byte(_) | Kind::Unknown { .. } => Scope::Execution,
            _ => operands.iter().map(|operand| self.scope(operand)).max().unwrap_or(Scope::Launch),
        };
        Atom(self.table.borrow_mut().insert_full(Rc::new(kind), Summary { range, scope, depth }).0 as u32)
    }

    pub fn poly(&self, kind: Kind) -> Poly {
        self.atom(kind).into()
    }

    fn fresh(&self, range: Interval) -> Atom {
        let serial = self.table.borrow().len();
        self.atom(Kind::Unknown { serial, range })
    }

    pub fn unknown(&self, range: Interval) -> Poly {
        self.fresh(range).into()
    }

    fn range_of(&self, kind: &Kind) -> Interval {
        let bounds = |poly| self.bounds(poly, &|atom| self.range(atom));
        let limit = self.limits.get(kind).copied().unwrap_or(Interval::ANY);
        let below = |size, dimension| Interval::new(0, self.range_of(&Kind::Launch(size, dimension)).high - 1);
        match kind {
            Kind::Launch(Id::Local, dimension) => below(Id::GroupSize, *dimension),
            Kind::Launch(Id::GroupSize, _) => limit,
            Kind::Launch(Id::Group, dimension) => below(Id::GroupCount, *dimension),
            Kind::Launch(Id::GroupCount, _) => Interval::new(1, self.max_groups()).intersect(limit),
            Kind::Argument { bits, .. } => View::Signed.range(*bits).intersect(limit),
            Kind::Iteration(_) => Interval::NATURAL,
            Kind::Byte(size) => Interval::new(0, i128::from(*size) - 1),
            Kind::Wrap { view, bits, .. } => view.range(*bits),
            Kind::Quotient(a, b) => match b.as_constant() {
                Some(divisor @ 1..) => bounds(a).divide(divisor),
                _ if bounds(a).low >= 0 && bounds(b).low >= 0 => Interval::new(0, bounds(a).high),
                _ if bounds(a).low >= 0 => bounds(a) * Interval::new(-1, 1),
                _ => Interval::ANY,
            },
            Kind::Remainder(_, b) => {
                Interval::NATURAL.intersect(bounds(b) * Interval::new(-1, 1) + Interval::point(-1))
            }
            Kind::Minimum(a, b) => Interval::new(bounds(a).low.min(bounds(b).low), bounds(a).high.min(bounds(b).high)),
            Kind::Pure { range, .. } | Kind::Unknown { range, .. } => *range,
        }
    }

    /// The most work-groups in a launch.
    fn max_groups(&self) -> i128 {
        let least_sizes = (0..3).map(|dimension| self.limits[&Kind::Launch(Id::GroupSize, dimension)].low);
        least_sizes.fold(MAX_ITEMS, |groups, size| groups / size).max(1)
    }

    pub(super) fn bounds(&self, poly: &Poly, range: &impl Fn(Atom) -> Interval) -> Interval {
        let start = if poly.is_lost() { Interval::ANY } else { Interval::point(0) };
        poly.terms().iter().fold(start, |sum, term| sum + self.term_bounds(term, range))
    }

    pub(super) fn term_bounds(&self, term: &Term, range: &impl Fn(Atom) -> Interval) -> Interval {
        let mut product = term.atoms.iter().fold(Interval::point(1), |product, &atom| product * range(atom));
        if term.atoms.len() > 1 && self.divides_launch(&term.atoms) {
            let groups_only = |&atom: &Atom| matches!(*self.kind(atom), Kind::Launch(Id::Group | Id::GroupCount, _));
            let most = if term.atoms.iter().all(groups_only) { self.max_groups() } else { MAX_ITEMS };
            product = product.intersect(Interval::new(0, most));
        }
        product * Interval::point(term.coefficient)
    }

    /// Whether each atom is bounded by a factor of its own in the number of work-items, which is the product of a group
    /// size and a group count for each dimension. `group_id(0) * local_size(0)` is then below 2^31, and not just 2^62.
    fn divides_launch(&self, atoms: &[Atom]) -> bool {
        let mut factors = HashSet::new();
        atoms.iter().all(|&atom| match *self.kind(atom) {
            Kind::Launch(Id::Local | Id::GroupSize, dimension) => factors.insert((Id::GroupSize, dimension)),
            Kind::Launch(Id::Group | Id::GroupCount, dimension) => factors.insert((Id::GroupCount, dimension)),
            _ => false,
        })
    }

    pub fn id(&self, id: Id, dimension: usize) -> Poly {
        let (kind, range) = (Kind::Launch(id, dimension), self.range_of(&Kind::Launch(id, dimension)));
        if range.low == range.high { range.low.into() } else { self.poly(kind) }
    }

    pub fn global_id(&self, dimension: usize) -> Poly {
        self.id(Id::Group, dimension) * self.id(Id::GroupSize, dimension) + self.id(Id::Local, dimension)
    }

    pub fn global_size(&self, dimension: usize) -> Poly {
        self.id(Id::GroupCount, dimension) * self.id(Id::GroupSize, dimension)
    }

    /// The simplest polynomial that equals this one modulo 2^bits.
    ///
    /// A wrap changes a value by a multiple of a power of two, which may not show: modulo 2^34, `4 * int32(x)` is `4 * x`.
    pub fn modulo(&self, bits: u32, poly: &Poly) -> Poly {
        let unwrapped = poly.map_terms(|term| {
            let needed = bits.saturating_sub(term.coefficient.trailing_zeros());
            Poly::from(term.clone()).substitute(|atom| match &*self.kind(atom) {
                Kind::Wrap { bits: kept, value, .. } if *kept >= needed => Some(value.clone()),
                _ => None,
            })
        });
        unwrapped
            .map_terms(|term| Term { coefficient: View::Signed.reduce(bits, term.coefficient), ..term.clone() }.into())
    }

    /// See [`Kind::Wrap`].
    pub fn wrap(&self, view: View, bits: u32, poly: &Poly) -> Poly {
        let fits = |poly| view.range(bits).contains(self.bounds(poly, &|atom| self.range(atom)));
        if fits(poly) {
            return poly.clone();
        }
        let value = self.modulo(bits, poly);
        match value.as_constant() {
            Some(constant) => view.reduce(bits, constant).into(),
            None if fits(&value) => value,
            None => self.poly(Kind::Wrap { view, bits, value }),
        }
    }
}
