//! The kinds of fold.

use std::fmt;

use super::offsets::Offsets;
use crate::llvm::{Type, Value};

/// One field of the data, or the same field in each entry of a table.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Column {
    pub offsets: Offsets,
    pub ty: Type,
    /// Of one field.
    pub bytes: u64,
}

/// A part of the data that accumulates by itself.
#[derive(Clone, Debug, PartialEq)]
pub enum Component {
    Operation(Column, Operation),
    Selection(Selection),
}

/// `new = old OPERATION f(element)`. Each is commutative and, but for rounding, associative.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operation {
    Add,
    SaturatingAdd,
    Multiply,
    And,
    Or,
    Xor,
    /// Of integers. Which of two equal ones wins does not show.
    Extreme {
        signed: bool,
        least: bool,
    },
    FloatAdd,
    FloatMultiply,
    /// `fmin`, `fmaximum` and their kin, by the name of the intrinsic.
    FloatExtreme {
        intrinsic: &'static str,
        least: bool,
        skips_nans: bool,
    },
    /// `||`, `&&` and `!=`, on a field that only ever holds 0 or 1.
    Any,
    All,
    Parity,
    /// The field keeps its value, or gets this integer constant.
    Set(Value),
}

/// A key and its payloads, which all keep their values or are all taken from the element.
#[derive(Clone, Debug, PartialEq)]
pub struct Selection {
    pub key: Column,
    pub payloads: Vec<Payload>,
    /// `None` if the key is never looked at, so that the last element to write it wins.
    pub rule: Option<Rule>,
    /// Whether some elements are taken whatever the key holds, which forgets all earlier ones.
    pub restarts: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Payload {
    pub column: Column,
    /// The axis, if the payload is the element's coordinate.
    pub coordinate: Option<usize>,
}

/// When the element's key, the *candidate*, replaces the one in the data, the *incumbent*.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rule {
    pub order: Order,
    /// The lesser one wins.
    pub least: bool,
    pub takes_ties: bool,
    /// The candidate wins if either is a NaN, as in `old < v ? old : v`.
    pub takes_nans: bool,
    /// Equal keys can be told apart: by a payload, or by the sign of a zero.
    pub shows_ties: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    Signed,
    Unsigned,
    Float,
}

impl Column {
    pub fn is_table(self) -> bool {
        self.offsets.count > 1
    }

    /// A column for each entry.
    pub fn fields(self) -> impl Iterator<Item = Column> {
        let Offsets { first, stride, count } = self.offsets;
        (0..count).map(move |index| Column { offsets: Offsets::single(first + index * stride), ..self })
    }

    pub fn overlaps(self, other: &Column) -> bool {
        self.offsets.may_overlap(self.bytes, other.offsets, other.bytes)
    }

    /// Fails if a field of one would straddle a field of the other.
    fn union(self, other: Column) -> Option<Column> {
        let offsets = self.offsets.union(other.offsets);
        let is_aligned = offsets.count == 1 || offsets.stride >= self.bytes;
        if self.ty == other.ty && is_aligned { Some(Column { offsets, ..self }) } else { None }
    }
}

impl fmt::Display for Column {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the {} at byte {}", if self.is_table() { "table" } else { "field" }, self.offsets.first)
    }
}

impl Component {
    pub fn key(&self) -> Column {
        match self {
            Component::Operation(column, _) => *column,
            Component::Selection(selection) => selection.key,
        }
    }

    pub fn columns(&self) -> Vec<Column> {
        match self {
            Component::Operation(column, _) => vec![*column],
            Component::Selection(selection) => selection.columns(),
        }
    }

    pub(super) fn overlaps(&self, other: &Component) -> bool {
        self.columns().iter().any(|column| other.columns().iter().any(|theirs| column.overlaps(theirs)))
    }

    /// One component that does what both do, if they are of one kind.
    pub(super) fn union(&self, other: &Component) -> Option<Component> {
        match (self, other) {
            (Component::Operation(column, operation), Component::Operation(theirs, same)) if operation == same => {
                Some(Component::Operation(column.union(*theirs)?, *operation))
            }
            (Component::Selection(own), Component::Selection(theirs)) => own.union(theirs).map(Component::Selection),
            _ => None,
        }
    }
}

impl Selection {
    /// The key comes first.
    pub fn columns(&self) -> Vec<Column> {
        [self.key].into_iter().chain(self.payloads.iter().map(|payload| payload.column)).collect()
    }

    /// Whether the order of the elements can change the result.
    pub fn is_ordered(&self) -> bool {
        self.can_restart() || self.rule.is_none_or(|rule| rule.shows_ties)
    }

    /// Whether an element can make the earlier ones count for nothing: by a restart, or by being a NaN that is taken.
    pub fn can_restart(&self) -> bool {
        self.rule.is_some_and(|rule| self.restarts || rule.takes_nans)
    }

    /// Whether an element is only ever taken for a key that is better than the incumbent.
    pub fn is_strict(&self) -> bool {
        !self.can_restart() && self.rule.is_some_and(|rule| !rule.takes_ties)
    }

    pub fn payload_of_axis(&self, axis: usize) -> Option<Column> {
        self.payloads.iter().find(|payload| payload.coordinate == Some(axis)).map(|payload| payload.column)
    }

    fn union(&self, other: &Selection) -> Option<Selection> {
        let has_payloads = !self.payloads.is_empty() || !other.payloads.is_empty();
        if self.rule != other.rule || (has_payloads && self.columns() != other.columns()) {
            return None;
        }
        let common = |(own, theirs): (&Payload, &Payload)| Payload {
            column: own.column,
            coordinate: own.coordinate.filter(|_| own.coordinate == theirs.coordinate),
        };
        Some(Selection {
            key: self.key.union(other.key)?,
            payloads: self.payloads.iter().zip(&other.payloads).map(common).collect(),
            rule: self.rule,
            restarts: self.restarts || other.restarts,
        })
    }
}

impl Operation {
    /// Whether applying it twice is the same as once, so that the initial value may count any number of times.
    pub fn is_idempotent(self) -> bool {
        use Operation::*;
        !matches!(self, Add | SaturatingAdd | Multiply | Xor | FloatAdd | FloatMultiply | Parity)
    }
}
