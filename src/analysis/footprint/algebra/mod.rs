//! Exact arithmetic on the integers of a launch. Nothing here knows of IR.
//!
//! ScalarEvolution describes one execution of one function, modulo 2^n. A race is about two work-items in two kernels,
//! and needs `y * width + x` as a true product, so addresses and guards become polynomials over the integers instead.

mod atoms;
mod condition;
mod interval;
mod poly;
mod prover;
mod resolve;
mod spelling;

pub use atoms::{Atoms, Groups, Id, Kind, MAX_ITEMS, Scope, View};
pub use condition::Condition;
pub use interval::Interval;
pub use poly::{Atom, Poly};
pub use prover::Prover;
pub use spelling::Ceiling;
