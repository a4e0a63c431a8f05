//! What is known of the functions that a module declares and the device's library defines.

use crate::analysis::origin::Usage;
use crate::llvm::{Call, Function, Module, Value};
use crate::target::opencl;

const READS: Usage = Usage { read: true, written: false, atomic: false, escapes: false };
const WRITES: Usage = Usage { read: false, written: true, ..READS };

#[derive(Clone, Copy)]
pub struct Library {
    is_opencl: bool,
}

impl Library {
    pub fn of(module: Module) -> Library {
        Library { is_opencl: opencl::is_language_of(module) }
    }

    /// Whether the body that will run may be the user's, and in another module.
    pub fn is_foreign(self, function: Function) -> bool {
        if function.is_final() || function.is_intrinsic() {
            return false;
        }
        let name = function.name();
        let is_reserved =
            name.starts_with("__") && !name.starts_with(opencl::KERNEL_BODY) && !name.starts_with("__OpenCL");
        let is_library = self.builtin(function).is_some() || is_printf(&name) || name == "malloc" || name == "free";
        function.is_defined() || !(is_reserved || is_library || name.starts_with("kerf."))
    }

    /// The name of the OpenCL builtin that `function` declares, and its mangled parameters.
    fn builtin(self, function: Function) -> Option<(String, String)> {
        let symbol = (self.is_opencl && !function.is_defined()).then(|| function.name())?;
        let (name, parameters) = opencl::demangle(&symbol)?;
        opencl::is_builtin(name).then(|| (name.to_owned(), parameters.to_owned()))
    }

    /// What a builtin does through one of its pointer arguments. clang declares these with no attributes that say so.
    pub fn usage(self, call: Call, argument: usize) -> Option<Usage> {
        if call.callee().is_some_and(|callee| self.is_opencl && callee.name() == "printf") {
            return Some(READS);
        }
        let (name, _) = self.builtin(call.callee()?)?;
        let atomic = name.strip_prefix("atomic_").or(name.strip_prefix("atom_"));
        Some(match (name.as_str(), atomic, argument) {
            (_, Some("init"), _) => WRITES,
            (_, Some("load" | "load_explicit"), _) => Usage { atomic: true, ..READS },
            (_, Some("store" | "store_explicit"), _) => Usage { atomic: true, ..WRITES },
            // A later pointer is the expected value of a compare-and-exchange.
            (_, Some(_), _) => Usage { atomic: argument == 0, ..READS | WRITES },
            (name, _, 0) if is_async_copy(name) => WRITES,
            (name, _, _) if is_async_copy(name) || name.starts_with("vload") => READS,
            (name, _, _) if name.starts_with("vstore") => WRITES,
            ("fract" | "frexp" | "lgamma_r" | "modf" | "remquo" | "sincos", _, _) => WRITES,
            ("prefetch", _, _) => Usage::default(),
            _ => return None,
        })
    }

    /// Where a builtin stores `char`s.
    pub fn byte_store_address(self, call: Call) -> Option<Value> {
        let (name, parameters) = self.builtin(call.callee()?)?;
        let arguments = call.args();
        if name.starts_with("vstore") {
            return arguments.get(2).copied().filter(|_| arguments[0].ty().scalar().int_bits() == Some(8));
        }
        // The first parameter is `P`, an address space such as `U3AS1`, and the type of an element.
        let element = parameters.strip_prefix("PU3AS")?.get(1..)?;
        arguments.first().copied().filter(|_| is_async_copy(&name) && element.starts_with(['a', 'c', 'h']))
    }
}

fn is_async_copy(name: &str) -> bool {
    matches!(name, "async_work_group_copy" | "async_work_group_strided_copy")
}

pub fn reads_strings_at_compile_time(name: &str) -> bool {
    is_printf(name) || name.starts_with("__nvvm_reflect") || name == "llvm.nvvm.reflect"
}

fn is_printf(name: &str) -> bool {
    matches!(name, "printf" | "vprintf") || name.contains("__spirv_ocl_printf")
}
