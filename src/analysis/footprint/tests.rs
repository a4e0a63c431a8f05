//! The algebra, the prover and the race proof against brute force, on random formulas over small launches.
//!
//! Each test also counts how often something was proved, since a prover that always gives up would pass the rest.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::rc::Rc;

use fastrand::Rng;

use super::algebra::{Atom, Atoms, Condition, Groups, Id, Interval, Kind, Poly, Prover, View};
use super::overlap::{Sharing, Span, overlap};

/// The values of the atoms in one execution. Launches have one dimension.
#[derive(Clone, Copy, Debug)]
struct Point {
    arguments: [i128; 2],
    group_size: i128,
    group_count: i128,
    group: i128,
    local: i128,
    iteration: i128,
}

/// Draws formulas, and evaluates them in the plainest way.
struct Model {
    atoms: Atoms,
    required_size: Option<u32>,
    rng: Rng,
}

impl Model {
    fn new(seed: u64) -> Model {
        let mut rng = Rng::with_seed(seed);
        let required_size = if rng.bool() { Some(rng.u32(1..=4)) } else { None };
        let groups = Groups { required: required_size.map(|size| [size, 1, 1]), at_most: Some(4) };
        Model { atoms: Atoms::new(groups, [("m".into(), 32), ("n".into(), 32)].into(), &[]), required_size, rng }
    }

    /// Every execution of one random launch.
    fn launch(&mut self) -> Vec<Point> {
        let arguments = [self.rng.i128(-4..=7), self.rng.i128(-4..=7)];
        let group_size = self.required_size.unwrap_or(self.rng.u32(1..=4)).into();
        let group_count = self.rng.i128(1..=4);
        let mut points = Vec::new();
        for item in 0..group_size * group_count {
            let (group, local) = (item / group_size, item % group_size);
            points.extend((0..3).map(|iteration| Point {
                arguments,
                group_size,
                group_count,
                group,
                local,
                iteration,
            }));
        }
        points
    }

    fn launches(&mut self, count: usize) -> Vec<Point> {
        (0..count).flat_map(|_| self.launch()).collect()
    }

    fn argument(&mut self) -> Poly {
        self.atoms.poly(Kind::Argument { index: self.rng.usize(..2), bits: 4 })
    }

    fn leaf(&mut self) -> Poly {
        match self.rng.u32(..10) {
            0 | 1 => self.rng.i128(-4..=8).into(),
            2 | 3 => self.argument(),
            4 => self.atoms.id(Id::Local, 0),
            5 => self.atoms.id(self.rng.choice([Id::Group, Id::GroupSize, Id::GroupCount]).unwrap(), 0),
            6 => self.atoms.global_id(0) + self.atoms.poly(Kind::Iteration(0)) * self.atoms.global_size(0),
            _ => self.atoms.global_id(0),
        }
    }

    /// Narrow types make small values wrap.
    fn integer_type(&mut self) -> (View, u32) {
        (self.rng.choice(View::BOTH).unwrap(), self.rng.u32(2..=6))
    }

    fn formula(&mut self, depth: u32) -> Poly {
        if depth == 0 {
            return self.leaf();
        }
        let (a, b) = (self.formula(depth - 1), self.leaf());
        let (divisor, (view, bits)) =
            (if self.rng.bool() { self.rng.i128(1..=4).into() } else { b.clone() }, self.integer_type());
        match self.rng.u32(..10) {
            0 | 1 => a + b,
            2 => b - a,
            3 => a * b,
            4 => a * self.rng.i128(-2..=4) + self.rng.i128(0..=2),
            5 => self.atoms.wrap(view, bits, &a),
            6 => self.atoms.poly(Kind::Quotient(a, divisor)),
            7 => self.atoms.poly(Kind::Remainder(a, divisor)),
            8 => self.atoms.poly(Kind::Minimum(a, b)),
            _ => a,
        }
    }

    fn condition(&mut self, depth: u32) -> Condition {
        let (a, b) = (self.formula(1), self.leaf());
        match self.rng.u32(..if depth == 0 { 6 } else { 8 }) {
            0..=2 => Condition::less(&a, &b),
            3 | 4 => Condition::at_most(&b, &a),
            5 => Condition::equal(&a, &b),
            6 => Condition::Any(vec![self.condition(depth - 1), self.condition(depth - 1)]),
            _ => self.condition(depth - 1).negated(),
        }
    }

    fn guards(&mut self) -> Vec<Condition> {
        (0..self.rng.u32(..=3)).map(|_| self.condition(1)).collect()
    }

    /// `None` after a division by zero, which no kernel may do.
    fn value(&self, poly: &Poly, point: Point) -> Option<i128> {
        assert!(!poly.is_lost());
        let mut sum = 0;
        for term in poly.terms() {
            let factors = term.atoms.iter().map(|&atom| self.atom_value(atom, point));
            sum += term.coefficient * factors.product::<Option<i128>>()?;
        }
        Some(sum)
    }

    fn atom_value(&self, atom: Atom, point: Point) -> Option<i128> {
        Some(match &*self.atoms.kind(atom) {
            Kind::Launch(Id::Local, 0) => point.local,
            Kind::Launch(Id::Group, 0) => point.group,
            Kind::Launch(Id::GroupSize, 0) => point.group_size,
            Kind::Launch(Id::GroupCount, 0) => point.group_count,
            Kind::Argument { index, .. } => point.arguments[*index],
            Kind::Iteration(_) => point.iteration,
            Kind::Wrap { view, bits, value } => convert(self.value(value, point)?, *view, *bits),
            Kind::Quotient(a, b) => self.value(a, point)?.checked_div_euclid(self.value(b, point)?)?,
            Kind::Remainder(a, b) => self.value(a, point)?.checked_rem_euclid(self.value(b, point)?)?,
            Kind::Minimum(a, b) => self.value(a, point)?.min(self.value(b, point)?),
            _ => unreachable!("an atom that no formula has"),
        })
    }

    fn truth(&self, condition: &Condition, point: Point) -> Option<bool> {
        let truths = |parts: &[Condition]| parts.iter().map(|part| self.truth(part, point)).collect::<Option<Vec<_>>>();
        Some(match condition {
            Condition::NonNegative(poly) => self.value(poly, point)? >= 0,
            Condition::All(parts) => !truths(parts)?.contains(&false),
            Condition::Any(parts) => truths(parts)?.contains(&true),
        })
    }

    fn passes(&self, guards: &[Condition], point: Point) -> bool {
        guards.iter().all(|guard| self.truth(guard, point) == Some(true))
    }
}

/// C's conversion to an integer type.
fn convert(value: i128, view: View, bits: u32) -> i128 {
    match view {
        View::Signed => value << (128 - bits) >> (128 - bits),
        View::Unsigned => value & ((1 << bits) - 1),
    }
}

#[test]
fn polynomials_compute_as_integers_do() {
    for seed in 0..1000 {
        let mut model = Model::new(seed);
        let (a, b, (view, bits)) = (model.formula(2), model.formula(1), model.integer_type());
        let (quotient, rest) = a.divide(&b);
        let results = [&a + &b, &a - &b, &a * &b, -&a, quotient * &b + rest, model.atoms.wrap(view, bits, &a)];
        let reduced = model.atoms.modulo(bits, &a);
        for point in model.launch() {
            let (Some(x), Some(y)) = (model.value(&a, point), model.value(&b, point)) else { continue };
            for (result, expected) in results.iter().zip([x + y, x - y, x * y, -x, x, convert(x, view, bits)]) {
                assert!(result.is_lost() || model.value(result, point) == Some(expected), "seed {seed}, {point:?}");
            }
            assert_eq!((model.value(&reduced, point).unwrap() - x) % (1 << bits), 0, "seed {seed}, {point:?}");
        }
    }
}

#[test]
fn intervals_contain_every_result() {
    let mut rng = Rng::with_seed(1);
    let mut draw = || {
        // Some bounds lie beyond what an interval keeps, and become infinite.
        let mut values = [(); 3].map(|()| rng.i128(-8..=8) << rng.choice([0, 0, 30, 60, 110]).unwrap());
        values.sort();
        (Interval::new(values[0], values[2]), values[1])
    };
    let has = |interval: Interval, value| {
        interval.lower_bound().is_none_or(|low| low <= value) && interval.upper_bound().is_none_or(|high| value <= high)
    };
    for _ in 0..20_000 {
        let ((a, x), (b, y)) = (draw(), draw());
        assert!(has(a + b, x + y) && has(a * b, x.saturating_mul(y)), "{x} in {a:?}, {y} in {b:?}");
        assert!(y <= 0 || has(a.divide(y), x.div_euclid(y)), "{x} in {a:?}, divided by {y}");
    }
}

#[test]
fn what_the_prover_concludes_holds_wherever_the_guards_do() {
    let (mut proofs, mut simplified, mut splits) = (0, 0, 0);
    for seed in 0..2000 {
        let mut model = Model::new(seed);
        let (guards, poly, stride) = (model.guards(), model.formula(3), model.leaf());
        let mut goals = vec![model.condition(1), model.condition(1)];
        // Goals close to the guards are those that an error of one would show in.
        for fact in guards.iter().flat_map(Condition::polys) {
            goals.push(Condition::NonNegative(fact * model.leaf() + model.rng.i128(-1..=1)));
            goals.push(Condition::NonNegative(fact * model.rng.i128(1..=3) + model.leaf()));
        }
        let points: Vec<_> = model.launches(8).into_iter().filter(|&point| model.passes(&guards, point)).collect();
        if points.is_empty() {
            continue;
        }
        let prover = Prover::new(&model.atoms, &guards);
        goals.retain(|goal| prover.holds(goal));
        let (bounds, resolved, split) = (prover.bounds(&poly), prover.resolve(&poly), prover.split(&poly, &stride));
        proofs += goals.len();
        simplified += usize::from(resolved != poly);
        splits += usize::from(split.is_some());
        for point in points {
            assert!(goals.iter().all(|goal| model.truth(goal, point) != Some(false)), "seed {seed}, {point:?}");
            let Some(value) = model.value(&poly, point) else { continue };
            assert!(bounds.contains(Interval::point(value)), "seed {seed}, {point:?}");
            assert_eq!(model.value(&resolved, point), Some(value), "seed {seed}, {point:?}");
            if let Some((quotient, rest)) = &split {
                let [quotient, rest, stride] = [quotient, rest, &stride].map(|part| model.value(part, point).unwrap());
                assert!(value == stride * quotient + rest && (0..stride).contains(&rest), "seed {seed}, {point:?}");
            }
        }
    }
    assert!(proofs > 1000 && simplified > 100 && splits > 100, "{proofs} proofs, {simplified} and {splits} others");
}

struct Access {
    offset: Poly,
    size: u64,
    guards: Vec<Condition>,
}

/// The worst pair of executions that meet at a byte, in one launch.
fn true_sharing(model: &Model, launch: &[Point], accesses: &[Access; 2]) -> Sharing {
    let [first, second] = accesses.each_ref().map(|access| {
        let running = launch.iter().filter(|&&point| model.passes(&access.guards, point));
        let starts = running.filter_map(|&point| Some((point, model.value(&access.offset, point)?)));
        starts.map(|(point, start)| (point, start..start + i128::from(access.size))).collect::<Vec<_>>()
    });
    let mut worst = Sharing::Nobody;
    for (a, bytes) in &first {
        for (b, _) in second.iter().filter(|(_, other)| bytes.start < other.end && other.start < bytes.end) {
            worst = worst.max(match (a.group == b.group, a.local == b.local, a.iteration == b.iteration) {
                (true, true, true) => Sharing::Iteration(Reverse(1)),
                (true, true, false) => Sharing::Item,
                (true, false, _) => Sharing::Group,
                (false, ..) => Sharing::Unknown,
            });
        }
    }
    worst
}

#[test]
fn accesses_share_no_more_than_the_race_proof_says() {
    let mut verdicts = BTreeMap::<_, u32>::new();
    for seed in 0..3000 {
        let mut model = Model::new(seed);
        // Two accesses with much in common are the ones that come close to a proof.
        let (index, guards, element) = (model.formula(seed as u32 % 3), model.guards(), 1 << model.rng.u32(..3));
        let accesses = [(); 2].map(|()| {
            let index = match model.rng.u32(..8) {
                0 => &index + model.leaf(),
                1 => model.formula(1),
                _ => index.clone(),
            };
            let shift = if model.rng.bool() { 0 } else { model.rng.i128(-1..=element) };
            let size = if model.rng.u32(..4) == 0 { model.rng.u64(1..=4) } else { (element as u64).div_ceil(2) };
            let guards = if model.rng.bool() { guards.clone() } else { model.guards() };
            Access { offset: index * element + shift, size, guards }
        });
        let verdict = {
            let [first, second] = accesses.each_ref().map(|access| {
                let prover = Rc::new(Prover::new(&model.atoms, &access.guards));
                Span { offset: prover.resolve(&access.offset), size: access.size, prover, conditions: Vec::new() }
            });
            overlap(&model.atoms, [true, false, false], &first, &second)
        };
        *verdicts.entry(verdict).or_default() += 1;
        for _ in (0..10).filter(|_| verdict != Sharing::Unknown) {
            let launch = model.launch();
            let truth = true_sharing(&model, &launch, &accesses);
            assert!(truth <= verdict, "seed {seed}: {verdict:?}, but {truth:?} in the launch of {:?}", launch[0]);
        }
    }
    assert!(verdicts.len() == 5 && verdicts.values().all(|&count| count >= 10), "{verdicts:?}");
}
