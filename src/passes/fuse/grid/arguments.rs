//! Gives each operand of a plan the type of the parameter or the member that it is passed to.

use indexmap::IndexMap;

use super::constants;
use super::slot::{Slot, signedness};
use crate::analysis::footprint::algebra::View;
use crate::kernel::grid::ArgumentKind;
use crate::kernel::grid_plan::{Factor, Formula, Operand};
use crate::kernel::launch_condition::Expression;
use crate::llvm::{Type, TypeKind, Value};
use crate::target::Target;
use crate::target::queries::Query;

/// A word that the plan passes as an argument: a parameter of the fused kernel, or a temporary.
pub struct Name {
    pub text: String,
    /// The first that it is passed to, or the widest.
    pub slot: Slot,
    /// It has been seen only in formulas, so that its type is a choice.
    pub is_free: bool,
    /// The bits of a narrower integer that it is also passed as.
    pub narrowed: Option<u32>,
    pub is_temp: bool,
}

impl Name {
    pub fn is_known_signed(&self) -> bool {
        self.is_free || signedness(&self.slot) == Some(View::Signed)
    }
}

/// An operand, with its names numbered.
#[derive(Clone, PartialEq)]
pub enum Actual {
    Name(usize),
    Constant(Value),
    /// It must fit this many bits in this view.
    Formula(Expression, View, u32),
    /// A buffer, and the bytes from its start.
    Part(usize, Expression),
    /// One for each member of the type.
    Members(Type, Vec<Actual>),
}

impl Actual {
    /// With braces taken off.
    pub fn leaves(&self) -> Vec<&Actual> {
        if let Actual::Members(_, members) = self {
            members.iter().flat_map(Actual::leaves).collect()
        } else {
            vec![self]
        }
    }

    /// The name that it is, or is a part of.
    pub fn name(&self) -> Option<usize> {
        if let Actual::Name(index) | Actual::Part(index, _) = *self { Some(index) } else { None }
    }

    pub fn formula(&self) -> Option<&Expression> {
        if let Actual::Formula(formula, ..) | Actual::Part(_, formula) = self { Some(formula) } else { None }
    }
}

pub struct Names {
    /// In order of first use, temporaries included.
    pub all: IndexMap<String, Name>,
    pub target: &'static Target,
}

impl Names {
    /// The error completes "the parameter is of this type, but ...".
    pub fn bind(&mut self, slot: &Slot, operand: &Operand) -> Result<Actual, String> {
        match (operand, slot.kind) {
            (Operand::Name(text), _) => self.bind_name(slot, text).map(Actual::Name),
            (Operand::Members(members), ArgumentKind::Value(ty)) => self.bind_members(ty, members),
            (Operand::Bytes(formula), ArgumentKind::Buffer(_)) => self.bind_part(slot, formula, Some(1)),
            (Operand::Formula(formula), ArgumentKind::Buffer(_)) => self.bind_part(slot, formula, element_size(slot)),
            (Operand::Formula(formula), _) => {
                let bits = slot.count_bits().ok_or_else(|| format!("{operand} is an integer of 32 or 64 bits"))?;
                let view = signedness(slot).unwrap_or(View::Signed);
                Ok(Actual::Formula(self.bind_terms(slot, &formula.terms, 1), view, bits))
            }
            _ => constants::convert(slot, operand).map(Actual::Constant),
        }
    }

    fn add(&mut self, text: &str, slot: Slot, is_free: bool) -> usize {
        let entry = self.all.entry(text.into());
        let index = entry.index();
        entry.or_insert(Name { text: text.into(), slot, is_free, narrowed: None, is_temp: false });
        index
    }

    fn bind_name(&mut self, slot: &Slot, text: &str) -> Result<usize, String> {
        let index = self.add(text, slot.clone(), false);
        let name = &mut self.all[index];
        match (name.slot.count_bits(), slot.count_bits()) {
            (_, Some(_)) if name.is_free => (name.slot, name.is_free) = (slot.clone(), false),
            (Some(32), Some(64)) => (name.slot, name.narrowed) = (slot.clone(), Some(32)),
            (Some(64), Some(32)) => name.narrowed = Some(32),
            _ if name.slot.ty == slot.ty && name.slot.kind == slot.kind => {}
            _ => return Err(format!("'{text}' was first used as {}", name.slot)),
        }
        Ok(index)
    }

    fn bind_terms(&mut self, slot: &Slot, terms: &[(i128, Vec<Factor>)], scale: i128) -> Expression {
        for factor in terms.iter().flat_map(|(_, factors)| factors) {
            if let Factor::Name(text) = factor {
                self.add(text, Slot::for_value(slot.ty.context().i64()), true);
            }
        }
        Expression::Sum(scaled(terms, scale))
    }

    fn bind_part(&mut self, slot: &Slot, formula: &Formula, element_size: Option<i128>) -> Result<Actual, String> {
        let (text, rest) = match formula.terms.split_first() {
            Some(((1, first), rest)) if let [Factor::Name(text)] = &first[..] => (text, rest),
            _ => return Err(format!("'{}' does not start with a buffer's name", formula.text)),
        };
        let unknown = || format!("kerf cannot see the size of its elements; count bytes, as in (char *){text} + 4 * n");
        let buffer = self.bind_name(slot, text)?;
        Ok(Actual::Part(buffer, self.bind_terms(slot, rest, element_size.ok_or_else(unknown)?)))
    }

    fn bind_members(&mut self, ty: Type, operands: &[Operand]) -> Result<Actual, String> {
        let types = match ty.kind() {
            // clang gives a struct with no members one byte.
            TypeKind::Struct if operands.is_empty() && ty.fields() == [ty.context().i8()] => {
                return Ok(Actual::Members(ty, vec![Actual::Constant(ty.context().i8().zero())]));
            }
            TypeKind::Struct => ty.fields(),
            TypeKind::Array { element, length } if length == operands.len() as u64 => vec![element; operands.len()],
            TypeKind::Array { length, .. } => return Err(format!("its array of {length} is given {}", operands.len())),
            // AMD passes a struct of one member as that member.
            _ if let [only] = operands => return self.bind(&Slot::for_member(ty, self.target), only),
            _ => return Err("it is no struct, and takes no braces".into()),
        };
        let (mut rest, mut members) = (operands.iter().enumerate().peekable(), Vec::new());
        for member in types {
            // clang spells padding, and a member that is empty, as bytes.
            let is_bytes = matches!(member.kind(), TypeKind::Array { element, .. } if element == ty.context().i8());
            let Some((position, operand)) = rest.next_if(|(_, next)| !is_bytes || matches!(next, Operand::Members(_)))
            else {
                if !is_bytes {
                    return Err(format!("it has more members than the {} in braces", operands.len()));
                }
                members.push(Actual::Constant(member.zero()));
                continue;
            };
            let slot = Slot::for_member(member, self.target);
            let explain = |problem| format!("its member {} is {slot}, and {problem}", position + 1);
            members.push(self.bind(&slot, operand).map_err(explain)?);
        }
        if rest.next().is_some() {
            return Err(format!("it has fewer members than the {} in braces", operands.len()));
        }
        Ok(Actual::Members(ty, members))
    }
}

/// The terms of an [`Expression::Sum`].
pub fn scaled(terms: &[(i128, Vec<Factor>)], scale: i128) -> Vec<(i128, Vec<Expression>)> {
    let expression = |factor: &Factor| match *factor {
        Factor::Name(ref text) => Expression::Argument(text.clone()),
        Factor::LocalSize(dimension) => Expression::Launch(Query::LocalSize, dimension),
        Factor::NumGroups(dimension) => Expression::Launch(Query::NumGroups, dimension),
        Factor::GlobalSize(dimension) => Expression::Launch(Query::GlobalSize, dimension),
    };
    let terms = terms.iter().filter(|(coefficient, _)| *coefficient != 0);
    terms.map(|(coefficient, factors)| (coefficient * scale, factors.iter().map(expression).collect())).collect()
}

/// IR's pointers have no types, so only the names of the built-in ones tell.
fn element_size(slot: &Slot) -> Option<i128> {
    let name = slot.source_type()?.replace(" const", "").replace(" volatile", "");
    let name = name.strip_suffix('*')?.trim_start_matches("unsigned ").trim_start_matches("signed ");
    let scalar = name.trim_end_matches(['2', '4']);
    let lanes = name[scalar.len()..].parse().unwrap_or(1);
    let size = match scalar.trim_start_matches(['_', 'u']) {
        "bool" | "char" => 1,
        "short" | "half" | "nv_bfloat16" => 2,
        "int" | "float" => 4,
        "long" | "long long" | "longlong" | "double" => 8,
        _ => return None,
    };
    (lanes <= 4).then_some(size * lanes)
}
