//! Writes polynomials for people, with `global_id(0)` put back together.

use indexmap::IndexMap;

use super::{Atom, Atoms, Id, Kind, Poly, View};

/// Longer text than this, inside one atom, helps nobody.
const MAX_ATOM_LENGTH: usize = 120;

/// A bound that the launch must keep.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Ceiling {
    expression: String,
    most: i128,
    /// At least zero while the bound is kept.
    pub slack: Poly,
}

impl Ceiling {
    /// One inequality for each expression.
    pub fn spell_lowest<'a>(ceilings: impl IntoIterator<Item = &'a Ceiling>) -> Vec<String> {
        let mut lowest = IndexMap::new();
        for Ceiling { expression, most, .. } in ceilings {
            let known = lowest.entry(expression).or_insert(*most);
            *known = (*known).min(*most);
        }
        let spell = |(expression, most): (_, i128)| match most {
            1.. if (most + 1).count_ones() == 1 => format!("{expression} < 2^{}", (most + 1).ilog2()),
            1.. if most.count_ones() == 1 => format!("{expression} <= 2^{}", most.ilog2()),
            _ => format!("{expression} <= {most}"),
        };
        lowest.into_iter().map(spell).collect()
    }
}

impl Atoms {
    pub fn spell(&self, poly: &Poly) -> String {
        let mut parts = Vec::new();
        let mut rest = poly.clone();
        for dimension in (0..3).rev() {
            let (times, others) = rest.divide(&self.global_id(dimension));
            if !times.is_zero() && others.terms().len() < rest.terms().len() {
                parts.extend(self.products(&times, &[format!("global_id({dimension})")]));
                rest = others;
            }
        }
        parts.extend(self.products(&rest, &[]));
        match &parts[..] {
            _ if poly.is_lost() => "?".into(),
            [] => "0".into(),
            _ => parts.join(" + ").replace("+ -", "- "),
        }
    }

    /// `poly <= limit`
    pub fn ceiling(&self, poly: &Poly, limit: i128) -> Ceiling {
        let constant = poly.constant_term();
        Ceiling { expression: self.spell(&(poly - constant)), most: limit - constant, slack: -poly + limit }
    }

    /// Each term, times the `extra` factors.
    fn products(&self, poly: &Poly, extra: &[String]) -> Vec<String> {
        let spell_term = |term: &super::poly::Term| {
            let mut factors: Vec<_> = term.atoms.iter().map(|&atom| self.spell_atom(atom)).collect();
            for dimension in 0..3 {
                let halves = [format!("local_size({dimension})"), format!("num_groups({dimension})")];
                if let [Some(size), Some(count)] = halves.map(|half| factors.iter().position(|each| *each == half)) {
                    factors[size] = format!("global_size({dimension})");
                    factors.remove(count);
                }
            }
            factors.extend_from_slice(extra);
            match term.coefficient {
                coefficient if factors.is_empty() => coefficient.to_string(),
                1 => factors.join(" * "),
                -1 => format!("-{}", factors.join(" * ")),
                coefficient => format!("{coefficient} * {}", factors.join(" * ")),
            }
        };
        poly.terms().iter().rev().map(spell_term).collect()
    }

    fn spell_atom(&self, atom: Atom) -> String {
        let operand = |poly: &Poly| match self.spell(poly) {
            text if text.contains(' ') => format!("({text})"),
            text => text,
        };
        let text = match &*self.kind(atom) {
            Kind::Launch(Id::Local, dimension) => format!("local_id({dimension})"),
            Kind::Launch(Id::Group, dimension) => format!("group_id({dimension})"),
            Kind::Launch(Id::GroupSize, dimension) => format!("local_size({dimension})"),
            Kind::Launch(Id::GroupCount, dimension) => format!("num_groups({dimension})"),
            Kind::Argument { index, .. } => return self.argument_names[*index].clone(),
            Kind::Iteration => "iteration".into(),
            Kind::Wrap { view: View::Signed, bits, value } => format!("int{bits}({})", self.spell(value)),
            Kind::Wrap { view: View::Unsigned, bits, value } => format!("uint{bits}({})", self.spell(value)),
            Kind::Quotient(a, b) => format!("({} / {})", operand(a), operand(b)),
            Kind::Remainder(a, b) => format!("({} % {})", operand(a), operand(b)),
            Kind::Minimum(a, b) => format!("min({}, {})", self.spell(a), self.spell(b)),
            Kind::Byte(_) | Kind::Pure { .. } | Kind::Unknown { .. } => "?".into(),
        };
        if text.len() > MAX_ATOM_LENGTH { "?".into() } else { text }
    }
}
