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
    pub fn flag_attribute(self, name: &str) -> Attribute {
        self.int_attribute(name, 0)
    }

    /// A built-in attribute with a number, such as `align`.
    pub fn int_attribute(self, name: &str, value: u64) -> Attribute {
        Attribute(unsafe { LLVMCreateEnumAttribute(self.0, kind_of(name).expect("a built-in attribute"), value) })
    }

    /// A built-in attribute with a type, such as `byval`.
    pub fn type_attribute(self, name: &str, ty: Type) -> Attribute {
        Attribute(unsafe { LLVMCreateTypeAttribute(self.0, kind_of(name).expect("a built-in attribute"), ty.0) })
    }

    pub fn string_attribute(self, key: &str, value: &str) -> Attribute {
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

/// What an attribute is attached to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Function,
    Return,
    Param(usize),
}

impl Place {
    fn index(self) -> u32 {
        match self {
            Place::Function => u32::MAX,
            Place::Return => 0,
            Place::Param(index) => index as u32 + 1,
        }
    }
}

/// A function or a call.
pub trait Attributed: Copy {
    fn attributes(self, place: Place) -> Vec<Attribute>;
    fn attribute(self, place: Place, name: &str) -> Option<Attribute>;
    fn add_attribute(self, place: Place, attribute: Attribute);
    fn remove_attribute(self, place: Place, name: &str);

    /// Whether it has this function attribute.
    fn has(self, name: &str) -> bool {
        self.attribute(Place::Function, name).is_some()
    }

    fn copy_attributes(self, place: Place, source: impl Attributed, from: Place) {
        for attribute in source.attributes(from) {
            self.add_attribute(place, attribute);
        }
    }
}

macro_rules! attributed {
    ($handle:ty, $count:ident, $list:ident, $add:ident, $get:ident, $get_string:ident, $drop:ident, $drop_string:ident) => {
        impl Attributed for $handle {
            fn attributes(self, place: Place) -> Vec<Attribute> {
                let count = unsafe { $count(self.raw(), place.index()) };
                let mut all = vec![Attribute(std::ptr::null_mut()); count as usize];
                unsafe { $list(self.raw(), place.index(), all.as_mut_ptr().cast()) };
                all
            }

            fn attribute(self, place: Place, name: &str) -> Option<Attribute> {
                let found = match kind_of(name) {
                    Some(kind) => unsafe { $get(self.raw(), place.index(), kind) },
                    None => unsafe { $get_string(self.raw(), place.index(), name.as_ptr().cast(), name.len() as u32) },
                };
                non_null(found).map(Attribute)
            }

            fn add_attribute(self, place: Place, attribute: Attribute) {
                unsafe { $add(self.raw(), place.index(), attribute.0) }
            }

            fn remove_attribute(self, place: Place, name: &str) {
                match kind_of(name) {
                    Some(kind) => unsafe { $drop(self.raw(), place.index(), kind) },
                    None => unsafe { $drop_string(self.raw(), place.index(), name.as_ptr().cast(), name.len() as u32) },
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
    pub fn add_flag(self, name: &str) {
        self.add_attribute(Place::Function, self.context().flag_attribute(name));
    }

    pub fn setting(self, key: &str) -> Option<String> {
        self.attribute(Place::Function, key)?.string_value()
    }

    /// Sets a string function attribute.
    pub fn set_setting(self, key: &str, value: &str) {
        self.add_attribute(Place::Function, self.context().string_attribute(key, value));
    }

    /// Has this generated function compiled like `model`: same processor, floating-point mode and sanitizers.
    /// The inliner refuses to mix functions that differ in these.
    pub fn compile_like(self, model: Function) {
        const SHARED: &[&str] = &["uwtable", "optsize", "minsize", "strictfp", "null_pointer_is_valid", "vscale_range"];
        // These are what the optimiser found out about the model's own body.
        let is_inferred = |key: &str| key.starts_with("amdgpu-no-") || key == "amdgpu-agpr-alloc";
        let is_setting = |each: &Attribute| each.key_and_value().is_some_and(|(key, _)| !is_inferred(&key));
        let settings = model.attributes(Place::Function).into_iter().filter(is_setting);
        for attribute in
            settings.chain(SHARED.iter().chain(SANITIZERS).filter_map(|name| model.attribute(Place::Function, name)))
        {
            self.add_attribute(Place::Function, attribute);
        }
    }
}
