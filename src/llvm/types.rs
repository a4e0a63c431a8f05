//! Types, and the context that makes them.

use std::fmt;

use super::Value;
use super::sys::LLVMTypeKind;
use super::sys::core::*;
use super::sys::prelude::{LLVMContextRef, LLVMTypeRef};
use super::text::{c_string, copy_c_string, take_message};

unsafe extern "C" {
    fn kerf_is_scalable(ty: LLVMTypeRef) -> bool;
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Context(pub(super) LLVMContextRef);

impl Context {
    pub fn void(self) -> Type {
        Type(unsafe { LLVMVoidTypeInContext(self.0) })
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
        Type(unsafe { LLVMHalfTypeInContext(self.0) })
    }

    pub fn f32(self) -> Type {
        Type(unsafe { LLVMFloatTypeInContext(self.0) })
    }

    pub fn f64(self) -> Type {
        Type(unsafe { LLVMDoubleTypeInContext(self.0) })
    }

    pub fn ptr(self) -> Type {
        self.ptr_in(0)
    }

    pub fn ptr_in(self, address_space: u32) -> Type {
        Type(unsafe { LLVMPointerTypeInContext(self.0, address_space) })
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
        unsafe {
            let ty = LLVMStructCreateNamed(self.0, c_string(name).as_ptr());
            LLVMStructSetBody(ty, raw(fields), fields.len() as u32, packed.into());
            Type(ty)
        }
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
        let element = || Type(unsafe { LLVMGetElementType(ty) });
        unsafe {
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
        unsafe { LLVMTypeIsSized(self.0) != 0 }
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
        let count = if self.kind() == TypeKind::Struct { unsafe { LLVMCountStructElementTypes(self.0) } } else { 0 };
        (0..count).map(|index| Type(unsafe { LLVMStructGetTypeAtIndex(self.0, index) })).collect()
    }

    /// The name of a named struct or a target type.
    pub fn name(self) -> Option<String> {
        let name = match self.kind() {
            TypeKind::Struct => unsafe { LLVMGetStructName(self.0) },
            TypeKind::Target => unsafe { LLVMGetTargetExtTypeName(self.0) },
            _ => return None,
        };
        (!name.is_null()).then(|| unsafe { copy_c_string(name) })
    }

    pub fn array(self, length: u64) -> Type {
        Type(unsafe { LLVMArrayType2(self.0, length) })
    }

    pub fn vector(self, lanes: u32) -> Type {
        Type(unsafe { LLVMVectorType(self.0, lanes) })
    }

    /// The type of a function that returns `self`.
    pub fn function(self, params: &[Type]) -> Type {
        Type(unsafe { LLVMFunctionType(self.0, raw(params), params.len() as u32, 0) })
    }

    /// The type of a function that takes these arguments and returns `self`.
    pub fn function_taking(self, args: &[Value]) -> Type {
        self.function(&args.iter().map(|arg| arg.ty()).collect::<Vec<_>>())
    }

    /// Of a function type.
    pub fn is_variadic(self) -> bool {
        self.kind() == TypeKind::Function && unsafe { LLVMIsFunctionVarArg(self.0) != 0 }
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
        assert!(self.kind() == TypeKind::Struct && index < unsafe { LLVMCountStructElementTypes(self.0) } as usize);
        Type(unsafe { LLVMStructGetTypeAtIndex(self.0, index as u32) })
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.name() {
            Some(name) if self.kind() == TypeKind::Struct => write!(f, "%{name}"),
            _ => f.write_str(&unsafe { take_message(LLVMPrintTypeToString(self.0)) }),
        }
    }
}

impl fmt::Debug for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
