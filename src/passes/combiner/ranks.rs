//! Has a fold's step keep the hidden fields of its selections up to date.
//!
//! The value that a selection stores is a tree of selects and phis, whose leaves are the old value or the element's.
//! The same tree, with the old rank and the element's rank as its leaves, gives the new rank:
//!
//! ```text
//! at   = v < least ? x   : at
//! rank = v < least ? now : rank
//! ```
//!
//! For the restart, each comparison in the tree comes out as it would against an incumbent that the candidate cannot
//! beat. An element that is taken all the same is a restart.

use std::collections::HashMap;

use super::join::TableEntry;
use super::layout::PartLayout;
use crate::analysis::body;
use crate::analysis::fold::{Column, Comparison, Component, Fold, Relation, Rule, SelectionSite};
use crate::kernel::element::{Memory, Parts, Reduction};
use crate::llvm::{Builder, FloatPredicate, Inst, Opcode, Value};

pub fn track(fold: &Fold, layout: &PartLayout, reduction: &Reduction) {
    let part = Memory::at(fold.step.param(0).value(), layout.size, reduction.align.max(Parts::ALIGN));
    for site in &fold.sites {
        let Component::Selection(selection) = &fold.components[site.component] else { continue };
        let hidden = layout.hidden[site.component];
        let restart = hidden.restart.filter(|_| selection.can_restart());
        for (column, unbeatable) in [(hidden.rank, None), (restart, selection.rule)] {
            let Some(column) = column else { continue };
            // Where nothing compares ranks, any but 0 will do.
            let is_compared = hidden.rank.is_some() && !layout.is_contiguous;
            let now = if is_compared { now(fold, layout, part) } else { column.ty.all_ones() };
            let mut mirror = Mirror { fold, site, part, column, now, unbeatable, copies: HashMap::new() };
            let value = mirror.value(site.store.stored_value());
            let builder = Builder::before(*site.store);
            mirror.entry(&builder).store(column, value);
        }
    }
}

/// The rank of the element.
fn now(fold: &Fold, layout: &PartLayout, part: Memory) -> Value {
    let builder = &Builder::at_start(fold.step);
    if let Some(clock) = layout.clock {
        return TableEntry { builder, data: part, index: builder.i64(0) }.load(clock);
    }
    builder.add(body::coordinate(fold.step, 0), builder.i32(1))
}

struct Mirror<'a> {
    fold: &'a Fold,
    site: &'a SelectionSite,
    part: Memory,
    column: Column,
    now: Value,
    /// The rule by which the candidate is to lose, if it is.
    unbeatable: Option<Rule>,
    copies: HashMap<Value, Value>,
}

impl Mirror<'_> {
    fn entry<'b>(&self, builder: &'b Builder) -> TableEntry<'b> {
        let entry = &self.site.entry;
        let mut index = builder.i64(entry.constant as u64);
        for term in &entry.terms {
            let scaled = builder.mul(builder.sext_or_trunc(term.index, index.ty()), builder.i64(term.scale));
            index = builder.add(index, scaled);
        }
        TableEntry { builder, data: self.part, index }
    }

    fn dependent(&self, value: Value) -> Option<Inst> {
        value.as_inst().filter(|_| self.fold.dependent.contains(&value))
    }

    fn value(&mut self, value: Value) -> Value {
        let Some(inst) = self.dependent(value) else { return self.now };
        if let Some(&copy) = self.copies.get(&value) {
            return copy;
        }
        let builder = Builder::before(inst);
        let copy = match inst.op() {
            Opcode::Phi => return self.phi(inst, self.column.ty.poison(), Self::value),
            _ if let Some(freeze) = inst.as_freeze() => self.value(freeze.source()),
            Opcode::Load => self.entry(&builder).load(self.column),
            _ if let Some(select) = inst.as_select() => {
                let condition = self.condition(select.condition());
                builder.select(condition, self.value(select.if_true()), self.value(select.if_false()))
            }
            // The proof has shown that no element gets this operand.
            _ => self.now,
        };
        self.copies.insert(value, copy);
        copy
    }

    fn condition(&mut self, value: Value) -> Value {
        let (Some(inst), Some(rule)) = (self.dependent(value), self.unbeatable) else { return value };
        if let Some(&copy) = self.copies.get(&value) {
            return copy;
        }
        let builder = Builder::before(inst);
        let copy = match Comparison::of(value, |it| self.fold.dependent.contains(&it)) {
            Some(comparison) => {
                let outcome = |relation| value.ty().const_int(comparison.holds(relation).into());
                let loses = outcome(if rule.least { Relation::Greater } else { Relation::Less });
                if inst.is(Opcode::FCmp) && !inst.ignores_nans() {
                    let is_nan = builder.fcmp(FloatPredicate::UNO, comparison.candidate, comparison.candidate);
                    builder.select(is_nan, outcome(Relation::Unordered), loses)
                } else {
                    loses
                }
            }
            None if inst.is(Opcode::Phi) => return self.phi(inst, value, Self::condition),
            None if inst.is(Opcode::Load) => value,
            None => {
                let operands: Vec<_> = inst.operands().map(|operand| self.condition(operand)).collect();
                let copy = builder.copy_of(inst);
                for (index, operand) in operands.into_iter().enumerate() {
                    copy.set_operand(index, operand);
                }
                copy.drop_poison();
                copy.value()
            }
        };
        self.copies.insert(value, copy);
        copy
    }

    /// The copy, which has the type of `model`, is known before its operands are, since a loop leads back to it.
    fn phi(&mut self, inst: Inst, model: Value, mirror: fn(&mut Self, Value) -> Value) -> Value {
        let copy = Builder::before(inst).phi(model.ty());
        self.copies.insert(inst.value(), copy.value());
        for (value, from) in inst.as_phi().expect("a phi").incoming() {
            copy.add_incoming(mirror(self, value), from);
        }
        copy.value()
    }
}
