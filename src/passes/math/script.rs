//! Defines the functions of RenderScript's runtime that only compute.
//!
//! Most are OpenCL's builtins under the same names. A script calls them with Arm's C ABI, which passes `uchar4` as an
//! `i32` and `float3` as a `<4 x i32>`, so each gets a wrapper that undoes that.

use super::calls::{Library, is_available};
use crate::analysis::body::{self, Purpose};
use crate::builtins::math::{MathFunction, MathKind};
use crate::builtins::{self, Parameter};
use crate::kernel::element::script::runtime;
use crate::llvm::{Attr, Builder, Function, Linkage, Module, Optimizer, Result, Type, Value};

/// Returns the new definitions, which may call C's math.
pub fn define_runtime(module: Module, library: Library, optimizer: &Optimizer) -> Result<Vec<Function>> {
    let is_candidate = |function: &Function| runtime::is_math(*function) && function.is_used();
    let mut defined = Vec::new();
    for declaration in module.functions().filter(is_candidate).collect::<Vec<_>>() {
        let Some(natural) = natural_form(declaration, library)? else { continue };
        if can_wrap(declaration, natural) {
            wrap(declaration, natural);
            body::flatten(declaration, Purpose::Whole, optimizer);
            defined.push(declaration);
        }
    }
    builtins::erase_unused(module);
    Ok(defined)
}

/// A definition that takes the types that the symbol names.
fn natural_form(declaration: Function, library: Library) -> Result<Option<Function>> {
    let (module, context, symbol) = (declaration.module(), declaration.context(), declaration.name());
    if let Some(own) = builtins::script_function(declaration)? {
        return Ok(Some(own));
    }
    let data_type = |parameter: Parameter| parameter.data_type(context).filter(|_| !parameter.is_pointer);
    let types =
        Parameter::all_of(declaration).and_then(|all| all.into_iter().map(data_type).collect::<Option<Vec<_>>>());
    let Some(types) = types.filter(|types| !types.is_empty()) else { return Ok(None) };
    let returns = natural_result(declaration, &types);

    // The runtime's fast forms only have looser bounds.
    let source_name = declaration.source_name();
    let name = ["native_", "half_"].iter().find_map(|it| source_name.strip_prefix(it)).unwrap_or(&source_name);
    let math = MathFunction::named(if name == "powr" && name != source_name { "pow" } else { name }, returns.scalar());
    if let Some(math) = math.filter(|math| matches!(math.kind, MathKind::Approximate | MathKind::Rounding)) {
        let fits = types == vec![returns; math.arity()] && is_available(math, library);
        return Ok(fits.then(|| {
            lane_by_lane(math, module.add_function("kerf.cl.lanes", returns.function(&types), Linkage::Internal))
        }));
    }

    declaration.set_name("");
    let twin = module.add_function(&symbol, returns.function(&types), Linkage::External);
    let instances = builtins::instantiate_flat(module, twin);
    twin.erase();
    declaration.set_name(&symbol);
    instances
}

/// x86-64 returns a short vector as one number of its size.
fn natural_result(declaration: Function, params: &[Type]) -> Type {
    let (returns, layout, name) =
        (declaration.return_type(), declaration.module().data_layout(), declaration.source_name());
    let Some(&vector) = params.iter().find(|ty| ty.is_vector()).filter(|_| returns.is_int() || returns.is_float())
    else {
        return returns;
    };
    let (context, lanes) = (declaration.context(), vector.lanes().expect("a vector"));
    match name.strip_prefix("convert_") {
        Some("float2") => context.f32().vector(lanes),
        Some(_) => {
            context.int((8 * layout.store_size(returns) as u32 / lanes.next_power_of_two()).max(8)).vector(lanes)
        }
        None if layout.alloc_size(vector) == layout.alloc_size(returns) => vector,
        None => returns,
    }
}

fn lane_by_lane(math: MathFunction, function: Function) -> Function {
    let builder = Builder::define(function);
    let callee = function.module().declare(&math.c_name(), math.signature(), |_| {});
    let (params, returns) = (function.param_values(), function.return_type());
    let of_lane = |lane| {
        builder.call(callee, &params.iter().map(|&it| builder.extract_element(it, lane)).collect::<Vec<_>>()).value()
    };
    builder.ret(if returns.is_vector() {
        builder.vector(returns, of_lane)
    } else {
        builder.call(callee, &params).value()
    });
    function
}

fn can_wrap(declaration: Function, natural: Function) -> bool {
    let layout = declaration.module().data_layout();
    let fits = |passed: Type, wanted: Type| {
        let is_data = |ty: Type| ty.is_sized() && !ty.is_pointer();
        passed == wanted
            || (is_data(passed) && is_data(wanted) && layout.store_size(passed) >= layout.store_size(wanted))
    };
    declaration.param_count() == natural.param_count()
        && fits(declaration.return_type(), natural.return_type())
        && declaration.param_types().into_iter().zip(natural.param_types()).all(|(passed, wanted)| fits(passed, wanted))
}

fn wrap(declaration: Function, natural: Function) {
    // The debug info of a declaration is invalid on a definition.
    declaration.clear_metadata();
    declaration.internalize();
    declaration.add_flag(Attr::AlwaysInline);
    let builder = Builder::define(declaration);
    let layout = declaration.module().data_layout();
    let reinterpret = |(value, ty): (Value, Type)| {
        let slot = builder.alloca(builder.context().bytes(layout.alloc_size(ty).max(layout.alloc_size(value.ty()))), 1);
        builder.store(value, slot, 1);
        builder.load(ty, slot, 1)
    };
    let arguments: Vec<_> =
        declaration.param_values().into_iter().zip(natural.param_types()).map(reinterpret).collect();
    builder.ret(reinterpret((builder.call(natural, &arguments).value(), declaration.return_type())));
}
