//! Keeps `restrict` from carrying values across barriers.
//!
//! ```text
//! before:  define void @k(ptr noalias %shared, ptr noalias %input)      ; stores to %shared, and calls barrier
//! after:   define void @k(ptr "kerf.restrict" %shared, ptr noalias %input)
//! ```
//!
//! To LLVM, a `noalias` argument is out of the reach of every call that is not handed it, `barrier` included. It would
//! reuse what a work-item loaded or stored before the barrier, and miss what the others wrote. So whatever may
//! synchronise loses the attribute. A pointer that is only read keeps it, since back ends choose faster loads by it.
//!
//! Assumes: the optimiser has not run yet, and `restrict` on a pointer to `const` means that nothing writes there, as in C.
//! Try it:  opt -load-pass-plugin=./libkerf.so -passes=kerf-restrict -S kernel.ll

use super::{Definition, NoOptions, Phase};
use crate::rewrite::restrict::hide_from_optimizer;

pub const PASS: Definition = Definition {
    name: "kerf-restrict",
    summary: "Keep the optimiser from reusing values across a barrier because a pointer is restrict",
    phase: Phase::Early,
    run: &NoOptions(|session| Ok(hide_from_optimizer(session.module))),
};
