//! The boundary with opt, clang and lld: llvm-plugin's callbacks, and a barrier that no panic crosses.

use std::any::{Any, TypeId};
use std::cell::RefCell;
use std::collections::HashMap;
use std::ffi::c_void;
use std::panic::{self, AssertUnwindSafe};
use std::rc::Rc;
use std::sync::atomic::{AtomicBool, Ordering};

use llvm_plugin::inkwell::module::Module as CarrierModule;
use llvm_plugin::{
    AnalysisKey, LlvmModuleAnalysis, LlvmModulePass, ModuleAnalysisManager, ModulePassManager, PassBuilder,
    PipelineParsing, PreservedAnalyses,
};

use super::sys::prelude::LLVMModuleRef;
use super::text::{Text, TextSink, fallible};
use super::{Error, Module, Result};

type Raw = *mut c_void;

unsafe extern "C" {
    fn kerf_name_last_pass(passes: Raw, name: Text, text: Text);
    fn kerf_declare_pass_name(builder: Raw, name: Text);
    fn kerf_before_output(builder: Raw, state: Raw, run: extern "C" fn(Raw, LLVMModuleRef), drop: extern "C" fn(Raw));
    fn kerf_parse_pipeline(builder: Raw, passes: Raw, text: Text, failure: TextSink) -> bool;
    fn kerf_run_pipeline(builder: Raw, module: LLVMModuleRef, text: Text, failure: TextSink) -> bool;
}

/// Whether a pass edited the module.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Changed {
    No,
    Yes,
}

impl From<bool> for Changed {
    fn from(changed: bool) -> Changed {
        if changed { Changed::Yes } else { Changed::No }
    }
}

/// Where in a default pipeline the host lets a plugin add passes.
#[derive(Clone, Copy)]
pub enum ExtensionPoint {
    PipelineStart,
    EarlySimplification,
    OptimizerLast,
    FullLtoEarly,
    FullLtoLast,
}

/// The host's `llvm::PassBuilder`, which lives as long as the pipelines that it builds.
pub struct Registry(Raw);

impl Registry {
    /// # Safety
    /// `builder` must point to an `llvm::PassBuilder`.
    pub unsafe fn from_raw(builder: *mut c_void) -> Registry {
        let registry = Registry(builder);
        registry.callbacks().add_module_analysis_registration_callback(|analyses| analyses.register_pass(Cache));
        registry
    }

    fn callbacks(&self) -> PassBuilder {
        unsafe { PassBuilder::from_raw(self.0) }
    }

    /// Makes `-print-after=NAME` and its kin work.
    pub fn declare_name(&self, name: &'static str) {
        unsafe { kerf_declare_pass_name(self.0, name.into()) }
    }

    /// `parse` sees each element of a textual pipeline, and returns whether it is one of kerf's.
    pub fn on_parse(&self, parse: impl Fn(&str, &mut PassList) -> bool + 'static) {
        let builder = self.0;
        self.callbacks().add_module_pipeline_parsing_callback(move |text, passes| {
            // llvm-plugin does not check the encoding.
            let text = String::from_utf8_lossy(text.as_bytes());
            let mut passes = PassList { builder, passes };
            let parsed = catch(|| Ok(parse(&text, &mut passes))).unwrap_or_else(|error| {
                passes.add_failure("kerf", error);
                true
            });
            if parsed { PipelineParsing::Parsed } else { PipelineParsing::NotParsed }
        });
    }

    /// Shows `inspect` the module whenever a pipeline is about to verify or write it, as opt's does at its end. LLVM
    /// has no extension point there, so this is instrumentation: it must neither edit the module nor run passes.
    pub fn before_output(&self, name: &'static str, inspect: impl Fn(&Session) -> Result<Changed> + 'static) {
        extern "C" fn run(pass: Raw, module: LLVMModuleRef) {
            unsafe { &*pass.cast::<Pass>() }.run_on(Module(module), Results::default());
        }
        extern "C" fn free(pass: Raw) {
            drop(unsafe { Box::from_raw(pass.cast::<Pass>()) });
        }
        let pass = Box::new(Pass { name, builder: self.0, run: Box::new(inspect) });
        unsafe { kerf_before_output(self.0, Box::into_raw(pass).cast(), run, free) }
    }

    pub fn extend(&self, point: ExtensionPoint, add: impl Fn(&mut PassList) + 'static) {
        let builder = self.0;
        let callback = move |passes: &mut ModulePassManager, _| add(&mut PassList { builder, passes });
        match point {
            ExtensionPoint::PipelineStart => self.callbacks().add_pipeline_start_ep_callback(callback),
            ExtensionPoint::EarlySimplification => {
                self.callbacks().add_pipeline_early_simplification_ep_callback(callback)
            }
            ExtensionPoint::OptimizerLast => self.callbacks().add_optimizer_last_ep_callback(callback),
            ExtensionPoint::FullLtoEarly => self.callbacks().add_full_lto_early_ep_callback(callback),
            ExtensionPoint::FullLtoLast => self.callbacks().add_full_lto_last_ep_callback(callback),
        }
    }
}

/// A pipeline under construction.
pub struct PassList<'a> {
    builder: Raw,
    passes: &'a mut ModulePassManager,
}

impl PassList<'_> {
    fn raw(&self) -> Raw {
        // llvm-plugin keeps the pointer private; it is the type's only field.
        const _: () = assert!(size_of::<ModulePassManager>() == size_of::<Raw>());
        unsafe { std::mem::transmute_copy(&*self.passes) }
    }

    /// `text` is how the pass appears in a printed pipeline.
    pub fn add(&mut self, name: &'static str, text: &str, run: impl Fn(&Session) -> Result<Changed> + 'static) {
        self.passes.add_pass(Pass { name, builder: self.builder, run: Box::new(run) });
        unsafe { kerf_name_last_pass(self.raw(), name.into(), text.into()) }
    }

    /// Adds LLVM's passes or kerf's, written as for `opt -passes`.
    pub fn add_text(&mut self, text: &str) -> Result<()> {
        fallible(|failure| unsafe { kerf_parse_pipeline(self.builder, self.raw(), text.into(), failure) })
            .map_err(Error::new)
    }

    /// Adds a pass that reports `error`. There is no context to report to while a pipeline is being parsed.
    pub fn add_failure(&mut self, name: &'static str, error: Error) {
        self.add(name, name, move |_| Err(error.clone()));
    }
}

/// What a running pass sees of the host.
pub struct Session {
    pub module: Module,
    builder: Raw,
    results: Results,
}

/// A fact about a module that the pass manager keeps until some pass changes the module.
pub trait Analysis: Sized + 'static {
    /// What the result depends on besides the module.
    type Settings: PartialEq + Clone + 'static;

    fn compute(session: &Session, settings: &Self::Settings) -> Result<Self>;
}

impl Session {
    /// The result describes the module as it was when first asked for, so ask before editing.
    pub fn analysis<A: Analysis>(&self, settings: &A::Settings) -> Result<Rc<A>> {
        if let Some(entry) = self.results.borrow().get(&TypeId::of::<A>())
            && let Some((known, result)) = entry.downcast_ref::<(A::Settings, Rc<A>)>()
            && known == settings
        {
            return Ok(result.clone());
        }
        log::debug!("computing {}", std::any::type_name::<A>());
        let result = Rc::new(A::compute(self, settings)?);
        self.results.borrow_mut().insert(TypeId::of::<A>(), Box::new((settings.clone(), result.clone())));
        Ok(result)
    }

    /// Whether the host has been given an error.
    pub fn has_failed(&self) -> bool {
        self.module.context().has_errors()
    }

    /// Runs a pipeline as the host would, instrumentation included. Its errors go straight to the host.
    pub fn run_pipeline(&self, text: &str) -> Result<()> {
        self.results.take();
        fallible(|failure| unsafe { kerf_run_pipeline(self.builder, self.module.0, text.into(), failure) })
            .map_err(Error::new)
    }
}

/// The one analysis that kerf registers. llvm-plugin holds a lock while an analysis runs and gives it no settings, so
/// kerf's own analyses live in this one's result.
struct Cache;

type Results = Rc<RefCell<HashMap<TypeId, Box<dyn Any>>>>;

impl LlvmModuleAnalysis for Cache {
    type Result = Results;

    fn run_analysis(&self, _: &CarrierModule<'_>, _: &ModuleAnalysisManager) -> Self::Result {
        Rc::default()
    }

    fn id() -> AnalysisKey {
        static KEY: u64 = 0;
        (&raw const KEY).cast()
    }
}

static HAS_FAILED: AtomicBool = AtomicBool::new(false);

/// Whether one of kerf's passes has reported an error in this process.
pub fn has_failed() -> bool {
    HAS_FAILED.load(Ordering::Relaxed)
}

type Body = dyn Fn(&Session) -> Result<Changed>;

struct Pass {
    name: &'static str,
    builder: Raw,
    run: Box<Body>,
}

impl LlvmModulePass for Pass {
    fn run_pass(&self, carrier: &mut CarrierModule<'_>, analyses: &ModuleAnalysisManager) -> PreservedAnalyses {
        self.run_on(Module(carrier.as_mut_ptr().cast()), analyses.get_result::<Cache>(carrier).clone())
    }
}

impl Pass {
    fn run_on(&self, module: Module, results: Results) -> PreservedAnalyses {
        if module.context().has_errors() {
            return PreservedAnalyses::All;
        }
        log::debug!("running {}", self.name);
        let session = Session { module, builder: self.builder, results };
        match catch(|| (self.run)(&session)) {
            Ok(Changed::No) => PreservedAnalyses::All,
            Ok(Changed::Yes) => PreservedAnalyses::None,
            Err(error) => {
                HAS_FAILED.store(true, Ordering::Relaxed);
                error.context(self.name).emit(module);
                drop_broken_bodies(module);
                PreservedAnalyses::None
            }
        }
    }
}

/// clang finishes its pipeline after an error, and would crash on a function that a panic left half built.
fn drop_broken_bodies(module: Module) {
    for function in module.functions() {
        if function.is_defined() && !function.inkwell().verify(false) {
            function.delete_body();
        }
    }
}

thread_local! {
    static LAST_PANIC: RefCell<String> = const { RefCell::new(String::new()) };
}

/// Turns a panic into an error that says where it happened.
fn catch<T>(body: impl FnOnce() -> Result<T>) -> Result<T> {
    static HOOK: std::sync::Once = std::sync::Once::new();
    // The plugin has its own copy of the standard library, so the hook is nobody else's.
    HOOK.call_once(|| panic::set_hook(Box::new(|info| LAST_PANIC.set(info.to_string().replace('\n', " ")))));
    panic::catch_unwind(AssertUnwindSafe(body))
        .unwrap_or_else(|_| Err(Error::new(format!("internal error, please report it: {}", LAST_PANIC.take()))))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_an_error() {
        let message = catch::<()>(|| panic!("lost a lane")).unwrap_err().message;
        assert!(message.contains("internal error") && message.contains("host.rs") && message.contains("lost a lane"));
    }
}
