//! Gives bodies to the builtins of OpenCL's extensions, most of which need instructions that only Vulkan has.
//!
//! ```text
//! before:  declare float @_Z20sub_group_reduce_addf(float)
//! after:   define internal float @_Z20sub_group_reduce_addf(float %x) alwaysinline {
//!            %sum = call float @kerf.vulkan.GroupNonUniformFAdd_reduce.f32.f32(float %x)
//! ```
//!
//! Leaves: declared, for a later step to refuse: a function whose type contradicts its name.

mod bit_fields;
mod body;
mod combiner;
mod dot_products;
mod sub_groups;
mod work_groups;

use crate::builtins::{self, Builtin, BuiltinKind};
use crate::llvm::{Attr, Builder, Module};
use body::Body;

pub fn define(module: Module) {
    for function in module.functions().collect::<Vec<_>>() {
        let Some(body) = Builtin::declared_by(function).and_then(|builtin| plan(&builtin)) else { continue };
        if body.signature(function) != Some(function.value_type()) {
            continue;
        }
        // The debug info of a declaration is invalid on a definition.
        function.clear_metadata();
        let builder = Builder::define(function);
        let result = body.build(&builder, &function.param_values());
        if function.return_type().is_void() {
            builder.ret_void();
        } else {
            builder.ret(result);
        }
        function.add_flag(Attr::Convergent);
        builtins::make_inlinable(function);
    }
}

fn plan(builtin: &Builtin) -> Option<Box<dyn Body>> {
    Some(match builtin.kind {
        BuiltinKind::SubGroupOperation | BuiltinKind::Query => Box::new(sub_groups::SubGroup::named(builtin)?),
        BuiltinKind::GroupOperation => Box::new(work_groups::WorkGroup::named(builtin)?),
        BuiltinKind::Math if builtin.name.contains("dot") => Box::new(dot_products::DotProduct::named(builtin)?),
        BuiltinKind::Math => Box::new(bit_fields::BitField::named(builtin)?),
        _ => return None,
    })
}
