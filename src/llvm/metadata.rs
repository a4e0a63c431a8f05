//! Metadata, and its attachment to instructions, functions and variables.

use super::sys::core::*;
use super::sys::prelude::{LLVMContextRef, LLVMMetadataRef, LLVMValueRef};
use super::text::{Text, non_null};
use super::{Context, Value};

unsafe extern "C" {
    fn kerf_distinct_node(context: LLVMContextRef, own: bool, items: *const Metadata, count: usize) -> LLVMMetadataRef;
    fn kerf_is_tuple(metadata: LLVMMetadataRef) -> bool;
    fn kerf_node_size(node: LLVMMetadataRef) -> u32;
    fn kerf_node_operand(node: LLVMMetadataRef, index: u32) -> LLVMMetadataRef;
    fn kerf_metadata_string(metadata: LLVMMetadataRef, text: &mut Text) -> bool;
    fn kerf_metadata_value(metadata: LLVMMetadataRef) -> LLVMValueRef;
    fn kerf_attachment(value: LLVMValueRef, kind: Text) -> LLVMMetadataRef;
    fn kerf_set_attachment(value: LLVMValueRef, kind: Text, node: LLVMMetadataRef);
}

/// A string, a wrapped value, a tuple, a debug-info node, or a tuple's `null` operand.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Metadata(pub(super) LLVMMetadataRef);

impl Context {
    pub fn md_string(self, text: &str) -> Metadata {
        Metadata(unsafe { LLVMMDStringInContext2(self.0, text.as_ptr().cast(), text.len()) })
    }

    pub fn md_i32(self, value: u32) -> Metadata {
        self.i32().const_int(value.into()).to_metadata()
    }

    pub fn md_tuple(self, items: &[Metadata]) -> Metadata {
        Metadata(unsafe { LLVMMDNodeInContext2(self.0, items.as_ptr().cast_mut().cast(), items.len()) })
    }

    pub fn md_strings(self, texts: &[&str]) -> Metadata {
        self.md_tuple(&texts.iter().map(|text| self.md_string(text)).collect::<Vec<_>>())
    }

    /// `distinct !{}`: an access group.
    pub fn md_access_group(self) -> Metadata {
        Metadata(unsafe { kerf_distinct_node(self.0, false, [].as_ptr(), 0) })
    }

    /// A distinct tuple whose first operand is itself: a loop id, alias scope or alias domain.
    pub fn md_identity(self, items: &[Metadata]) -> Metadata {
        Metadata(unsafe { kerf_distinct_node(self.0, true, items.as_ptr(), items.len()) })
    }
}

impl Metadata {
    pub const NULL: Metadata = Metadata(std::ptr::null_mut());

    pub fn as_string(self) -> Option<String> {
        let mut text = Text::from("");
        unsafe { kerf_metadata_string(non_null(self.0)?, &mut text) }.then(|| text.to_owned())
    }

    pub fn as_value(self) -> Option<Value> {
        non_null(unsafe { kerf_metadata_value(non_null(self.0)?) }).map(Value)
    }

    pub fn as_u64(self) -> Option<u64> {
        self.as_value()?.as_u64()
    }

    pub fn as_tuple(self) -> Option<Vec<Metadata>> {
        let node = non_null(self.0).filter(|&node| unsafe { kerf_is_tuple(node) })?;
        Some(unsafe { (0..kerf_node_size(node)).map(|index| Metadata(kerf_node_operand(node, index))).collect() })
    }
}

impl Value {
    pub fn to_metadata(self) -> Metadata {
        Metadata(unsafe { LLVMValueAsMetadata(self.0) })
    }

    /// The `!kind` attachment of an instruction, function or variable.
    pub fn metadata(self, kind: &str) -> Option<Metadata> {
        non_null(unsafe { kerf_attachment(self.0, kind.into()) }).map(Metadata)
    }

    /// [`Metadata::NULL`] removes the attachment.
    pub fn set_metadata(self, kind: &str, node: Metadata) {
        assert!(self.as_inst().is_some() || self.as_function().is_some() || self.as_global().is_some());
        unsafe { kerf_set_attachment(self.0, kind.into(), node.0) }
    }
}
