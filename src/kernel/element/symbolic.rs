//! Functions that kerf generates, by the names that they are to have.

use crate::llvm::{Attr, Attributed, Error, Function, Linkage, Module, Result, Type};

/// A function that kerf is to define.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Symbolic {
    /// An external function of this name.
    Named(String),
    /// An internal function, which gets a suffix if the name is taken.
    Internal(String),
    /// What `kerf.h` left in its place; the definition takes over its uses and gets this name.
    Placeholder(Function, String),
}

/// Marks a function as kerf's, which tells an earlier run's work from a clash of names.
const GENERATED: Attr = Attr::Named("kerf-generated");

impl Symbolic {
    /// The loop of a RenderScript function.
    pub fn expansion_of(function: Function) -> Symbolic {
        Symbolic::Named(format!("{}.expand", function.name()))
    }

    /// The definition that an earlier run made, if any. Fails if the name belongs to something else.
    pub fn find(&self, module: Module, signature: Type) -> Result<Option<Function>> {
        let Symbolic::Named(name) = self else { return Ok(None) };
        let Some(symbol) = module.symbol(name) else { return Ok(None) };
        match symbol.as_function().filter(|function| function.value_type() == signature) {
            Some(function) if function.has(GENERATED) => Ok(Some(function)),
            Some(function) if !function.is_defined() => Ok(None),
            _ => Err(Error::new(format!("the name '{name}' is taken; rename that symbol")).at(symbol.value())),
        }
    }

    /// Whether an earlier run has defined it.
    pub fn is_generated(&self, module: Module) -> bool {
        matches!(self, Symbolic::Named(name) if module.function(name).is_some_and(|function| function.has(GENERATED)))
    }

    /// Adds the function, with no body yet, to be compiled and debugged like `model`.
    pub fn define(&self, signature: Type, model: Function) -> Function {
        let module = model.module();
        let (name, linkage, predecessor) = match self {
            Symbolic::Named(name) => (name.clone(), Linkage::External, module.function(name)),
            Symbolic::Internal(name) => (name.clone(), Linkage::Internal, None),
            Symbolic::Placeholder(stub, name) if stub.is_local() => (name.clone(), Linkage::Internal, Some(*stub)),
            // ThinLTO has exported it, to a file that imports one of its launches.
            Symbolic::Placeholder(stub, _) => (stub.name(), stub.linkage(), Some(*stub)),
        };
        let function = module.add_function("", signature, linkage);
        if let Some(predecessor) = predecessor {
            function.copy_type_ids_from(predecessor);
            if matches!(self, Symbolic::Placeholder(..)) {
                function.copy_visibility_from(*predecessor);
            }
            function.supplant(predecessor);
        }
        function.set_name(&name);
        function.compile_like(model);
        function.describe_like(model);
        function.set_setting(GENERATED, "");
        function
    }
}
