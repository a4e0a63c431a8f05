//! What is known of a parameter, or of a member of one, that a plan passes something to.

use std::fmt;

use crate::analysis::footprint::algebra::View;
use crate::kernel::grid::{Argument, ArgumentKind, Space};
use crate::llvm::{Attr, Type};
use crate::target::{Target, amdgpu};

/// Where an operand goes.
#[derive(Clone)]
pub struct Slot {
    pub ty: Type,
    pub kind: ArgumentKind,
    /// `None` for a member of a struct.
    pub argument: Option<Argument>,
}

impl Slot {
    pub fn of(argument: Argument) -> Slot {
        Slot { ty: argument.param.ty(), kind: argument.kind, argument: Some(argument) }
    }

    pub fn for_value(ty: Type) -> Slot {
        Slot { ty, kind: ArgumentKind::Value(ty), argument: None }
    }

    /// HIP passes a kernel global pointers, although a struct holds generic ones.
    pub fn for_member(ty: Type, target: &Target) -> Slot {
        let (spaces, context) = (target.spaces, ty.context());
        let (space, number) = match ty.address_space() {
            Some(number) if number == spaces.generic && target != &amdgpu::TARGET => (Space::Generic, number),
            Some(number) if number == spaces.generic || number == spaces.global => (Space::Global, spaces.global),
            _ => return Slot::for_value(ty),
        };
        Slot { ty: context.ptr_in(number), kind: ArgumentKind::Buffer(space), argument: None }
    }

    pub fn source_type(&self) -> Option<String> {
        source_type(self.argument.as_ref()?)
    }

    /// Its bits, if it is an integer that can count work-items.
    pub fn count_bits(&self) -> Option<u32> {
        self.ty.int_bits().filter(|bits| matches!(self.kind, ArgumentKind::Value(_)) && [32, 64].contains(bits))
    }
}

impl fmt::Display for Slot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let type_name = self.argument.as_ref().and_then(|argument| argument.type_name.clone());
        match self.kind {
            ArgumentKind::Buffer(Space::Generic) => f.write_str("a buffer"),
            ArgumentKind::Buffer(space) => write!(f, "a {space} buffer"),
            ArgumentKind::Local => f.write_str("a local buffer"),
            ArgumentKind::Value(ty) => {
                write!(f, "a value of type {}", type_name.or_else(|| self.source_type()).unwrap_or(ty.to_string()))
            }
            _ => write!(f, "of type {}", type_name.unwrap_or(self.ty.to_string())),
        }
    }
}

/// IR's integers have no sign, but OpenCL's metadata, a C++ symbol or the way that a small one is passed may tell.
pub fn signedness(slot: &Slot) -> Option<View> {
    let formal = slot.argument.as_ref()?;
    let param = formal.param;
    if param.has(Attr::SignExt) {
        return Some(View::Signed);
    }
    if param.has(Attr::ZeroExt) || param.ty().int_bits() == Some(1) {
        return Some(View::Unsigned);
    }
    match source_type(formal)?.as_str() {
        "char" | "signed char" | "short" | "int" | "long" | "long long" => Some(View::Signed),
        "uchar" | "ushort" | "uint" | "ulong" => Some(View::Unsigned),
        name if name.starts_with("unsigned ") => Some(View::Unsigned),
        _ => None,
    }
}

/// With typedefs resolved.
pub fn source_type(formal: &Argument) -> Option<String> {
    let (kernel, index) = (formal.param.function(), formal.param.index());
    if let Some(types) = kernel.metadata("kernel_arg_base_type") {
        return types.as_tuple()?.get(index)?.as_string();
    }
    let types = kernel.source_parameters();
    if types.len() == kernel.param_count() { types.into_iter().nth(index) } else { None }
}
