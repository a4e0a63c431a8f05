//! The embedded bitcode library, of which only the functions that a module needs are ever parsed.

use std::cell::OnceCell;

use crate::llvm::{Error, Function, Linkage, Module, OwnedModule, Result, Type};

/// Modules of bitcode, each with the names of its builtins.
static PIECES: &[(&[&str], &[u8])] = include!(concat!(env!("OUT_DIR"), "/builtins.rs"));

pub struct Library {
    module: Module,
    /// One for each piece, once it has been asked for. `None` if it cannot be read.
    opened: Vec<OnceCell<Option<OwnedModule>>>,
}

/// A function that the library has.
pub struct Entry {
    symbol: String,
    signature: Type,
    pub returns: Type,
}

impl Entry {
    /// The module's copy, once [`Library::link`] has made it.
    pub fn linked(&self, module: Module) -> Function {
        module.function(&self.symbol).expect("the entry was linked")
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
    pub fn find(&self, name: &str, mangled_params: &str) -> Option<Entry> {
        [mangled_params, &mangled_params.replace("Dh", "f")].into_iter().find_map(|params| {
            let symbol = format!("kerf.cl._Z{}{name}{params}", name.len());
            let function = self.piece_with(name)?.function(&symbol)?;
            Some(Entry { symbol, signature: function.value_type(), returns: function.return_type() })
        })
    }

    /// Copies these entries, and what they use, into the module.
    pub fn link<'a>(self, entries: impl Iterator<Item = &'a Entry>) -> Result<()> {
        let module = self.module;
        let pieces = self.opened.into_iter().filter_map(OnceCell::into_inner).collect::<Option<Vec<_>>>();
        let pieces = pieces.ok_or_else(|| Error::new("cannot read the builtin library: rebuild kerf for this LLVM"))?;
        for entry in entries {
            if module.symbol(&entry.symbol).is_none() {
                module.add_function(&entry.symbol, entry.signature, Linkage::External);
            }
        }
        for piece in pieces {
            module.link_needed(piece).map_err(|why| Error::new(format!("cannot link the builtin library: {why}")))?;
        }
        let copies =
            module.functions().filter(|function| function.is_defined() && function.name().starts_with("kerf.cl."));
        copies.for_each(super::make_inlinable);
        Ok(())
    }
}
