//! Errors, warnings and remarks, shown by the host like its own.

use std::fmt;

use super::sys::core::{LLVMGetDebugLocDirectory, LLVMGetDebugLocFilename, LLVMGetDebugLocLine};
use super::sys::prelude::{LLVMContextRef, LLVMValueRef};
use super::text::{Text, TextSink, collect_text, copy_text};
use super::{Context, Function, Value};

#[repr(C)]
struct RawLocation<'a>(Text<'a>, Text<'a>, u32, u32);

unsafe extern "C" {
    fn kerf_emit_error(
        context: LLVMContextRef,
        culprit: LLVMValueRef,
        location: RawLocation,
        message: Text,
        warns: bool,
    );
    fn kerf_demangle(symbol: Text, out: TextSink);
    fn kerf_demangle_parameters(symbol: Text, out: TextSink);
    fn kerf_user_location(inst: LLVMValueRef, file: &mut Text, directory: &mut Text, line: &mut u32, column: &mut u32);
    fn kerf_has_errors(context: LLVMContextRef) -> bool;
    fn kerf_emit_remark(function: LLVMValueRef, missed: bool, name: Text, location: RawLocation, message: Text);
}

/// A place in the user's source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Location {
    pub file: String,
    /// What a relative `file` is relative to, if that is known.
    pub directory: String,
    pub line: u32,
    /// 0 if unknown.
    pub column: u32,
}

fn to_raw(location: Option<&Location>) -> RawLocation<'_> {
    match location {
        Some(at) => RawLocation(at.file.as_str().into(), at.directory.as_str().into(), at.line, at.column),
        None => RawLocation("".into(), "".into(), 0, 0),
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)?;
        if self.column != 0 { write!(f, ":{}", self.column) } else { Ok(()) }
    }
}

/// The items of a C++ list of parameters or arguments. The comma in `Pair<int, int>` or `void (*)(int, int)` ends none.
pub fn split_list(list: &str) -> Vec<String> {
    let mut depth = 0;
    let separates = |character| {
        depth += i32::from("(<".contains(character)) - i32::from(")>".contains(character));
        character == ',' && depth == 0
    };
    list.split_terminator(separates).map(|item| item.trim().to_owned()).collect()
}

impl Value {
    /// Its name in the source, with namespaces and template arguments but without parameters.
    pub fn source_name(self) -> String {
        collect_text(|out| unsafe { kerf_demangle(self.name().as_str().into(), out) })
    }

    /// The types of a C++ function's parameters, as its symbol gives them; none if that is not mangled.
    pub fn source_parameters(self) -> Vec<String> {
        let list = collect_text(|out| unsafe { kerf_demangle_parameters(self.name().as_str().into(), out) });
        let Some(list) = list.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')) else { return Vec::new() };
        split_list(list)
    }

    /// Of an instruction, function or variable that has debug info. For code that was inlined from a library's header,
    /// such as CUDA's `atomicAdd`, it is the user's call.
    pub fn location(self) -> Option<Location> {
        if self.as_inst().is_some() {
            let (mut file, mut directory, mut line, mut column) = (Text::from(""), Text::from(""), 0, 0);
            unsafe { kerf_user_location(self.0, &mut file, &mut directory, &mut line, &mut column) };
            return (line != 0).then(|| Location {
                file: file.to_owned(),
                directory: directory.to_owned(),
                line,
                column,
            });
        }
        if self.as_function().is_none() && self.as_global().is_none() {
            return None;
        }
        let line = Some(unsafe { LLVMGetDebugLocLine(self.0) }).filter(|&line| line != 0)?;
        let [file, directory] = [LLVMGetDebugLocFilename, LLVMGetDebugLocDirectory].map(|get| {
            let mut size = 0;
            unsafe { copy_text(get(self.0, &mut size), size as usize) }
        });
        Some(Location { file, directory, line, column: 0 })
    }

    /// The function that this is, or that this instruction or parameter belongs to.
    fn enclosing_function(self) -> Option<Function> {
        let owner = self.as_inst().map(|inst| inst.function()).or(self.as_param().map(|param| param.function()));
        owner.or(self.as_function())
    }

    fn nearest_location(self) -> Option<Location> {
        self.location().or_else(|| self.enclosing_function()?.location())
    }
}

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A request that cannot be honoured. It holds no handles, so it may outlive the IR that it is about.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    pub message: String,
    pub location: Option<Location>,
    /// Without debug info, clang can still point at a function's definition.
    function: Option<String>,
}

impl Error {
    pub fn new(message: impl Into<String>) -> Error {
        Error { message: message.into(), location: None, function: None }
    }

    /// Points at an instruction, parameter, function or variable, unless the error has a location already.
    pub fn at(mut self, culprit: Value) -> Error {
        self.function = self.function.or_else(|| Some(culprit.enclosing_function()?.name()));
        self.located(culprit.nearest_location())
    }

    /// Points at a line, unless the error has a location already.
    pub fn located(mut self, location: Option<Location>) -> Error {
        self.location = self.location.or(location);
        self
    }

    /// Says what was being attempted.
    pub fn context(mut self, attempt: impl fmt::Display) -> Error {
        self.message = format!("{attempt}: {}", self.message);
        self
    }

    /// Hands the error to the host. opt exits at once; clang carries on to the end of its pipeline.
    pub(super) fn emit(&self, module: super::Module) {
        self.report(module, false);
    }

    /// Shows it as a warning, after which the host carries on. Name the pass with [`Error::context`] first.
    pub fn warn(&self, module: super::Module) {
        self.report(module, true);
    }

    fn report(&self, module: super::Module, warns: bool) {
        let culprit = self.function.as_ref().and_then(|name| module.function(name));
        let culprit = culprit.map_or(std::ptr::null_mut(), |function| function.raw());
        let location = to_raw(self.location.as_ref());
        unsafe { kerf_emit_error(module.context().0, culprit, location, self.message.as_str().into(), warns) }
    }
}

impl Context {
    pub(super) fn has_errors(self) -> bool {
        unsafe { kerf_has_errors(self.0) }
    }
}

/// An optimisation remark under the pass name `kerf`. The string is its identifier in optimisation records.
#[derive(Clone, Copy)]
pub enum Remark {
    Applied(&'static str),
    Missed(&'static str),
}

impl Remark {
    /// `subject` is an instruction, or a function with a body or one of its parameters.
    pub fn emit(self, subject: Value, message: &str) {
        if let Some(function) = subject.enclosing_function() {
            self.emit_at(function, subject.nearest_location().as_ref(), message);
        }
    }

    pub fn emit_at(self, function: Function, location: Option<&Location>, message: &str) {
        log::debug!("{message}");
        let (missed, name) = match self {
            Remark::Applied(name) => (false, name),
            Remark::Missed(name) => (true, name),
        };
        if function.is_defined() {
            unsafe { kerf_emit_remark(function.raw(), missed, name.into(), to_raw(location), message.into()) }
        }
    }
}
