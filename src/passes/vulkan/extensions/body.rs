//! What the bodies share.

use crate::llvm::{Builder, Function, Type, Value};
use crate::target::queries::Query;
use crate::target::spir;

/// The body of one builtin, and the type that it must be declared with.
pub trait Body {
    fn signature(&self, declared: Function) -> Option<Type>;
    /// Returns the result.
    fn build(&self, builder: &Builder, args: &[Value]) -> Value;
}

/// Calls one of OpenCL's work-item functions, which `kerf-work-items` defines next, and gives its result as an `i32`.
pub fn ask(builder: &Builder, query: Query, dimension: usize) -> Value {
    builder.zext_or_trunc(spir::read(builder, query, dimension), builder.context().i32())
}
