//! Integer arithmetic in a plan.
//!
//! ```text
//! comparisons = formula (("<" | "<=" | "==" | ">=" | ">") formula)+ [("," | "&&") comparisons]
//! formula     = ["-"] product (("+" | "-") product)*
//! product     = factor ("*" factor)*
//! factor      = NAME | NUMBER | SIZE "(" NUMBER ")" | "(" formula ")"
//! ```

use super::super::lexer::TokenKind;
use super::super::syntax::{Assumption, Factor, Formula, Operand, Relation};
use super::{Parser, number};
use crate::llvm::Result;

/// Of a formula with its parentheses multiplied out. The prover follows no larger one.
const MAX_TERMS: usize = 32;
const MAX_DEGREE: usize = 8;

impl Parser<'_> {
    pub(super) fn comparisons(&mut self) -> Result<Vec<Assumption>> {
        let mut all = Vec::new();
        loop {
            let (mut left, location, before) = (self.formula()?, self.location.clone(), all.len());
            while let Some(sign @ ("<" | "<=" | "==" | ">=" | ">")) = self.peek(0) {
                self.advance();
                let right = self.formula()?;
                let relation = match sign {
                    "==" => Relation::Equal,
                    "<" | ">" => Relation::Below,
                    _ => Relation::AtMost,
                };
                let (lesser, greater) =
                    if sign.starts_with('>') { (right.clone(), left) } else { (left, right.clone()) };
                all.push(Assumption { lesser, relation, greater, location: location.clone() });
                left = right;
            }
            if all.len() == before {
                return Err(self.unexpected("'<', '<=', '==', '>=' or '>' in 'assume'"));
            }
            if !self.accept(",") && !self.accept("&&") {
                return Ok(all);
            }
        }
    }

    /// Whether the next operand is more than one name or number.
    pub(super) fn has_formula(&self) -> bool {
        matches!(self.peek(0), Some("(" | "-"))
            || self.peek(1).is_some_and(|next| next.starts_with(['+', '-', '*', '(']))
            || self.peek(0).is_some_and(|word| cuda_size(word).is_some())
    }

    pub(super) fn formula(&mut self) -> Result<Formula> {
        let mut sum = Formula { terms: Vec::new(), text: String::new() };
        loop {
            // The lexer takes the sign of `n -1` for a part of the number.
            let sign = self.peek(0).and_then(|text| text.chars().next()).filter(|first| "+-".contains(*first));
            if sign.is_none() && !sum.text.is_empty() {
                return Ok(sum);
            }
            if self.accept("+") || self.accept("-") {
                self.refuse_sign()?;
            }
            let Formula { terms, text } = self.product()?;
            let factor = if sign == Some('-') { -1 } else { 1 };
            sum.terms.extend(terms.into_iter().map(|(coefficient, factors)| (factor * coefficient, factors)));
            sum.text += &match sign {
                Some(sign) if !sum.text.is_empty() => format!(" {sign} {text}"),
                Some('-') => format!("- {text}"),
                _ => text,
            };
            self.check_size(&sum)?;
        }
    }

    fn product(&mut self) -> Result<Formula> {
        let mut product = self.factor()?;
        while self.accept("*") {
            self.refuse_sign()?;
            let next = self.factor()?;
            let pairs = product.terms.iter().flat_map(|first| next.terms.iter().map(move |second| (first, second)));
            let terms = pairs.map(|((a, first), (b, second))| (a.saturating_mul(*b), [&first[..], second].concat()));
            product = Formula { terms: terms.collect(), text: format!("{} * {}", product.text, next.text) };
            self.check_size(&product)?;
        }
        Ok(product)
    }

    fn factor(&mut self) -> Result<Formula> {
        let single = |factor, text: String| Ok(Formula { terms: vec![(1, vec![factor])], text });
        if self.accept("(") {
            let Formula { terms, text } = self.nested(Parser::formula)?;
            self.expect(")", "')'")?;
            return Ok(Formula { terms, text: format!("({text})") });
        }
        if self.rest.first().is_some_and(|token| token.kind == TokenKind::Number) {
            let digits = self.advance().trim_start_matches(['+', '-']);
            let Ok(Operand::Integer { value, .. }) = number(digits) else {
                return Err(self.error(format!("a formula takes whole numbers, not '{digits}'")));
            };
            return Ok(Formula { terms: vec![(value, Vec::new())], text: value.to_string() });
        }
        if let Some(size) = self.peek(0).and_then(cuda_size) {
            return single(size, self.advance().into());
        }
        let name = self.identifier("a name, a number or a size of the launch")?;
        let size = match name.trim_start_matches("get_") {
            _ if self.peek(0) != Some("(") => return single(Factor::Name(name.clone()), name),
            "local_size" => Factor::LocalSize,
            "num_groups" => Factor::NumGroups,
            "global_size" => Factor::GlobalSize,
            _ => return Err(self.error(format!("'{name}' is not local_size, num_groups or global_size"))),
        };
        self.advance();
        let Some(dimension) = (0..3).find(|dimension| self.accept(&dimension.to_string())) else {
            return Err(self.unexpected("the dimension 0, 1 or 2"));
        };
        self.expect(")", "')'")?;
        single(size(dimension), format!("{name}({dimension})"))
    }

    fn refuse_sign(&self) -> Result<()> {
        let has_sign = self.peek(0).is_some_and(|next| next.starts_with(['+', '-']));
        if has_sign { Err(self.unexpected("parentheses around a second sign")) } else { Ok(()) }
    }

    fn check_size(&self, formula: &Formula) -> Result<()> {
        let is_large = |(coefficient, factors): &(i128, Vec<_>)| {
            coefficient.unsigned_abs() >> 64 != 0 || factors.len() > MAX_DEGREE
        };
        if formula.terms.len() > MAX_TERMS || formula.terms.iter().any(is_large) {
            return Err(self.error("this formula is too large; give a part of it a name".into()));
        }
        Ok(())
    }
}

/// Such as `blockDim.x`.
fn cuda_size(word: &str) -> Option<Factor> {
    let (variable, axis) = word.split_once('.')?;
    let dimension = ["x", "y", "z"].iter().position(|&each| each == axis)?;
    match variable {
        "blockDim" => Some(Factor::LocalSize(dimension)),
        "gridDim" => Some(Factor::NumGroups(dimension)),
        _ => None,
    }
}
