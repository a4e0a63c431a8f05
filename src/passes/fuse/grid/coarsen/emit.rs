//! Computes guards and addresses ahead of the body, from their polynomials.

use crate::analysis::footprint::Effects;
use crate::analysis::footprint::algebra::{Atom, Atoms, Id, Kind, Poly, Prover, View};
use crate::llvm::{Builder, Inst, IntPredicate, Value};
use crate::target::Target;
use crate::target::queries::{Dimension, Query};

/// `slope * global_id(0) + rest`, where `rest` is the same for neighbours and can be computed from ids and arguments.
pub struct Linear {
    pub poly: Poly,
    pub slope: i128,
}

impl Linear {
    pub fn of(atoms: &Atoms, poly: &Poly) -> Option<Linear> {
        let (slope, rest) = poly.divide(&atoms.global_id(0));
        let is_out_of_reach = |kind: &Kind| match kind {
            Kind::Launch(Id::Local | Id::Group, 0) => true,
            Kind::Launch(..) | Kind::Argument { .. } | Kind::Wrap { .. } => false,
            _ => true,
        };
        let is_computable = !rest.is_lost() && !atoms.mentions(&rest, &is_out_of_reach);
        Some(Linear { poly: poly.clone(), slope: slope.as_constant().filter(|_| is_computable)? })
    }

    /// `poly >= 0` as a comparison of two sums that each fit 64 bits.
    pub fn comparison(&self, atoms: &Atoms) -> Option<(IntPredicate, Poly, Poly)> {
        let left = self.poly.filter(|term| term.coefficient > 0);
        let (right, prover) = (&left - &self.poly, Prover::new(atoms, &[]));
        let fits = |view: &View| [&left, &right].iter().all(|side| view.range(64).contains(prover.bounds(side)));
        let predicate = match View::BOTH.into_iter().find(fits)? {
            View::Signed => IntPredicate::SGE,
            View::Unsigned => IntPredicate::UGE,
        };
        Some((predicate, left, right))
    }
}

/// Reads an id or a size in one dimension.
type Ask = fn(&Target, &Builder, usize) -> Value;

pub struct Emitter<'a> {
    pub builder: Builder,
    pub target: &'static Target,
    pub atoms: &'a Atoms,
    /// Of the body. Asking for ids as it does keeps a module that `kerf-work-items` has lowered in that form.
    pub effects: &'a Effects,
    pub factor: u32,
}

impl Emitter<'_> {
    /// The global id, an `i32`, of the old work-item that this lane stands for.
    pub fn item(&self, lane: Value) -> Value {
        self.builder.add_nsw(self.builder.mul_nuw(self.global_id(0), self.builder.i32(self.factor)), lane)
    }

    /// Whether `guard >= 0` in every lane: it is enough to ask the one in which it is least.
    pub fn holds_for_all(&self, guard: &Linear) -> Value {
        let (predicate, left, right) = guard.comparison(self.atoms).expect("a guard that can be tested");
        let lane = if guard.slope < 0 { self.factor - 1 } else { 0 };
        self.builder.icmp(predicate, self.poly(&left, lane), self.poly(&right, lane))
    }

    /// As an `i64`, modulo 2^64.
    pub fn poly(&self, poly: &Poly, lane: u32) -> Value {
        let (builder, mut parts) = (&self.builder, Vec::new());
        let (multiples, rest) = self.atoms.split_global_ids(poly, [0, 1, 2]);
        for (dimension, times) in multiples {
            let id = if dimension == 0 { self.item(builder.i32(lane)) } else { self.global_id(dimension) };
            parts.push(builder.mul(self.widen(id), self.terms(&times)));
        }
        parts.into_iter().fold(self.terms(&rest), |sum, part| builder.add(sum, part))
    }

    fn terms(&self, poly: &Poly) -> Value {
        let builder = &self.builder;
        poly.terms().iter().fold(builder.i64(0), |sum, term| {
            let factors = term.atoms.iter().map(|&atom| self.atom(atom));
            builder.add(sum, factors.fold(builder.i64(term.coefficient as u64), |all, each| builder.mul(all, each)))
        })
    }

    fn atom(&self, atom: Atom) -> Value {
        let (builder, i64) = (&self.builder, self.builder.context().i64());
        match &*self.atoms.kind(atom) {
            Kind::Launch(Id::GroupCount, 0) => {
                builder.mul(self.widen(self.id(Id::GroupCount, 0)), builder.i64(self.factor.into()))
            }
            &Kind::Launch(id, dimension) => self.widen(self.id(id, dimension)),
            &Kind::Argument { index, .. } => builder.sext_or_trunc(builder.function().param(index).value(), i64),
            Kind::Wrap { view, bits, value } => {
                let narrow = builder.zext_or_trunc(self.poly(value, 0), builder.context().int(*bits));
                if *view == View::Signed { builder.sext_or_trunc(narrow, i64) } else { self.widen(narrow) }
            }
            _ => unreachable!("an atom that `Linear::of` refuses"),
        }
    }

    fn widen(&self, value: Value) -> Value {
        self.builder.zext_or_trunc(value, self.builder.context().i64())
    }

    fn global_id(&self, dimension: usize) -> Value {
        self.as_the_body_does(&[Query::GlobalId, Query::InvocationId], dimension).unwrap_or_else(|| {
            let [group, size, local] = [Id::Group, Id::GroupSize, Id::Local].map(|id| self.id(id, dimension));
            self.builder.add(self.builder.mul(group, size), local)
        })
    }

    pub fn id(&self, id: Id, dimension: usize) -> Value {
        let (queries, ask): (&[_], Ask) = match id {
            Id::Local => (&[Query::LocalId], Target::local_id),
            Id::Group => (&[Query::GroupId], Target::group_id),
            Id::GroupSize => (&[Query::LocalSize, Query::EnqueuedLocalSize], Target::local_size),
            Id::GroupCount => (&[Query::NumGroups, Query::FullGroups], Target::group_count),
        };
        if let Some(required) = self.atoms.id(id, dimension).as_constant() {
            return self.builder.i32(required as u32);
        }
        self.as_the_body_does(queries, dimension).unwrap_or_else(|| ask(self.target, &self.builder, dimension))
    }

    fn as_the_body_does(&self, queries: &[Query], dimension: usize) -> Option<Value> {
        let mut reads = self.effects.reads.iter().filter(|(_, read)| queries.contains(&read.query));
        let &(model, _) = reads.find(|(_, read)| read.dimension == Dimension::Constant(dimension as u32))?;
        // A read is a call, or a short chain from a constant or a call, each link the first operand of the next.
        let chain: Vec<Inst> = std::iter::successors(Some(model), |inst| inst.operands().next()?.as_inst()).collect();
        let copies: Vec<_> = chain.iter().rev().map(|&inst| self.builder.copy_of(inst)).collect();
        for (link, original) in copies.windows(2).zip(chain.iter().rev()) {
            link[1].replace_operand(original.value(), link[0].value());
        }
        Some(self.builder.zext_or_trunc(copies.last()?.value(), self.builder.context().i32()))
    }
}
