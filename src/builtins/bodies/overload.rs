//! Builtins that the library computes: an overload calls the library's function, lane by lane if it is scalar.

use super::library::{Library, LibraryFunction};
use crate::builtins::lookup::Builtin;
use crate::builtins::signature::Parameter;
use crate::llvm::graph::reach;
use crate::llvm::{Builder, Function, Inst, Opcode, Type, Value};

/// The library has their vector overloads, since their lanes are not independent.
const GEOMETRIC: [&str; 8] =
    ["cross", "dot", "length", "distance", "normalize", "fast_length", "fast_distance", "fast_normalize"];

/// Above this many instructions in all, the lanes share one copy of the scalar function, in a loop.
const UNROLL_LIMIT: usize = 1024;

pub struct Overload {
    pub callee: LibraryFunction,
    params: Vec<Parameter>,
    /// Nothing if one call does it all.
    lanes: Option<u32>,
    /// A vector comparison gives -1 in the width of its operands, where the scalar one gives an `int` 1.
    returns_mask: bool,
}

impl Overload {
    pub fn plan(function: Function, builtin: Builtin, library: &Library) -> Option<Overload> {
        let (name, params) = (builtin.name, builtin.parameters);
        let returns = function.return_type();
        let (callee, lanes) = if GEOMETRIC.contains(&name.as_str()) {
            let symbol = function.name();
            let (_, mangled_params) = symbol.split_once(&name)?;
            (library.find(&name, mangled_params)?, None)
        } else {
            let lanes = returns.lanes();
            // A scalar among vectors, as in `fmax(float4, float)`, goes to every lane.
            if !params.iter().all(|param| param.lanes == lanes || param.lanes.is_none() && !param.is_pointer) {
                return None;
            }
            let mangling: String = params.iter().map(|param| param.lane_mangling()).collect::<Option<_>>()?;
            (library.find(&scalar_name(&name, lanes), &mangling)?, lanes)
        };
        let returns_mask = lanes.is_some() && (name.starts_with("is") || name == "signbit");
        let wanted = if lanes.is_some() { returns.scalar() } else { returns };
        let fits = if returns_mask { wanted.is_int() } else { [wanted, promoted(wanted)].contains(&callee.returns) };
        fits.then_some(Overload { callee, params, lanes, returns_mask })
    }

    pub fn build(&self, builder: &Builder) -> Value {
        let callee = self.callee.linked(builder.module());
        let mut args = builder.function().param_values();
        let Some(index) = self.params.iter().position(|param| param.is_pointer) else {
            return self.compute(builder, callee, &args);
        };
        // The library takes only private pointers. So a second result, as of `frexp`, is gathered here and stored whole.
        let ty = self.params[index].data_type(builder.context()).expect("no function of the library takes an event");
        let held = if self.callee.returns == builder.function().return_type().scalar() { ty } else { promoted(ty) };
        let layout = builder.module().data_layout();
        let slot = builder.alloca(held, layout.align(held));
        let target = std::mem::replace(&mut args[index], slot);
        let result = self.compute(builder, callee, &args);
        builder.store(resize_real(builder, builder.load(held, slot, layout.align(held)), ty), target, layout.align(ty));
        result
    }

    fn compute(&self, builder: &Builder, callee: Function, args: &[Value]) -> Value {
        let returns = builder.function().return_type();
        let call = |args: Vec<Value>| {
            let args: Vec<_> =
                args.into_iter().zip(callee.param_types()).map(|(arg, ty)| resize_real(builder, arg, ty)).collect();
            builder.call(callee, &args).value()
        };
        let Some(lanes) = self.lanes else {
            return resize_real(builder, call(args.to_vec()), returns);
        };
        let lane = |index| {
            let result = call(args.iter().map(|&arg| lane_of(builder, arg, index)).collect());
            if self.returns_mask {
                builder.sext_or_trunc(builder.sub(builder.i32(0), result), returns.scalar())
            } else {
                resize_real(builder, result, returns.scalar())
            }
        };
        let reached = reach([callee], |it| it.calls().filter_map(|call| call.called_value().as_function()));
        let size: usize = reached.into_iter().map(|function| function.instructions().count()).sum();
        if size * lanes as usize <= UNROLL_LIMIT {
            builder.vector(returns, lane)
        } else {
            vector_in_loop(builder, returns, lanes, lane)
        }
    }
}

/// A lane of a vector, the address of a lane of a slot, or a scalar itself.
fn lane_of(builder: &Builder, value: Value, index: Value) -> Value {
    match value.as_inst().and_then(Inst::allocated_type) {
        Some(held) => builder.gep_inbounds(held.scalar(), value, &[index]),
        None if value.ty().is_vector() => builder.extract_element(value, index),
        None => value,
    }
}

fn scalar_name(name: &str, lanes: Option<u32>) -> String {
    match lanes {
        Some(_) if name == "select" => "__select_lane".to_owned(),
        Some(lanes) if name.starts_with("convert_") => name.replacen(&lanes.to_string(), "", 1),
        _ => name.to_owned(),
    }
}

/// Floats in place of halves.
fn promoted(ty: Type) -> Type {
    let (half, float) = (ty.context().f16(), ty.context().f32());
    if ty.scalar() == half { ty.lanes().map_or(float, |lanes| float.vector(lanes)) } else { ty }
}

/// From halves to floats or back, or nothing.
fn resize_real(builder: &Builder, value: Value, ty: Type) -> Value {
    builder.cast(if promoted(ty) == ty { Opcode::FPExt } else { Opcode::FPTrunc }, value, ty)
}

fn vector_in_loop(builder: &Builder, ty: Type, lanes: u32, lane: impl Fn(Value) -> Value) -> Value {
    let align = builder.module().data_layout().align(ty);
    let slot = builder.alloca(ty, align);
    builder.store(ty.zero(), slot, align);
    let fill = |index| {
        let element = lane(index);
        builder.store(builder.insert_element(builder.load(ty, slot, align), element, index), slot, align);
    };
    builder.for_range("lane", builder.i32(0), builder.i32(lanes), fill).hint("unroll.disable", &[]);
    builder.load(ty, slot, align)
}
