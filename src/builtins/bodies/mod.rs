//! Gives bodies, in plain IR, to the OpenCL library builtins that a module declares.
//!
//! ```text
//! before:  declare <2 x float> @_Z4fmaxDv2_ff(<2 x float>, float)
//! after:   define internal <2 x float> @_Z4fmaxDv2_ff(<2 x float> %v, float %s) alwaysinline {
//!            ; for each lane: call float @kerf.cl._Z4fmaxff(float %lane, float %s)
//! ```
//!
//! The arithmetic is in a library of scalar functions, embedded as bitcode: `library/*.cl` and libclc's math, which
//! `library/libclc_*.inc` corrects. What is generic in the type, the lane count or the address space is generated here.
//!
//! Assumes: `fma` is fused, as `tgamma` and libclc's argument reductions need, and later steps keep IEEE semantics.
//! Leaves:  declared, for the allow-list to report: unknown functions, and those whose type contradicts their name.
//!          Work-item functions, barriers and atomics are lowered later; asynchronous copies call the first two.

mod access;
mod copy;
pub mod flat;
mod library;
mod overload;
mod vectors;

use access::VectorAccess;
use copy::GroupCopy;
use library::{Library, LibraryFunction};
pub use library::{make_inlinable, symbol_of};
use overload::Overload;
use vectors::AcrossLanes;

use super::lookup::Builtin;
use super::table::BuiltinKind;
use crate::llvm::{Builder, Function, Linkage, Module, Result};

pub fn define(module: Module) -> Result<()> {
    let declarations: Vec<_> = module.functions().filter(|function| !function.is_defined()).collect();
    for (function, body) in link_bodies(module, &declarations)? {
        // The debug info of a declaration is invalid on a definition.
        function.clear_metadata();
        body.build(function);
    }
    Ok(())
}

/// Whether this is one of libclc's functions, and kerf was built without them.
pub fn is_left_out(name: &str) -> bool {
    env!("KERF_LEFT_OUT_BUILTINS").split_whitespace().any(|left_out| left_out == name)
}

/// Like [`define`], but each of these declarations stays as it is, and is paired with a new function that has its body.
pub fn instantiate(module: Module, declarations: &[Function]) -> Result<Vec<(Function, Function)>> {
    let instance = |(declaration, body): (Function, Body)| {
        let function = module.add_function("", declaration.value_type(), Linkage::Internal);
        function.set_calling_convention(declaration.calling_convention());
        body.build(function);
        (declaration, function)
    };
    Ok(link_bodies(module, declarations)?.into_iter().map(instance).collect())
}

/// Plans a body for those declarations that are builtins, and links in what the bodies will call.
fn link_bodies(module: Module, declarations: &[Function]) -> Result<Vec<(Function, Body)>> {
    let library = Library::new(module);
    let plan = |&function: &Function| Some((function, Body::plan(function, &library)?));
    let bodies: Vec<_> = declarations.iter().filter_map(plan).collect();
    library.link(bodies.iter().filter_map(|(_, body)| body.callee()))?;
    Ok(bodies)
}

enum Body {
    Overload(Overload),
    AcrossLanes(AcrossLanes),
    VectorAccess(VectorAccess),
    GroupCopy(GroupCopy),
}

impl Body {
    fn plan(function: Function, library: &Library) -> Option<Body> {
        let builtin = Builtin::spelled_like(function).filter(Builtin::has_known_effects)?;
        // An ABI may pass a vector as something else. A body is built only for the types that the symbol names.
        let types = function.param_types();
        let mut pairs = builtin.parameters.iter().zip(&types);
        if types.len() != builtin.parameters.len() || !pairs.all(|(parameter, &ty)| parameter.is_passed_as(ty)) {
            return None;
        }
        match builtin.kind {
            BuiltinKind::Math => match AcrossLanes::plan(function, &builtin) {
                Some(across) => Some(Body::AcrossLanes(across)),
                None => Overload::plan(function, builtin, library).map(Body::Overload),
            },
            BuiltinKind::VectorAccess => VectorAccess::plan(function, &builtin, library).map(Body::VectorAccess),
            _ => GroupCopy::plan(function, &builtin).map(Body::GroupCopy),
        }
    }

    fn callee(&self) -> Option<&LibraryFunction> {
        match self {
            Body::Overload(overload) => Some(&overload.callee),
            Body::VectorAccess(access) => access.conversion.as_ref(),
            Body::AcrossLanes(_) | Body::GroupCopy(_) => None,
        }
    }

    fn build(&self, function: Function) {
        let builder = Builder::define(function);
        let result = match self {
            Body::Overload(overload) => Some(overload.build(&builder)),
            Body::AcrossLanes(across) => Some(across.build(&builder)),
            Body::VectorAccess(access) => access.build(&builder),
            Body::GroupCopy(copy) => copy.build(&builder),
        };
        match result {
            Some(result) => builder.ret(result),
            None => builder.ret_void(),
        };
        make_inlinable(function);
    }
}
