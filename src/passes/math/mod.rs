//! Gives element kernels forms of C's math functions that vectorise, and that a GPU can run with nothing linked.
//!
//! ```text
//! before:  %e = call float @expf(float %x)            ; may set errno, and has no vector form
//! after:   %e = call float @kerf.expf.256(float %x)   ; pure; kerf-expand turns it into libmvec's _ZGVdN8v_expf
//! ```
//!
//! It runs before fusion, and looks at one function at a time, so no result depends on what is fused or inlined later.
//! A kernel of `kerf.h` gets its own copies of the functions that it calls, and the rest of the program keeps the C
//! library's results. In a RenderScript module it also defines the pure part of the runtime.
//!
//! Assumes: the kernel neither reads `errno` nor changes the rounding mode. On a CPU, the user says so by including
//!          `<kerf/math.h>` or by the option `all`.
//! Refuses: a function of libclc's, if kerf was built without it.
//! Try it:  opt -load-pass-plugin=./libkerf.so -passes='kerf-math<all>' -S kernels.ll

mod calls;
mod script;

use indexmap::{IndexMap, IndexSet};

use super::options::{OptionValue, options};
use super::{Definition, Phase, WithOptions};
use crate::analysis::reachability::with_callees;
use crate::kernel::element::{Kernel, MATH_COPY, Model};
use crate::llvm::graph::reach;
use crate::llvm::host::{Changed, Session};
use crate::llvm::{Attr, AttrIndex, Attributed, Function, Module, Result};
use crate::target::{self, cpu};
use calls::Library;

options! {
    pub struct Options {
        /// Change every kernel, not only those of a file that includes <kerf/math.h> or is compiled for a GPU
        all: bool = "all",
        /// Where the functions come from (default: libmvec on x86-64 with glibc, and libclc elsewhere)
        library: Option<Library> = "library=libmvec|libclc",
    }
}

impl OptionValue for Option<Library> {
    fn parse(text: Option<&str>) -> Option<Self> {
        match text? {
            "libmvec" => Some(Some(Library::Libmvec)),
            "libclc" => Some(Some(Library::Libclc)),
            _ => None,
        }
    }
}

pub const PASS: Definition = Definition {
    name: "kerf-math",
    summary: "Give element kernels math functions that vectorise, and that GPUs can run",
    phase: Phase::Early,
    run: &WithOptions(run),
};

/// The variable by which `<kerf/math.h>` names the library that the C library's version allows.
const HEADER_MARKER: &str = "kerf_math_library_";

/// Carries that name on each kernel's functions, since linking mixes files that include the header with others.
const REQUEST: Attr = Attr::Named("kerf-math-library");

/// Moves the header's request from the module to its kernels.
pub fn note_header(module: Module) -> Result<Changed> {
    let is_marker = |name: String| name.contains(HEADER_MARKER);
    let Some(marker) = module.globals().find(|it| it.is_local() && is_marker(it.name())) else {
        return Ok(Changed::No);
    };
    let library = marker.value().pointee_string().unwrap_or_default();
    for function in Model::read(module)?.kernels.iter().flat_map(Kernel::functions) {
        function.set_setting(REQUEST, &library);
    }
    module.stop_keeping_alive(&[*marker]);
    if !marker.is_referenced() {
        marker.erase();
    }
    Ok(Changed::Yes)
}

fn run(session: &Session, options: &Options) -> Result<Changed> {
    let module = session.module;
    let noted = note_header(module)?;
    let is_for_all = options.all || target::of(module).is_some_and(|target| target.gpu.is_some());
    if !is_for_all && !module.functions().any(|function| function.has(REQUEST)) {
        return Ok(noted);
    }
    let model = Model::read(module)?;
    let is_wanted = |function: &Function| function.is_defined() && (is_for_all || function.has(REQUEST));
    let roots: IndexSet<_> = model.kernels.iter().flat_map(Kernel::functions).filter(is_wanted).collect();
    let defines_runtime = is_for_all && model.script.is_some();
    if roots.is_empty() && !defines_runtime {
        return Ok(noted);
    }
    let asks_for_libclc = roots.iter().any(|root| root.setting(REQUEST).is_some_and(|name| name == "libclc"));
    let library = match options.library {
        _ if !cpu::may_have_libmvec(module) => Library::Libclc,
        Some(chosen) => chosen,
        None if asks_for_libclc => Library::Libclc,
        None => Library::Libmvec,
    };

    let reached = with_callees(if defines_runtime { module.functions().collect() } else { roots.clone() });
    calls::check_available(&reached, library)?;
    let mut callers: Vec<_> = reached.iter().copied().filter(|&it| it.is_final() && calls::has_math(it)).collect();
    if defines_runtime {
        callers.extend(script::define_runtime(module, library, &model.optimizer)?);
    } else {
        callers = private_copies(&roots, &reached, callers);
    }
    calls::replace(&callers, library, &model.optimizer)?;
    for root in roots {
        root.remove_attribute(AttrIndex::Function, REQUEST);
    }
    Ok(Changed::Yes)
}

/// Makes the roots reach copies of `callers`, and returns those. A root is a thunk, which nothing else calls.
fn private_copies(roots: &IndexSet<Function>, reached: &IndexSet<Function>, callers: Vec<Function>) -> Vec<Function> {
    let can_copy =
        |function: &Function| reached.contains(function) && function.is_final() && !function.has_computed_jump();
    let leading = reach(callers.iter().copied().filter(can_copy), |function| function.callers().filter(can_copy));
    let copy = |original: Function| {
        if roots.contains(&original) { original } else { original.clone_as(&format!("{}{MATH_COPY}", original.name())) }
    };
    let copies: IndexMap<_, _> = reached.iter().filter(|it| leading.contains(*it)).map(|&it| (it, copy(it))).collect();
    for call in copies.values().flat_map(|copy| copy.calls()) {
        if let Some(&copy) = call.callee().and_then(|callee| copies.get(&callee)) {
            call.set_callee(copy);
        }
    }
    // A GPU has no `expf` for an original to call, if it were to stay.
    let mut originals: Vec<_> = copies.keys().copied().filter(|it| !roots.contains(it)).collect();
    while let Some(at) = originals.iter().position(|it| it.is_discardable() && !it.is_referenced()) {
        originals.remove(at).erase();
    }
    callers.iter().filter_map(|caller| copies.get(caller).copied()).collect()
}
