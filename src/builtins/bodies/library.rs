//! The embedded bitcode library, of which only the functions that a module needs are ever parsed.

use std::cell::OnceCell;

use crate::llvm::{Attr, AttrIndex, Attributed, Error, Function, Linkage, Module, OwnedModule, Result, Type};

/// Modules of bitcode, each with the names of its builtins.
static PIECES: &[(&[&str], &[u8])] = include!(concat!(env!("OUT_DIR"), "/builtins.rs"));

pub struct Library {
    module: Module,
    /// One for each piece, once it has been asked for. `None` if it cannot be read.
    opened: Vec<OnceCell<Option<OwnedModule>>>,
}

/// A function that the library has.
pub struct LibraryFunction {
    symbol: String,
    signature: Type,
    pub returns: Type,
}

impl LibraryFunction {
    /// The module's copy, once [`Library::link`] has made it.
    pub fn linked(&self, module: Module) -> Function {
        module.function(&self.symbol).expect("the function was linked")
    }
}

impl Library {
    pub fn new(module: Module) -> Library {
        Library { module, opened: PIECES.iter().map(|_| OnceCell::new()).collect() }
    }

    fn piece_with(&self, name: &str) -> Option<&OwnedModule> {
        let index = PIECES.iter().position(|(names, _)| names.contains(&name))?;
        let open = || {
            let piece = OwnedModule::read_lazily(self.module.context(), PIECES[index].1)?;
            piece.set_triple(&self.module.triple());
            piece.set_data_layout_text(&self.module.data_layout_text());
            Some(piece)
        };
        self.opened[index].get_or_init(open).as_ref()
    }

    /// Where there is no overload for halves, this finds the one for floats.
    pub fn find(&self, name: &str, mangled_params: &str) -> Option<LibraryFunction> {
        [mangled_params, &mangled_params.replace("Dh", "f")].into_iter().find_map(|params| {
            let symbol = format!("kerf.cl._Z{}{name}{params}", name.len());
            let function = self.piece_with(name)?.function(&symbol)?;
            Some(LibraryFunction { symbol, signature: function.value_type(), returns: function.return_type() })
        })
    }

    /// Copies these functions, and what they use, into the module.
    pub fn link<'a>(self, wanted: impl Iterator<Item = &'a LibraryFunction>) -> Result<()> {
        let module = self.module;
        let pieces = self.opened.into_iter().filter_map(OnceCell::into_inner).collect::<Option<Vec<_>>>();
        let pieces = pieces.ok_or_else(|| Error::new("cannot read the builtin library: rebuild kerf for this LLVM"))?;
        for function in wanted {
            if module.symbol(&function.symbol).is_none() {
                module.add_function(&function.symbol, function.signature, Linkage::External);
            }
        }
        for piece in pieces {
            module.link_needed(piece).map_err(|why| Error::new(format!("cannot link the builtin library: {why}")))?;
        }
        for function in module.functions() {
            if function.is_defined() && function.name().starts_with("kerf.cl.") {
                make_inlinable(function);
            }
        }
        Ok(())
    }
}

pub fn make_inlinable(function: Function) {
    function.internalize();
    function.remove_attribute(AttrIndex::Function, Attr::NoInline);
    function.add_flag(Attr::AlwaysInline);
}

#[cfg(test)]
mod tests {
    use super::PIECES;
    use crate::builtins::table::{BuiltinKind, TABLE};

    #[test]
    fn each_function_has_a_row() {
        for name in PIECES.iter().flat_map(|(names, _)| *names).filter(|name| !name.starts_with("__")) {
            assert!(TABLE.iter().any(|row| row.kind == BuiltinKind::Math && row.has_name(name)), "{name}");
        }
    }
}
