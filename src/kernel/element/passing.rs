//! What a parameter or a return type says about an element, after the C ABI has had its way with it.

use std::fmt;

use super::reach::Reach;
use crate::llvm::{Attr, Function, Param, Type, TypeKind};
use crate::target::cpu::Cpu;

/// For a temporary whose alignment the IR does not record. Only AArch64 hides it, and nothing there needs more.
pub const OVER_ALIGNED: u64 = 16;

/// Where the second of two registers lies in a struct that x86-64 splits.
pub const SECOND_HALF: u64 = 8;

/// The parameter attribute by which a fused kernel says that it takes the second half of a split struct.
pub const SECOND_HALF_ATTRIBUTE: Attr = Attr::Named("kerf-second-half");

#[derive(Clone, PartialEq)]
pub struct Element {
    pub passing: Passing,
    pub size: Size,
    pub align: u64,
    /// Of an input.
    pub reach: Reach,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Passing {
    /// As one value, whose type may be a coerced one.
    Direct(Type),
    /// As two parameters.
    Split(Type, Type),
    /// As a pointer: to a copy that the callee may overwrite, or to the result.
    Indirect,
}

/// An element's size in bytes, as far as the IR tells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Size {
    Exact(u64),
    /// A coerced type that may have been rounded up: `[2 x i64]` holds 9 to 16 bytes.
    Between(u64, u64),
    /// A bare pointer.
    Unknown,
}

impl Size {
    fn between(least: u64, most: u64) -> Size {
        if least >= most { Size::Exact(most) } else { Size::Between(least, most) }
    }

    pub fn bounds(self) -> Option<(u64, u64)> {
        match self {
            Size::Exact(size) => Some((size, size)),
            Size::Between(least, most) => Some((least, most)),
            Size::Unknown => None,
        }
    }

    pub fn most(self) -> Option<u64> {
        self.bounds().map(|(_, most)| most)
    }

    pub fn may_equal(self, other: Size) -> bool {
        self.bounds().zip(other.bounds()).is_none_or(|(a, b)| a.0 <= b.1 && b.0 <= a.1)
    }
}

impl Element {
    pub fn in_memory(size: u64, align: u64) -> Element {
        Element { passing: Passing::Indirect, size: Size::Exact(size), align, reach: Reach::Own }
    }

    /// An input, or a result pointer.
    pub(super) fn of_param(param: Param) -> Element {
        let (module, ty) = (param.function().module(), param.ty());
        let layout = module.data_layout();
        if !ty.is_pointer() {
            // Clang marks a real i64 `noundef`, but not a small struct widened to one.
            let may_be_struct = Cpu::compiled_for(param.function()) == Cpu::AArch64
                && ty.int_bits() == Some(64)
                && param.attribute(Attr::NoUndef).is_none();
            return Element::direct(param.function(), ty, if may_be_struct { Some(1) } else { None });
        }
        let pointee = [Attr::ByVal, Attr::StructRet].into_iter().find_map(|name| param.attribute(name)?.type_value());
        let declared_align = param.attribute(Attr::Align).and_then(|align| align.int_value()).unwrap_or(1);
        match pointee {
            Some(ty) => Element::in_memory(layout.alloc_size(ty), declared_align.max(layout.align(ty))),
            None => Element {
                passing: Passing::Indirect,
                size: Size::Unknown,
                align: declared_align.max(OVER_ALIGNED),
                reach: Reach::Own,
            },
        }
    }

    pub(super) fn of_return(function: Function) -> Element {
        let ty = function.return_type();
        // 32-bit ARM returns a struct of three bytes as an i32.
        let may_be_struct = Cpu::compiled_for(function) == Cpu::Arm && ty.int_bits() == Some(32);
        Element::direct(function, ty, if may_be_struct { Some(3) } else { None })
    }

    fn direct(function: Function, ty: Type, least: Option<u64>) -> Element {
        let (cpu, layout) = (Cpu::of(function.module()), function.module().data_layout());
        let most = layout.alloc_size(ty);
        let size = match ty.kind() {
            TypeKind::Int { .. } => Size::between(least.unwrap_or(most), layout.store_size(ty)),
            TypeKind::Array { element, .. }
                if most > 0
                    && element.int_bits().is_some_and(|bits| Cpu::compiled_for(function).rounds_up_to(bits)) =>
            {
                Size::between(most - layout.alloc_size(element) + 1, most)
            }
            TypeKind::Struct if ty.name().is_none() && cpu == Cpu::X86_64 => match ty.fields()[..] {
                [_, last] => Size::between(layout.field_offset(ty, 1) + layout.store_size(last), most),
                _ => Size::Exact(most),
            },
            _ => Size::Exact(most),
        };
        Element { passing: Passing::Direct(ty), size, align: layout.align(ty), reach: Reach::Own }
    }

    /// The struct that two consecutive parameters would be the halves of, if x86-64 could have split one that way.
    pub fn of_halves(first: Param, second: Param) -> Option<Element> {
        let module = first.function().module();
        let sizes = [first, second].map(|half| module.data_layout().store_size(half.ty()));
        let is_plausible = Cpu::of(module) == Cpu::X86_64
            && sizes.iter().max() == Some(&SECOND_HALF)
            && [first, second].iter().all(|half| half.attribute(Attr::NoUndef).is_none() && !half.ty().is_aggregate());
        is_plausible.then(|| Element {
            passing: Passing::Split(first.ty(), second.ty()),
            size: Size::between(SECOND_HALF + sizes[1], 2 * SECOND_HALF),
            align: SECOND_HALF,
            reach: Reach::Own,
        })
    }

    /// One input per parameter, except where a name or an attribute shows that two are one struct.
    pub(super) fn of_params(params: &[Param]) -> Vec<Element> {
        let is_second_half =
            |param: &Param| param.name().ends_with(".coerce1") || param.attribute(SECOND_HALF_ATTRIBUTE).is_some();
        let group = |group: &[Param]| match group {
            &[first, second] if let Some(whole) = Element::of_halves(first, second) => vec![whole],
            _ => group.iter().copied().map(Element::of_param).collect(),
        };
        params.chunk_by(|_, next| is_second_half(next)).flat_map(group).collect()
    }

    /// Whether one C type could be returned as this and passed as `input`. ABIs coerce structs and small vectors, and
    /// not the same way in both directions, but leave scalars and full vectors alone.
    pub fn may_pass_as(&self, input: &Element) -> bool {
        let output = self;
        let is_small = output.size.most().is_some_and(|size| size <= 16);
        if !output.size.may_equal(input.size) || (input.size == Size::Unknown && is_small) {
            return false;
        }
        let (Passing::Direct(yielded), Passing::Direct(taken)) = (output.passing, input.passing) else { return true };
        if yielded == taken {
            return true;
        }
        let coerces = |vector: Type, carrier: Type| {
            let is_padded = vector.lanes() == Some(3) && carrier.scalar().int_bits() == Some(32);
            vector.is_vector() && (carrier.is_int() || carrier == carrier.context().f64() || is_padded)
        };
        let is_widened_struct = yielded.is_int() && taken.is_int() && matches!(input.size, Size::Between(..));
        yielded.is_aggregate()
            || taken.is_aggregate()
            || is_widened_struct
            || coerces(yielded, taken)
            || coerces(taken, yielded)
    }

    pub fn param_count(&self) -> usize {
        if matches!(self.passing, Passing::Split(..)) { 2 } else { 1 }
    }
}

impl fmt::Display for Element {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.passing, self.size.most()) {
            (Passing::Direct(ty), _) => write!(f, "{ty}"),
            (Passing::Split(first, second), _) => write!(f, "{{ {first}, {second} }}"),
            (Passing::Indirect, Some(size)) => write!(f, "a value of {size} bytes"),
            (Passing::Indirect, None) => f.write_str("a struct of unknown size"),
        }
    }
}
