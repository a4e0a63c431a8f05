//! Gives each value of a function a polynomial, in one walk in dominance order.
//!
//! A pointer's value is its distance from its root. `nsw` and its kin are trusted: a result that breaks them is poison,
//! and polynomials matter only for addresses and branches, where poison is undefined behaviour.

mod arithmetic;
mod launch;
mod logic;

use std::collections::HashMap;

use super::algebra::{Atoms, Condition, Interval, Kind, Operation, Poly, Prover, View};
use super::effects::{Effects, Object, Touch};
use crate::analysis::origin::{AccessKind, Origins};
use crate::llvm::{DataLayout, Function, Inst, Opcode, Type, Value};
use crate::target::opaque;
use crate::target::queries::Read;

/// Three readings of one value. For a float or a vector they are one atom, which only stands for its identity.
#[derive(Clone)]
pub struct Number {
    /// Right modulo 2^bits.
    pub modular: Poly,
    pub signed: Poly,
    pub unsigned: Poly,
}

impl Number {
    pub fn get(&self, view: View) -> &Poly {
        if view == View::Signed { &self.signed } else { &self.unsigned }
    }
}

pub struct Values<'a> {
    pub atoms: &'a Atoms,
    /// Knows only the launch contract.
    pub prover: Prover<'a>,
    layout: DataLayout,
    origins: Origins,
    /// [`Effects::numbers`].
    params: Vec<usize>,
    /// Loads that give the same value whenever they have the same address.
    stable_loads: HashMap<Inst, Object>,
    numbers: HashMap<Value, Number>,
    conditions: HashMap<Value, Condition>,
}

impl<'a> Values<'a> {
    pub fn new(atoms: &'a Atoms, function: Function, effects: &Effects, is_stable: impl Fn(Object) -> bool) -> Self {
        let is_plain = |touch: &&Touch| touch.kind == AccessKind::Read && touch.operand.is_some() && !touch.is_local;
        let loads = effects.touches.iter().filter(is_plain).filter(|touch| is_stable(touch.object));
        Values {
            atoms,
            prover: Prover::new(atoms, &[]),
            layout: function.module().data_layout(),
            origins: Origins::of(function),
            params: effects.numbers.clone(),
            stable_loads: loads.map(|touch| (touch.inst, touch.object)).collect(),
            numbers: HashMap::new(),
            conditions: HashMap::new(),
        }
    }

    /// Of the integers and pointers that are followed.
    pub fn bits(&self, ty: Type) -> Option<u32> {
        let bits = if ty.is_pointer() { Some(self.layout.index_bits(ty)) } else { ty.int_bits() };
        bits.filter(|&bits| bits <= 64)
    }

    pub fn is_known(&self, value: Value) -> bool {
        self.numbers.contains_key(&value)
    }

    pub fn set(&mut self, value: Value, number: Number) {
        let is_lost = [&number.modular, &number.signed, &number.unsigned].iter().any(|poly| poly.is_lost());
        self.numbers.insert(value, if is_lost { self.unknown(value.ty()) } else { number });
    }

    pub fn forget(&mut self, value: Value) {
        self.numbers.remove(&value);
        self.conditions.remove(&value);
    }

    pub fn number(&self, value: Value) -> Number {
        self.numbers.get(&value).cloned().or_else(|| self.leaf(value)).unwrap_or_else(|| self.unknown(value.ty()))
    }

    /// The integer that a value's bits are in this view.
    pub fn view(&self, value: Value, view: View) -> Poly {
        self.prover.resolve(self.number(value).get(view))
    }

    /// Parameters and constants.
    fn leaf(&self, value: Value) -> Option<Number> {
        let ty = value.ty();
        if ty.is_pointer() && value.as_inst().is_none() {
            let (base, offset) = value.strip_constant_offset(self.layout);
            let is_root = base.as_param().is_some() || base.as_global().is_some();
            return is_root.then(|| self.exact(ty, View::Signed, i128::from(offset).into()));
        }
        if let Some(param) = value.as_param() {
            let argument = Kind::Argument { index: self.params[param.index()], bits: self.bits(ty).unwrap_or(64) };
            return Some(self.exact(ty, View::Signed, self.atoms.poly(argument)));
        }
        let bits = value.constant_bits(0).filter(|_| self.layout.store_size(ty) <= 8)?;
        let constant = value.as_i64().map_or(i128::from(bits), i128::from);
        Some(self.exact(ty, View::Signed, constant.into()))
    }

    /// A value that is `poly` modulo its width.
    pub fn modular(&self, ty: Type, poly: Poly) -> Number {
        let view = |view| self.bits(ty).map_or_else(|| poly.clone(), |bits| self.atoms.wrap(view, bits, &poly));
        Number { signed: view(View::Signed), unsigned: view(View::Unsigned), modular: poly }
    }

    /// A value that is `poly` in this view.
    pub fn exact(&self, ty: Type, view: View, poly: Poly) -> Number {
        let number = self.modular(ty, poly.clone());
        if view == View::Signed { Number { signed: poly, ..number } } else { Number { unsigned: poly, ..number } }
    }

    /// The view and range in which a value of this type gets an atom. A truth value is 0 or 1.
    fn natural_range(&self, ty: Type) -> (View, Interval) {
        let view = if ty.int_bits() == Some(1) { View::Unsigned } else { View::Signed };
        (view, self.bits(ty).map_or(Interval::ANY, |bits| view.range(bits)))
    }

    pub fn unknown(&self, ty: Type) -> Number {
        let (view, range) = self.natural_range(ty);
        self.exact(ty, view, self.atoms.unknown(range))
    }

    /// The atom of an instruction whose result depends only on its operands' values.
    fn pure_atom(&self, inst: Inst, operation: Operation, range: Interval) -> Poly {
        let types = inst.operands().map(Value::ty).chain([inst.ty()]).collect();
        let operands = inst.operands().map(|operand| self.view(operand, self.natural_range(operand.ty()).0)).collect();
        self.atoms.poly(Kind::Pure { operation, types, operands, range })
    }

    /// Gives an instruction its number, and a truth value its condition too. Its operands must have theirs.
    pub fn evaluate(&mut self, inst: Inst) {
        if inst.ty().is_void() || self.is_known(inst.value()) {
            return;
        }
        if let Some(original) = opaque::original_of(inst.value()) {
            return self.set(inst.value(), self.number(original));
        }
        if let Some(condition) = self.test(inst) {
            self.conditions.insert(inst.value(), condition);
        }
        let launch = Read::of(inst.value()).and_then(|read| launch::value(self.atoms, read));
        let number = launch.map(|poly| self.exact(inst.ty(), View::Unsigned, poly));
        let number =
            number.or_else(|| self.arithmetic(inst)).or_else(|| self.choice(inst)).or_else(|| self.uninterpreted(inst));
        self.set(inst.value(), number.unwrap_or_else(|| self.unknown(inst.ty())));
    }

    /// An atom for an [`Operation`]. Floating-point arithmetic is none: two stages may round one expression differently.
    fn uninterpreted(&self, inst: Inst) -> Option<Number> {
        use Opcode::*;
        let has_pointers = inst.operands().any(|operand| operand.ty().scalar().is_pointer());
        let (view, range) = self.natural_range(inst.ty());
        let operation = match inst.op() {
            Load if !inst.ty().scalar().is_pointer() => Operation::Load(*self.stable_loads.get(&inst)?),
            // Only the distance from the root is known of other pointers.
            ICmp if has_pointers => {
                let test = inst.as_cmp().filter(|test| test.right().is_zero())?;
                let argument = self.params[test.left().as_param()?.index()];
                let operation = Operation::CompareWithNull(inst.int_predicate()?, argument);
                let atom = Kind::Pure { operation, types: Vec::new(), operands: Vec::new(), range };
                return Some(self.exact(inst.ty(), view, self.atoms.poly(atom)));
            }
            _ if has_pointers => return None,
            ICmp => Operation::CompareIntegers(inst.int_predicate()?),
            FCmp => Operation::CompareFloats(inst.float_predicate()?),
            And | Or | Xor | Shl | LShr | AShr | SDiv | SRem | Select | ExtractElement | FPToSI | FPToUI => {
                Operation::Plain(inst.op())
            }
            _ => return None,
        };
        Some(self.exact(inst.ty(), view, self.pure_atom(inst, operation, range)))
    }
}
