//! What a launch must satisfy for a proof to hold, such as `n + global_size(0) <= 2^31`.
//!
//! A condition is an expression, so that code can be made from it. Messages and the layout JSON have its printed form.

use std::fmt;

use indexmap::IndexMap;
use serde::{Serialize, Serializer};

use crate::target::queries::Query;

/// `least <= expression <= most`, for every work-item.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct LaunchCondition {
    pub least: Option<i128>,
    pub expression: Expression,
    pub most: i128,
}

/// An integer without bounds: only [`Expression::Wrap`] overflows.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Expression {
    /// One of the plan's names.
    Argument(String),
    /// An id or a size, in one dimension.
    Launch(Query, usize),
    /// How many iterations of its grid-stride loop the work-item has finished.
    Iteration,
    /// Each term is a coefficient and the factors that it multiplies.
    Sum(Vec<(i128, Vec<Expression>)>),
    /// The value after conversion to an integer type.
    Wrap {
        is_signed: bool,
        bits: u32,
        value: Box<Expression>,
    },
    /// Euclidean division, whose remainder is never negative.
    Quotient(Box<Expression>, Box<Expression>),
    Remainder(Box<Expression>, Box<Expression>),
    Minimum(Box<Expression>, Box<Expression>),
    /// A value that the host cannot name, such as one that the kernel loads.
    Unknown,
}

impl Expression {
    pub fn as_argument(&self) -> Option<&str> {
        if let Expression::Argument(name) = self { Some(name) } else { None }
    }

    /// The names and the sizes that a sum of products is made of.
    pub fn factors(&self) -> Vec<&Expression> {
        let Expression::Sum(terms) = self else { return vec![self] };
        terms.iter().flat_map(|(_, factors)| factors).flat_map(Expression::factors).collect()
    }
}

impl LaunchCondition {
    /// For each expression, the condition with the lowest `most`.
    pub fn tightest<'a>(conditions: impl IntoIterator<Item = &'a LaunchCondition>) -> Vec<LaunchCondition> {
        let mut tightest = IndexMap::new();
        for condition in conditions {
            let kept = tightest.entry((condition.least, &condition.expression)).or_insert_with(|| condition.clone());
            kept.most = kept.most.min(condition.most);
        }
        tightest.into_values().collect()
    }
}

impl fmt::Display for LaunchCondition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let LaunchCondition { least, expression, most } = self;
        if let (Expression::Sum(terms), None | Some(0), 0) | (Expression::Sum(terms), None, -1) =
            (expression, least, most)
        {
            let side = |sign: i128| {
                let own = terms.iter().filter(|(coefficient, _)| coefficient.signum() == sign);
                Expression::Sum(own.map(|(coefficient, factors)| (coefficient * sign, factors.clone())).collect())
            };
            let relation = if least.is_some() {
                "=="
            } else if *most == 0 {
                "<="
            } else {
                "<"
            };
            return write!(f, "{} {relation} {}", side(1), side(-1));
        }
        if *least == Some(*most) {
            return write!(f, "{expression} == {most}");
        }
        if let Some(least) = least {
            write!(f, "{least} <= ")?;
        }
        match most {
            1.. if (most + 1).count_ones() == 1 => write!(f, "{expression} < 2^{}", (most + 1).ilog2()),
            1.. if most.count_ones() == 1 => write!(f, "{expression} <= 2^{}", most.ilog2()),
            _ => write!(f, "{expression} <= {most}"),
        }
    }
}

impl Serialize for LaunchCondition {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl fmt::Display for Expression {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Expression::Argument(name) => f.write_str(name),
            Expression::Launch(query, dimension) => {
                let function = query.builtin().expect("a work-item function of OpenCL");
                write!(f, "{}({dimension})", function.name.trim_start_matches("get_"))
            }
            Expression::Iteration => f.write_str("iteration"),
            Expression::Sum(terms) if terms.is_empty() => f.write_str("0"),
            Expression::Sum(terms) => {
                let terms: Vec<_> = terms.iter().map(|(coefficient, factors)| product(*coefficient, factors)).collect();
                f.write_str(&terms.join(" + ").replace("+ -", "- "))
            }
            Expression::Wrap { is_signed: true, bits, value } => write!(f, "int{bits}({value})"),
            Expression::Wrap { is_signed: false, bits, value } => write!(f, "uint{bits}({value})"),
            Expression::Quotient(a, b) => write!(f, "({} / {})", operand(a), operand(b)),
            Expression::Remainder(a, b) => write!(f, "({} % {})", operand(a), operand(b)),
            Expression::Minimum(a, b) => write!(f, "min({a}, {b})"),
            Expression::Unknown => f.write_str("?"),
        }
    }
}

fn product(coefficient: i128, factors: &[Expression]) -> String {
    let text = factors.iter().map(Expression::to_string).collect::<Vec<_>>().join(" * ");
    match coefficient {
        _ if factors.is_empty() => coefficient.to_string(),
        1 => text,
        -1 => format!("-{text}"),
        _ => format!("{coefficient} * {text}"),
    }
}

fn operand(expression: &Expression) -> String {
    let text = expression.to_string();
    if text.contains(' ') { format!("({text})") } else { text }
}
