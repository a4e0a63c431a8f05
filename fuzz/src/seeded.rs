//! The properties, on seeded random edits of the fuzzer's seeds.

use fastrand::Rng;

use crate::properties;

const ROUNDS: usize = 5_000;
const NOISE: [&str; 14] =
    ["", " ", "\0", "\r", "é", "\u{feff}", "<", ">", "-", "+", ".", "0", "4294967296", "18446744073709551616"];

fn edited(seed: &str, rng: &mut Rng) -> String {
    let mut pieces: Vec<_> = seed.split_inclusive(|character: char| !character.is_alphanumeric()).collect();
    for _ in 0..rng.usize(1..4) {
        let at = rng.usize(..pieces.len());
        let piece = if rng.bool() { NOISE[rng.usize(..NOISE.len())] } else { pieces[rng.usize(..pieces.len())] };
        if rng.bool() { pieces[at] = piece } else { pieces.insert(at, piece) }
    }
    pieces.concat()
}

fn check(property: fn(&str) -> bool, seed: &str) {
    assert!(property(seed));
    let mut rng = Rng::with_seed(1);
    let accepted = (0..ROUNDS).filter(|_| property(&edited(seed, &mut rng))).count();
    assert!((ROUNDS / 50..ROUNDS - ROUNDS / 50).contains(&accepted), "{accepted} of {ROUNDS} were accepted");
}

#[test]
fn options() {
    check(properties::options, include_str!("../seeds/options/example"));
}

#[test]
fn plan() {
    check(properties::plan, include_str!("../seeds/plan/example"));
}

#[test]
fn slots() {
    check(properties::slots, include_str!("../seeds/slots/example"));
}

#[test]
fn sizes() {
    check(properties::sizes, include_str!("../seeds/sizes/example"));
}
