//! Attributes of functions and calls, addressed by their names in textual IR.

use super::sys::core::*;
use super::sys::prelude::LLVMAttributeRef;
use super::text::{copy_text, non_null};
use super::{Call, Context, Function, Type};

pub(super) const SANITIZERS: &[&str] =
    &["sanitize_address", "sanitize_hwaddress", "sanitize_memory", "sanitize_thread"];

#[repr(transparent)]
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Attribute(pub(super) LLVMAttributeRef);

/// LLVM's number for a built-in attribute; `None` for a string attribute.
fn kind_of(name: &str) -> Option<u32> {
    Some(unsafe { LLVMGetEnumAttributeKindForName(name.as_ptr().cast(), name.len()) }).filter(|&kind| kind != 0)
}

impl Context {
    /// A built-in attribute with no value, such as `nounwind`.
    pub fn flag_attribute(self, name: impl AsRef<str>) -> Attribute {
        self.int_attribute(name, 0)
    }

    /// A built-in attribute with a number, such as `align`.
    pub fn int_attribute(self, name: impl AsRef<str>, value: u64) -> Attribute {
        Attribute(unsafe {
            LLVMCreateEnumAttribute(self.0, kind_of(name.as_ref()).expect("a built-in attribute"), value)
        })
    }

    /// A built-in attribute with a type, such as `byval`.
    pub fn type_attribute(self, name: impl AsRef<str>, ty: Type) -> Attribute {
        Attribute(unsafe {
            LLVMCreateTypeAttribute(self.0, kind_of(name.as_ref()).expect("a built-in attribute"), ty.0)
        })
    }

    pub fn string_attribute(self, key: impl AsRef<str>, value: &str) -> Attribute {
        let key = key.as_ref();
        let (key_size, value_size) = (key.len() as u32, value.len() as u32);
        Attribute(unsafe {
            LLVMCreateStringAttribute(self.0, key.as_ptr().cast(), key_size, value.as_ptr().cast(), value_size)
        })
    }

    /// `captures(none)`, which was `nocapture` before LLVM 21.
    pub fn no_capture_attribute(self) -> Attribute {
        self.flag_attribute(if kind_of("nocapture").is_some() { "nocapture" } else { "captures" })
    }
}

impl Attribute {
    pub fn int_value(self) -> Option<u64> {
        unsafe { (LLVMIsEnumAttribute(self.0) != 0).then(|| LLVMGetEnumAttributeValue(self.0)) }
    }

    pub fn type_value(self) -> Option<Type> {
        unsafe { (LLVMIsTypeAttribute(self.0) != 0).then(|| Type(LLVMGetTypeAttributeValue(self.0))) }
    }

    /// The key and value of a string attribute.
    pub fn key_and_value(self) -> Option<(String, String)> {
        let read = |part: unsafe extern "C" fn(LLVMAttributeRef, *mut u32) -> *const std::ffi::c_char| unsafe {
            let mut size = 0;
            copy_text(part(self.0, &mut size), size as usize)
        };
        unsafe { LLVMIsStringAttribute(self.0) != 0 }
            .then(|| (read(LLVMGetStringAttributeKind), read(LLVMGetStringAttributeValue)))
    }

    pub fn string_value(self) -> Option<String> {
        self.key_and_value().map(|(_, value)| value)
    }
}

/// What an attribute is attached to: LLVM's attribute index.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AttrIndex {
    Function,
    Return,
    Param(usize),
}

impl AttrIndex {
    fn index(self) -> u32 {
        match self {
            AttrIndex::Function => u32::MAX,
            AttrIndex::Return => 0,
            AttrIndex::Param(index) => index as u32 + 1,
        }
    }
}

/// A function or a call.
pub trait Attributed: Copy {
    fn attributes(self, at: AttrIndex) -> Vec<Attribute>;
    fn attribute(self, at: AttrIndex, name: impl AsRef<str>) -> Option<Attribute>;
    fn add_attribute(self, at: AttrIndex, attribute: Attribute);
    fn remove_attribute(self, at: AttrIndex, name: impl AsRef<str>);

    /// Whether it has this function attribute.
    fn has(self, name: impl AsRef<str>) -> bool {
        self.attribute(AttrIndex::Function, name).is_some()
    }

    fn copy_attributes(self, at: AttrIndex, source: impl Attributed, from: AttrIndex) {
        for attribute in source.attributes(from) {
            self.add_attribute(at, attribute);
        }
    }
}

macro_rules! attributed {
    ($handle:ty, $count:ident, $list:ident, $add:ident, $get:ident, $get_string:ident, $drop:ident, $drop_string:ident) => {
        impl Attributed for $handle {
            fn attributes(self, at: AttrIndex) -> Vec<Attribute> {
                let count = unsafe { $count(self.raw(), at.index()) };
                let mut all = vec![Attribute(std::ptr::null_mut()); count as usize];
                unsafe { $list(self.raw(), at.index(), all.as_mut_ptr().cast()) };
                all
            }

            fn attribute(self, at: AttrIndex, name: impl AsRef<str>) -> Option<Attribute> {
                let name = name.as_ref();
                let found = match kind_of(name) {
                    Some(kind) => unsafe { $get(self.raw(), at.index(), kind) },
                    None => unsafe { $get_string(self.raw(), at.index(), name.as_ptr().cast(), name.len() as u32) },
                };
                non_null(found).map(Attribute)
            }

            fn add_attribute(self, at: AttrIndex, attribute: Attribute) {
                unsafe { $add(self.raw(), at.index(), attribute.0) }
            }

            fn remove_attribute(self, at: AttrIndex, name: impl AsRef<str>) {
                let name = name.as_ref();
                match kind_of(name) {
                    Some(kind) => unsafe { $drop(self.raw(), at.index(), kind) },
                    None => unsafe { $drop_string(self.raw(), at.index(), name.as_ptr().cast(), name.len() as u32) },
                }
            }
        }
    };
}

attributed!(
    Function,
    LLVMGetAttributeCountAtIndex,
    LLVMGetAttributesAtIndex,
    LLVMAddAttributeAtIndex,
    LLVMGetEnumAttributeAtIndex,
    LLVMGetStringAttributeAtIndex,
    LLVMRemoveEnumAttributeAtIndex,
    LLVMRemoveStringAttributeAtIndex
);

attributed!(
    Call,
    LLVMGetCallSiteAttributeCount,
    LLVMGetCallSiteAttributes,
    LLVMAddCallSiteAttribute,
    LLVMGetCallSiteEnumAttribute,
    LLVMGetCallSiteStringAttribute,
    LLVMRemoveCallSiteEnumAttribute,
    LLVMRemoveCallSiteStringAttribute
);

impl Function {
    /// Adds a built-in function attribute that has no value.
    pub fn add_flag(self, name: impl AsRef<str>) {
        self.add_attribute(AttrIndex::Function, self.context().flag_attribute(name));
    }

    pub fn setting(self, key: impl AsRef<str>) -> Option<String> {
        self.attribute(AttrIndex::Function, key)?.string_value()
    }

    /// Sets a string function attribute.
    pub fn set_setting(self, key: impl AsRef<str>, value: &str) {
        self.add_attribute(AttrIndex::Function, self.context().string_attribute(key, value));
    }

    /// Has this generated function compiled like `model`: same processor, floating-point mode and sanitizers.
    /// The inliner refuses to mix functions that differ in these.
    pub fn compile_like(self, model: Function) {
        const SHARED: &[&str] = &["uwtable", "optsize", "minsize", "strictfp", "null_pointer_is_valid", "vscale_range"];
        // These are what the optimiser found out about the model's own body.
        let is_inferred = |key: &str| key.starts_with("amdgpu-no-") || key == "amdgpu-agpr-alloc";
        let is_setting = |each: &Attribute| each.key_and_value().is_some_and(|(key, _)| !is_inferred(&key));
        let settings = model.attributes(AttrIndex::Function).into_iter().filter(is_setting);
        for attribute in settings
            .chain(SHARED.iter().chain(SANITIZERS).filter_map(|name| model.attribute(AttrIndex::Function, name)))
        {
            self.add_attribute(AttrIndex::Function, attribute);
        }
    }
}
