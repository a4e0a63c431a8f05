//! What pointer origin and buffer promotion need of LLVM.

mod evolution;
mod facts;
mod pointers;
mod reshape;

pub use evolution::Shape;
pub use facts::{Evolution, Facts};
