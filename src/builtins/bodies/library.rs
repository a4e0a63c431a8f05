//! The embedded bitcode library, of which only the functions that a module needs are ever parsed.

use std::cell::OnceCell;

use crate::llvm::{Attr, AttrIndex, Attributed, Error, Function, Linkage, Module, OwnedModule, Result, Type};

/// Modules of bitcode, each with the names of its builtins.
static PIECES: &[(&[&str], &[u8])] = include!(concat!(env!("OUT_DIR"), "/builtins.rs"));

/// The last piece, which is libclc's, with its tables in address space 0.
static FLAT_MATH: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/flat-math.bc"));

/// Of every symbol in the library.
pub const PREFIX: &str = "kerf.cl.";

pub fn symbol_of(name: &str, mangled_params: &str) -> String {
    format!("{PREFIX}_Z{}{name}{mangled_params}", name.len())
}

pub struct Library {
    module: Module,
    is_flat: bool,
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
        Library { module, is_flat: false, opened: PIECES.iter().map(|_| OnceCell::new()).collect() }
    }

    /// For a target that does not number its address spaces as SPIR does.
    pub fn flat(module: Module) -> Library {
        Library { is_flat: true, ..Library::new(module) }
    }

    fn piece_with(&self, name: &str) -> Option<&OwnedModule> {
        let index = PIECES.iter().position(|(names, _)| names.contains(&name))?;
        let open = || {
            let bitcode = if self.is_flat && index == PIECES.len() - 1 { FLAT_MATH } else { PIECES[index].1 };
            let piece = OwnedModule::read_lazily(self.module.context(), bitcode)?;
            piece.set_triple(&self.module.triple());
            piece.set_data_layout_text(&self.module.data_layout_text());
            Some(piece)
        };
        self.opened[index].get_or_init(open).as_ref()
    }

    /// Where there is no overload for halves, this finds the one for floats.
    pub fn find(&self, name: &str, mangled_params: &str) -> Option<LibraryFunction> {
        let overloads = [mangled_params, &mangled_params.replace("Dh", "f")];
        overloads.into_iter().find_map(|params| self.find_symbol(&symbol_of(name, params)))
    }

    pub fn find_symbol(&self, symbol: &str) -> Option<LibraryFunction> {
        let mangled = symbol.strip_prefix(PREFIX)?.strip_prefix("_Z")?;
        let (length, rest) = mangled.split_at(mangled.find(|character: char| !character.is_ascii_digit())?);
        let function = self.piece_with(rest.get(..length.parse().ok()?)?)?.function(symbol)?;
        Some(LibraryFunction {
            symbol: symbol.to_owned(),
            signature: function.value_type(),
            returns: function.return_type(),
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
            if function.is_defined() && function.name().starts_with(PREFIX) {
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
