//! The library's functions for element kernels, whose targets keep constants in the one address space.

use indexmap::IndexSet;

use super::Body;
use super::library::{Library, PREFIX, symbol_of};
use crate::builtins::lookup::UNMANGLED_IN_SCRIPTS;
use crate::llvm::{Function, Linkage, Module, Optimizer, Result, Type};

/// Functions that are declared now, and linked together later.
#[derive(Default)]
pub struct Wanted(IndexSet<Function>);

impl Wanted {
    pub fn declare(&mut self, module: Module, name: &str, mangled_params: &str, signature: Type) -> Function {
        let function = module.declare(&symbol_of(name, mangled_params), signature, |_| {});
        if !function.is_defined() {
            self.0.insert(function);
        }
        function
    }

    /// Each ends up calling nothing else, and so with no stack slot, whose address space may be wrong for the target.
    pub fn link(self, optimizer: &Optimizer) -> Result<()> {
        let Some(module) = self.0.first().map(|function| function.module()) else { return Ok(()) };
        let symbols: Vec<_> = self.0.iter().map(|function| function.name()).collect();
        let library = Library::flat(module);
        let found: Vec<_> = symbols.iter().filter_map(|symbol| library.find_symbol(symbol)).collect();
        library.link(found.iter())?;
        for function in found.iter().map(|it| it.linked(module)) {
            function.inline_calls(usize::MAX, |_, _| true);
            optimizer.run_on(function, "sroa,early-cse,simplifycfg");
        }
        erase_unused(module);
        Ok(())
    }
}

/// The library's own form of a function of RenderScript's runtime.
pub fn script_function(declaration: Function) -> Result<Option<Function>> {
    let (module, name) = (declaration.module(), declaration.source_name());
    let library = Library::flat(module);
    let (symbol, (unmangled, its_params)) = (declaration.name(), UNMANGLED_IN_SCRIPTS);
    let params = if symbol == unmangled { Some(its_params) } else { symbol.split_once(&name).map(|it| it.1) };
    let found = params.filter(|_| name.starts_with("rs")).and_then(|params| library.find(&name, params));
    library.link(found.iter())?;
    Ok(found.map(|function| function.linked(module)))
}

/// A new function with the body of this OpenCL builtin, if it is one.
pub fn instantiate_flat(module: Module, declaration: Function) -> Result<Option<Function>> {
    let library = Library::flat(module);
    let Some(body) = Body::plan(declaration, &library) else { return Ok(None) };
    library.link(body.callee().into_iter())?;
    let function = module.add_function(&format!("{PREFIX}instance"), declaration.value_type(), Linkage::Internal);
    body.build(function);
    Ok(Some(function))
}

/// Of the functions that came from the library.
pub fn erase_unused(module: Module) {
    let is_unused =
        |function: &Function| function.is_local() && function.name().starts_with(PREFIX) && !function.is_referenced();
    while let Some(function) = module.functions().find(is_unused) {
        function.erase();
    }
}
