//! Where in its windows a body reads.

use crate::analysis::origin::{AccessKind, Origins, Root, Term};
use crate::kernel::element::Window;
use crate::llvm::{Facts, Function, Inst, Load, Param};

/// A sum of scaled indices.
#[derive(Default)]
pub struct Sum {
    pub constant: i64,
    pub terms: Vec<Term>,
}

/// A load of part of one element.
pub struct Tap {
    pub load: Load,
    pub row: Sum,
    /// In elements.
    pub column: Sum,
    /// Whether the column is known to lie within a row. If not, it counts on through the following rows.
    pub stays_in_row: bool,
    /// In bytes, within the element.
    pub inner: Sum,
}

impl Sum {
    fn range(&self, facts: &Facts, at: Inst) -> (i128, i128) {
        let add = |(low, high): (i128, i128), term: &Term| {
            let range =
                if term.index.ty().int_bits() <= Some(64) { facts.range(term.index, at) } else { i64::MIN..=i64::MAX };
            let scaled = |end: &i64| i128::from(*end) * i128::from(term.scale);
            (low.saturating_add(scaled(range.start())), high.saturating_add(scaled(range.end())))
        };
        self.terms.iter().fold((self.constant.into(), self.constant.into()), add)
    }

    /// Moves whole multiples of `unit` out of the constant, so that the least value lies in `0..unit`. Returns how many,
    /// if the greatest is then at most `limit`.
    fn normalize(&mut self, unit: u64, limit: u64, facts: &Facts, at: Inst) -> Option<i64> {
        let (low, high) = self.range(facts, at);
        let whole = i64::from(i32::try_from(low.div_euclid(unit.into())).ok()?);
        if high - i128::from(whole) * i128::from(unit) > limit.into() {
            return None;
        }
        self.constant -= whole * unit as i64;
        Some(whole)
    }
}

impl Tap {
    /// Its index among all the window's elements, if that is a constant.
    pub fn constant_index(&self, window: Window) -> Option<i64> {
        (self.row.terms.is_empty() && self.column.terms.is_empty())
            .then(|| self.row.constant * window.width as i64 + self.column.constant)
    }
}

/// All that a body does with a window of elements of `size` bytes; `None` unless that is to load parts of single elements.
pub fn taps(param: Param, window: Window, size: u64) -> Option<Vec<Tap>> {
    let (function, root) = (param.function(), Root::Argument(param));
    let (origins, facts) = (Origins::of(function), Facts::of(function));
    let is_window = |pointer| origins.roots([pointer]).contains(&root);
    if origins.escapes().iter().any(|(edge, _)| is_window(edge.value())) {
        return None;
    }
    let tap = |load: Load| {
        let (base, offset) = origins.split(load.address());
        let bytes = function.module().data_layout().store_size(load.ty());
        if base != param.value() || load.is_volatile() || load.is_atomic() {
            return None;
        }
        let [mut row, mut column, mut inner] = [(); 3].map(|()| Sum::default());
        for Term { index, scale } in offset.terms {
            match scale {
                _ if window.height > 1 && scale.is_multiple_of(window.width * size) => {
                    row.terms.push(Term { index, scale: scale / (window.width * size) })
                }
                _ if scale.is_multiple_of(size) => column.terms.push(Term { index, scale: scale / size }),
                _ => inner.terms.push(Term { index, scale }),
            }
        }
        inner.constant = offset.constant;
        column.constant = inner.normalize(size, size.checked_sub(bytes)?, &facts, *load)?;
        let rows =
            if window.height == 1 { Some(0) } else { column.normalize(window.width, window.width - 1, &facts, *load) };
        row.constant = rows.unwrap_or(0);
        Some(Tap { load, row, column, stays_in_row: rows.is_some(), inner })
    };
    let accesses = origins.accesses().iter().filter(|access| is_window(access.address));
    accesses.map(|access| tap(access.inst.as_load()?)).collect()
}

/// The first instruction that uses a window wrongly, and what it does. The body has been inlined but not simplified, so
/// that each subscript is still in sight.
pub fn misuse(body: Function, param: Param, window: Window, size: u64) -> Option<(Inst, String)> {
    let (origins, layout) = (Origins::of(body), body.module().data_layout());
    for access in origins.accesses().iter().filter(|access| origins.root(access.address) == Some(Root::Argument(param)))
    {
        if access.kind != AccessKind::Read {
            return Some((access.inst, "writes to its window".to_owned()));
        }
        let mut steps = std::iter::successors(access.address.as_gep(), |gep| gep.base().as_gep());
        let column = steps.find_map(|gep| {
            let is_row = gep.source_type().is_aggregate()
                && window.width > 1
                && layout.alloc_size(gep.source_type()) == window.width * size;
            gep.indices().nth(1).filter(|_| is_row)?.as_i64()
        });
        let (base, offset) = origins.split(access.address);
        let element =
            Some(offset.constant.div_euclid(size as i64)).filter(|_| base == param.value() && offset.terms.is_empty());
        let is_outside =
            |index: Option<i64>, count: u64| index.is_some_and(|index| !(0..count as i64).contains(&index));
        if is_outside(column, window.width) || is_outside(element, window.width * window.height) {
            return Some((
                access.inst,
                format!("has a constant index outside its {window} window, which is indexed [row][column] from 0"),
            ));
        }
    }
    None
}
