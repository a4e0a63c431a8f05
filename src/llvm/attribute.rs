//! Making attributes, and reading and editing those of functions and calls.

use inkwell::attributes::{Attribute as InkwellAttribute, AttributeLoc};

use super::sys::core::{LLVMCreateTypeAttribute, LLVMGetTypeAttributeValue};
use super::{Attr, Call, Context, Function, Type};

pub(super) const SANITIZERS: &[Attr] =
    &[Attr::SanitizeAddress, Attr::SanitizeHwAddress, Attr::SanitizeMemory, Attr::SanitizeThread];

/// An [`Attr`] with its value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Attribute(InkwellAttribute);

/// LLVM's number for a built-in attribute; `None` for a string attribute.
fn kind_of(attr: Attr) -> Option<u32> {
    Some(InkwellAttribute::get_named_enum_kind_id(attr.name())).filter(|&kind| kind != 0)
}

impl Context {
    /// A built-in attribute with no value, such as `nounwind`.
    pub fn flag_attribute(self, attr: Attr) -> Attribute {
        self.int_attribute(attr, 0)
    }

    /// A built-in attribute with a number, such as `align`.
    pub fn int_attribute(self, attr: Attr, value: u64) -> Attribute {
        Attribute(self.inkwell().create_enum_attribute(kind_of(attr).expect("a built-in attribute"), value))
    }

    /// A built-in attribute with a type, such as `byval`.
    pub fn type_attribute(self, attr: Attr, ty: Type) -> Attribute {
        let kind = kind_of(attr).expect("a built-in attribute");
        Attribute(unsafe { InkwellAttribute::new(LLVMCreateTypeAttribute(self.0, kind, ty.0)) })
    }

    pub fn string_attribute(self, attr: Attr, value: &str) -> Attribute {
        Attribute(self.inkwell().create_string_attribute(attr.name(), value))
    }

    /// `captures(none)`, which was `nocapture` before LLVM 21.
    pub fn no_capture_attribute(self) -> Attribute {
        self.flag_attribute(if kind_of(Attr::NoCapture).is_some() { Attr::NoCapture } else { Attr::Captures })
    }
}

impl Attribute {
    pub fn int_value(self) -> Option<u64> {
        self.0.is_enum().then(|| self.0.get_enum_value())
    }

    pub fn type_value(self) -> Option<Type> {
        self.0.is_type().then(|| Type(unsafe { LLVMGetTypeAttributeValue(self.0.as_mut_ptr()) }))
    }

    /// The key and value of a string attribute.
    pub fn key_and_value(self) -> Option<(String, String)> {
        Some((self.key()?, self.string_value()?))
    }

    fn key(self) -> Option<String> {
        self.0.is_string().then(|| self.0.get_string_kind_id().to_string_lossy().into_owned())
    }

    pub fn string_value(self) -> Option<String> {
        self.0.is_string().then(|| self.0.get_string_value().to_string_lossy().into_owned())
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
    fn inkwell(self) -> AttributeLoc {
        match self {
            AttrIndex::Function => AttributeLoc::Function,
            AttrIndex::Return => AttributeLoc::Return,
            AttrIndex::Param(index) => AttributeLoc::Param(index as u32),
        }
    }
}

/// A function or a call.
pub trait Attributed: Copy {
    fn attributes(self, at: AttrIndex) -> Vec<Attribute>;
    fn attribute(self, at: AttrIndex, attr: Attr) -> Option<Attribute>;
    fn add_attribute(self, at: AttrIndex, attribute: Attribute);
    fn remove_attribute(self, at: AttrIndex, attr: Attr);

    /// Whether it has this function attribute.
    fn has(self, attr: Attr) -> bool {
        self.attribute(AttrIndex::Function, attr).is_some()
    }

    fn copy_attributes(self, at: AttrIndex, source: impl Attributed, from: AttrIndex) {
        for attribute in source.attributes(from) {
            self.add_attribute(at, attribute);
        }
    }
}

/// inkwell's functions and calls have the same methods, but share no trait.
macro_rules! attributed {
    ($handle:ty) => {
        impl Attributed for $handle {
            fn attributes(self, at: AttrIndex) -> Vec<Attribute> {
                self.inkwell().attributes(at.inkwell()).into_iter().map(Attribute).collect()
            }

            fn attribute(self, at: AttrIndex, attr: Attr) -> Option<Attribute> {
                match kind_of(attr) {
                    Some(kind) => self.inkwell().get_enum_attribute(at.inkwell(), kind).map(Attribute),
                    None => self.inkwell().get_string_attribute(at.inkwell(), attr.name()).map(Attribute),
                }
            }

            fn add_attribute(self, at: AttrIndex, attribute: Attribute) {
                self.inkwell().add_attribute(at.inkwell(), attribute.0);
            }

            fn remove_attribute(self, at: AttrIndex, attr: Attr) {
                match kind_of(attr) {
                    Some(kind) => self.inkwell().remove_enum_attribute(at.inkwell(), kind),
                    None => self.inkwell().remove_string_attribute(at.inkwell(), attr.name()),
                }
            }
        }
    };
}

attributed!(Function);
attributed!(Call);

impl Function {
    /// Adds a built-in function attribute that has no value.
    pub fn add_flag(self, attr: Attr) {
        self.add_attribute(AttrIndex::Function, self.context().flag_attribute(attr));
    }

    pub fn setting(self, attr: Attr) -> Option<String> {
        self.attribute(AttrIndex::Function, attr)?.string_value()
    }

    /// Whether a string function attribute is `"true"`.
    pub fn is_set(self, attr: Attr) -> bool {
        self.setting(attr).is_some_and(|value| value == "true")
    }

    /// Sets a string function attribute.
    pub fn set_setting(self, attr: Attr, value: &str) {
        self.add_attribute(AttrIndex::Function, self.context().string_attribute(attr, value));
    }

    /// Has this generated function compiled like `model`: same processor, floating-point mode and sanitizers.
    /// The inliner refuses to mix functions that differ in these.
    pub fn compile_like(self, model: Function) {
        const SHARED: &[Attr] =
            &[Attr::UwTable, Attr::OptSize, Attr::MinSize, Attr::StrictFp, Attr::NullPointerIsValid, Attr::VScaleRange];
        // These are what the optimiser found out about the model's own body.
        let is_inferred = |key: &str| key.starts_with("amdgpu-no-") || key == "amdgpu-agpr-alloc";
        let is_setting = |each: &Attribute| each.key().is_some_and(|key| !is_inferred(&key));
        let settings = model.attributes(AttrIndex::Function).into_iter().filter(is_setting);
        let built_in = SHARED.iter().chain(SANITIZERS).filter_map(|&attr| model.attribute(AttrIndex::Function, attr));
        for attribute in settings.chain(built_in) {
            self.add_attribute(AttrIndex::Function, attribute);
        }
    }
}
