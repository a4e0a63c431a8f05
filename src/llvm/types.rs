//! Types, and the context that makes them.

use std::ffi::CStr;
use std::fmt;

use inkwell::types::{AnyType, BasicType};

use super::Value;
use super::interop::inkwell_space;
use super::sys::LLVMTypeKind;
use super::sys::core::*;
use super::sys::prelude::{LLVMContextRef, LLVMTypeRef};

unsafe extern "C" {
    fn kerf_is_scalable(ty: LLVMTypeRef) -> bool;
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Context(pub(super) LLVMContextRef);

impl Context {
    pub fn void(self) -> Type {
        Type::of(self.inkwell().void_type())
    }

    pub fn int(self, bits: u32) -> Type {
        Type(unsafe { LLVMIntTypeInContext(self.0, bits) })
    }

    pub fn i1(self) -> Type {
        self.int(1)
    }

    pub fn i8(self) -> Type {
        self.int(8)
    }

    pub fn i32(self) -> Type {
        self.int(32)
    }

    pub fn i64(self) -> Type {
        self.int(64)
    }

    pub fn f16(self) -> Type {
        Type::of(self.inkwell().f16_type())
    }

    pub fn f32(self) -> Type {
        Type::of(self.inkwell().f32_type())
    }

    pub fn f64(self) -> Type {
        Type::of(self.inkwell().f64_type())
    }

    pub fn ptr(self) -> Type {
        self.ptr_in(0)
    }

    pub fn ptr_in(self, address_space: u32) -> Type {
        Type::of(self.inkwell().ptr_type(inkwell_space(address_space)))
    }

    pub fn bytes(self, count: u64) -> Type {
        self.i8().array(count)
    }

    /// The type that moves 1, 2 or a multiple of 4 bytes in one access: an integer, or a vector of `i32`.
    pub fn chunk(self, bytes: u64) -> Type {
        if bytes > 4 { self.i32().vector(bytes as u32 / 4) } else { self.int(8 * bytes as u32) }
    }

    pub fn struct_of(self, fields: &[Type], packed: bool) -> Type {
        Type(unsafe { LLVMStructTypeInContext(self.0, raw(fields), fields.len() as u32, packed.into()) })
    }

    pub fn named_struct(self, name: &str, fields: &[Type], packed: bool) -> Type {
        let ty = Type::of(self.inkwell().opaque_struct_type(name));
        unsafe { LLVMStructSetBody(ty.0, raw(fields), fields.len() as u32, packed.into()) };
        ty
    }
}

#[repr(transparent)]
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Type(pub(super) LLVMTypeRef);

pub(super) fn raw(types: &[Type]) -> *mut LLVMTypeRef {
    types.as_ptr().cast_mut().cast()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TypeKind {
    Void,
    Int {
        bits: u32,
    },
    Float {
        bits: u32,
    },
    Pointer {
        address_space: u32,
    },
    Vector {
        element: Type,
        lanes: u32,
    },
    Array {
        element: Type,
        length: u64,
    },
    Struct,
    Function,
    /// `target("name", ...)`
    Target,
    /// Labels, tokens, metadata, scalable vectors and matrix tiles.
    Other,
}

impl Type {
    pub fn context(self) -> Context {
        Context(unsafe { LLVMGetTypeContext(self.0) })
    }

    pub fn kind(self) -> TypeKind {
        use LLVMTypeKind::*;
        let ty = self.0;
        unsafe {
            let element = || Type(LLVMGetElementType(ty));
            match LLVMGetTypeKind(ty) {
                LLVMVoidTypeKind => TypeKind::Void,
                LLVMIntegerTypeKind => TypeKind::Int { bits: LLVMGetIntTypeWidth(ty) },
                LLVMHalfTypeKind | LLVMBFloatTypeKind => TypeKind::Float { bits: 16 },
                LLVMFloatTypeKind => TypeKind::Float { bits: 32 },
                LLVMDoubleTypeKind => TypeKind::Float { bits: 64 },
                LLVMX86_FP80TypeKind => TypeKind::Float { bits: 80 },
                LLVMFP128TypeKind | LLVMPPC_FP128TypeKind => TypeKind::Float { bits: 128 },
                LLVMPointerTypeKind => TypeKind::Pointer { address_space: LLVMGetPointerAddressSpace(ty) },
                LLVMVectorTypeKind => TypeKind::Vector { element: element(), lanes: LLVMGetVectorSize(ty) },
                LLVMArrayTypeKind => TypeKind::Array { element: element(), length: LLVMGetArrayLength2(ty) },
                LLVMStructTypeKind => TypeKind::Struct,
                LLVMFunctionTypeKind => TypeKind::Function,
                LLVMTargetExtTypeKind => TypeKind::Target,
                _ => TypeKind::Other,
            }
        }
    }

    pub fn is_void(self) -> bool {
        self.kind() == TypeKind::Void
    }

    pub fn is_int(self) -> bool {
        self.int_bits().is_some()
    }

    pub fn is_float(self) -> bool {
        matches!(self.kind(), TypeKind::Float { .. })
    }

    pub fn is_pointer(self) -> bool {
        self.address_space().is_some()
    }

    pub fn is_vector(self) -> bool {
        self.lanes().is_some()
    }

    pub fn is_aggregate(self) -> bool {
        matches!(self.kind(), TypeKind::Array { .. } | TypeKind::Struct)
    }

    pub fn is_sized(self) -> bool {
        BasicType::is_sized(&self)
    }

    pub fn int_bits(self) -> Option<u32> {
        if let TypeKind::Int { bits } = self.kind() { Some(bits) } else { None }
    }

    pub fn address_space(self) -> Option<u32> {
        if let TypeKind::Pointer { address_space } = self.kind() { Some(address_space) } else { None }
    }

    pub fn lanes(self) -> Option<u32> {
        if let TypeKind::Vector { lanes, .. } = self.kind() { Some(lanes) } else { None }
    }

    /// A vector's element type; any other type itself.
    pub fn scalar(self) -> Type {
        if let TypeKind::Vector { element, .. } = self.kind() { element } else { self }
    }

    /// A struct's fields; nothing for other types.
    pub fn fields(self) -> Vec<Type> {
        let count = if self.kind() == TypeKind::Struct { self.inkwell_struct().count_fields() } else { 0 };
        (0..count as usize).map(|index| self.field(index)).collect()
    }

    /// The name of a named struct or a target type.
    pub fn name(self) -> Option<String> {
        let text = |name: &CStr| name.to_string_lossy().into_owned();
        match self.kind() {
            TypeKind::Struct => self.inkwell_struct().get_name().map(text),
            TypeKind::Target => Some(text(unsafe { CStr::from_ptr(LLVMGetTargetExtTypeName(self.0)) })),
            _ => None,
        }
    }

    pub fn array(self, length: u64) -> Type {
        Type(unsafe { LLVMArrayType2(self.0, length) })
    }

    pub fn vector(self, lanes: u32) -> Type {
        Type(unsafe { LLVMVectorType(self.0, lanes) })
    }

    /// The type of a function that returns `self`.
    pub fn function(self, params: &[Type]) -> Type {
        self.signature(params, false)
    }

    pub(super) fn signature(self, params: &[Type], is_variadic: bool) -> Type {
        Type(unsafe { LLVMFunctionType(self.0, raw(params), params.len() as u32, is_variadic.into()) })
    }

    /// The type of a function that takes these arguments and returns `self`.
    pub fn function_taking(self, args: &[Value]) -> Type {
        self.function(&args.iter().map(|arg| arg.ty()).collect::<Vec<_>>())
    }

    /// Of a function type.
    pub fn is_variadic(self) -> bool {
        self.kind() == TypeKind::Function && self.inkwell_function().is_var_arg()
    }

    /// The integer parameters of a `target(...)` type; nothing for other types.
    pub fn target_integers(self) -> Vec<u32> {
        let count =
            if self.kind() == TypeKind::Target { unsafe { LLVMGetTargetExtTypeNumIntParams(self.0) } } else { 0 };
        (0..count).map(|index| unsafe { LLVMGetTargetExtTypeIntParam(self.0, index) }).collect()
    }

    /// Whether its size depends on `vscale`.
    pub fn is_scalable(self) -> bool {
        unsafe { kerf_is_scalable(self.0) }
    }

    /// Of a struct.
    pub fn field(self, index: usize) -> Type {
        assert!(index < self.inkwell_struct().count_fields() as usize, "{self} has no field {index}");
        Type(unsafe { LLVMStructGetTypeAtIndex(self.0, index as u32) })
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.name() {
            Some(name) if self.kind() == TypeKind::Struct => write!(f, "%{name}"),
            _ => f.write_str(&self.print_to_string().to_string()),
        }
    }
}

impl fmt::Debug for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
