//! Exact arithmetic on the integers of a launch.
//!
//! ScalarEvolution describes one execution of one function, modulo 2^n. A race is about two work-items in two kernels,
//! and needs `y * width + x` as a true product, so addresses and guards become polynomials over the integers instead.
//!
//! | Term | Meaning | Example |
//! |---|---|---|
//! | [`Atom`] | An integer that is not broken down further; [`Kind`] says which | `local_id(0)`, `n`, `x / 4` |
//! | [`Poly`] | A sum of products of atoms | `4 * w * y + 4 * x` |
//! | Wrap | The atom for a value that may have overflowed its type | `int32(w * y)` |
//! | [`Condition`] | Inequalities `poly >= 0`, joined by "and" and "or" | `x < w` is `w - x - 1 >= 0` |
//! | [`Prover`] | Takes conditions as facts, and proves others | `w * y + x < w * h`, from `x < w` and `y < h` |

mod assumed;
mod atoms;
mod condition;
mod interval;
mod poly;
mod prover;
mod resolve;
mod spelling;

pub use atoms::{Atoms, Groups, Id, Kind, MAX_ITEMS, MAX_MAIN_LOOPS, Operation, Scope, View};
pub use condition::Condition;
pub use interval::Interval;
pub use poly::{Atom, Poly};
pub use prover::Prover;
pub use spelling::Ceiling;
