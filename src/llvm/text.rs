//! Strings and lists on their way to and from LLVM.

use std::ffi::{c_char, c_void};
use std::marker::PhantomData;

use super::sys::prelude::LLVMValueRef;

/// Borrowed text: `KerfText` in the bridge.
#[repr(C)]
#[derive(Clone, Copy)]
pub(super) struct Text<'a>(*const c_char, usize, PhantomData<&'a str>);

impl<'a> From<&'a str> for Text<'a> {
    fn from(text: &'a str) -> Self {
        Text(text.as_ptr().cast(), text.len(), PhantomData)
    }
}

impl Text<'_> {
    pub(super) fn to_owned(self) -> String {
        unsafe { copy_text(self.0, self.1) }
    }
}

/// Where the bridge sends text that it does not keep: `KerfTextSink`.
#[repr(C)]
pub(super) struct TextSink(*mut c_void, extern "C" fn(*mut c_void, Text));

/// What a bridge function sends to its sink.
pub(super) fn collect_text(call: impl FnOnce(TextSink)) -> String {
    extern "C" fn append(target: *mut c_void, text: Text) {
        unsafe { &mut *target.cast::<String>() }.push_str(&text.to_owned());
    }
    let mut text = String::new();
    call(TextSink((&raw mut text).cast(), append));
    text
}

/// Calls a bridge function that returns false, and explains why, when it fails.
pub(super) fn fallible(call: impl FnOnce(TextSink) -> bool) -> Result<(), String> {
    let mut succeeded = false;
    let reason = collect_text(|sink| succeeded = call(sink));
    if succeeded { Ok(()) } else { Err(reason) }
}

/// A callback through which the bridge hands over values one by one.
pub(super) type Found = extern "C" fn(*mut c_void, LLVMValueRef);

pub(super) fn collect_values(call: impl FnOnce(*mut c_void, Found)) -> Vec<LLVMValueRef> {
    extern "C" fn push(target: *mut c_void, value: LLVMValueRef) {
        unsafe { &mut *target.cast::<Vec<LLVMValueRef>>() }.push(value);
    }
    let mut values = Vec::new();
    call((&raw mut values).cast(), push);
    values
}

pub(super) fn non_null<T>(pointer: *mut T) -> Option<*mut T> {
    if pointer.is_null() { None } else { Some(pointer) }
}

pub(super) unsafe fn copy_text(data: *const c_char, size: usize) -> String {
    if size == 0 {
        return String::new();
    }
    String::from_utf8_lossy(unsafe { std::slice::from_raw_parts(data.cast(), size) }).into_owned()
}
