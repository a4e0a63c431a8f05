//! Access footprints: which bytes of which buffer each work-item of a kernel touches, and under which guards.
//!
//! ```text
//! if (x < w && y < h) out[y * w + x] = 0;
//!
//! writes 4 bytes of 'out' at 4 * w * global_id(1) + 4 * global_id(0)
//!     where w - global_id(0) - 1 >= 0 and h - global_id(1) - 1 >= 0
//! ```
//!
//! The kernels of one plan number their parameters alike and share one table of [`algebra::Atoms`], so their footprints can be
//! compared: [`overlap`] says who may touch the same byte, and [`Coverage`] whether a byte is sure to be written.
//!
//! A *touch* is one instruction's access to one buffer or variable, and its *span* is the bytes that it covers. A *guard*
//! is a condition that holds whenever it runs. A kernel's *main loops* are its grid-stride loop, if it has one, and
//! those nested in that.
//!
//! A function must have its calls inlined and its variables in registers, and rotated loops show the most.

pub mod algebra;
mod calls;
mod coverage;
mod effects;
mod guards;
mod induction;
mod overlap;
#[cfg(test)]
mod tests;
mod trace;
mod values;

pub use calls::may_synchronise;
pub use coverage::Coverage;
pub use effects::{Effects, Object, Touch, is_dispatch_data};
pub use overlap::{Sharing, Span, overlap, planes};
pub use trace::Footprint;
