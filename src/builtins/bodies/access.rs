//! `vloadN` and `vstoreN`, and their forms that convert from and to halves in memory.

use super::library::{Library, LibraryFunction};
use crate::builtins::lookup::Builtin;
use crate::builtins::signature::{Element, Parameter};
use crate::llvm::{Builder, Function, Type, Value};

pub struct VectorAccess {
    /// A half counts as `i16`, so that the device need not have halves.
    in_memory: Type,
    /// The elements that one step of the offset skips.
    stride: u32,
    align: u64,
    /// Converts one lane.
    pub conversion: Option<LibraryFunction>,
}

/// The parts of `v(load|store)[[a]_half][N][_rounding]`.
struct Name<'a> {
    is_store: bool,
    is_aligned: bool,
    is_half: bool,
    lanes: Option<u32>,
    rounding: &'a str,
}

impl Name<'_> {
    fn parse(name: &str) -> Option<Name<'_>> {
        let rest = name.strip_prefix("vload").or(name.strip_prefix("vstore"))?;
        let half = rest.strip_prefix("_half").or(rest.strip_prefix("a_half"));
        let tail = half.unwrap_or(rest);
        let (lanes, rounding) = tail.split_at(tail.bytes().take_while(u8::is_ascii_digit).count());
        let (is_store, is_aligned) = (name.starts_with("vstore"), rest.starts_with('a'));
        let name = Name { is_store, is_aligned, is_half: half.is_some(), lanes: lanes.parse().ok(), rounding };
        (name.is_half || name.lanes.is_some() && rounding.is_empty()).then_some(name)
    }
}

impl VectorAccess {
    pub fn plan(function: Function, builtin: &Builtin, library: &Library) -> Option<VectorAccess> {
        let (name, context) = (Name::parse(&builtin.name)?, function.context());
        let (data, pointer) = match (name.is_store, &builtin.parameters[..], &function.param_types()[..]) {
            (false, &[_, pointer], &[offset, _]) if offset.is_int() => (function.return_type(), pointer),
            (true, &[_, _, pointer], &[data, offset, _]) if offset.is_int() && function.return_type().is_void() => {
                (data, pointer)
            }
            _ => return None,
        };
        if data.lanes() != name.lanes || (name.is_half && pointer.element != Element::Real(16)) {
            return None;
        }

        let (element, conversion) = if name.is_half {
            (context.int(16), Some(half_conversion(&name, builtin.parameters[0], data, library)?))
        } else {
            (pointer.data_type(context).filter(|&element| element == data.scalar())?, None)
        };
        let lanes = name.lanes.unwrap_or(1);
        let stride = if name.is_aligned { lanes.next_power_of_two() } else { lanes };
        let align =
            function.module().data_layout().alloc_size(element) * if name.is_aligned { stride.into() } else { 1 };
        let in_memory = name.lanes.map_or(element, |lanes| element.vector(lanes));
        Some(VectorAccess { in_memory, stride, align, conversion })
    }

    /// Returns what a load loaded.
    pub fn build(&self, builder: &Builder) -> Option<Value> {
        let address =
            |offset, base| builder.gep_inbounds(self.in_memory.scalar().array(self.stride.into()), base, &[offset]);
        match builder.function().param_values()[..] {
            [offset, base] => {
                let loaded = builder.load(self.in_memory, address(offset, base), self.align);
                Some(self.convert(builder, loaded, builder.function().return_type()))
            }
            [data, offset, base] => {
                builder.store(self.convert(builder, data, self.in_memory), address(offset, base), self.align);
                None
            }
            _ => unreachable!("the plan counted the parameters"),
        }
    }

    fn convert(&self, builder: &Builder, value: Value, ty: Type) -> Value {
        let Some(conversion) = &self.conversion else { return value };
        let convert = |lane| builder.call(conversion.linked(builder.module()), &[lane]).value();
        if ty.is_vector() {
            builder.vector(ty, |index| convert(builder.extract_element(value, index)))
        } else {
            convert(value)
        }
    }
}

fn half_conversion(name: &Name, first: Parameter, data: Type, library: &Library) -> Option<LibraryFunction> {
    if name.is_store {
        let source = first.lane_mangling().filter(|_| first.element != Element::Real(16))?;
        library.find(&format!("__store_half{}", name.rounding), &source)
    } else {
        library.find(&format!("__load_half{}", name.rounding), "t").filter(|found| found.returns == data.scalar())
    }
}
