//! The functions that a kernel may call without defining them: what each one does, and bodies for OpenCL's.
//!
//! - `table.rs` lists them. To teach every pass a new one, add a row there.
//! - [`Builtin::of`] finds the row of a call, and `signature.rs` reads the parameters in a mangled name.
//! - [`assembly`] answers for inline assembly, which has a text rather than a name, and [`ptx`] for the few
//!   statements that fusion rewrites.
//! - [`math`] lists C's math functions, which element kernels call.
//! - `bodies/` defines OpenCL's functions from `library/`, which `bitcode.rs` compiles while kerf is built.

pub mod assembly;
mod bodies;
mod lookup;
pub mod math;
pub mod ptx;
mod signature;
mod table;

pub use bodies::flat::{Wanted, erase_unused, instantiate_flat, script_function};
pub use bodies::{define, instantiate, is_left_out, make_inlinable};
pub use lookup::{Builtin, is_barrier, is_group_copy};
pub use signature::{Element, Parameter};
pub use table::{BuiltinKind, Effect};
