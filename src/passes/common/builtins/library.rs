//! The embedded bitcode library, of which only the functions that a module needs are ever parsed.

use crate::llvm::{Error, Function, Linkage, Module, OwnedModule, Result, Type};

static BITCODE: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/builtins.bc"));

pub struct Library(OwnedModule);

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
    pub fn open(module: Module) -> Result<Library> {
        let library = OwnedModule::read_lazily(module.context(), BITCODE);
        let library =
            library.ok_or_else(|| Error::new("cannot read the builtin library: rebuild kerf for this LLVM"))?;
        library.set_triple(&module.triple());
        library.set_data_layout_text(&module.data_layout_text());
        Ok(Library(library))
    }

    /// Where there is no overload for halves, this finds the one for floats.
    pub fn find(&self, name: &str, mangled_params: &str) -> Option<Entry> {
        [mangled_params, &mangled_params.replace("Dh", "f")].into_iter().find_map(|params| {
            let symbol = format!("kerf.cl._Z{}{name}{params}", name.len());
            let function = self.0.function(&symbol)?;
            Some(Entry { symbol, signature: function.value_type(), returns: function.return_type() })
        })
    }

    /// Copies these entries, and what they use, into the module.
    pub fn link<'a>(self, module: Module, entries: impl Iterator<Item = &'a Entry>) -> Result<()> {
        for entry in entries {
            if module.symbol(&entry.symbol).is_none() {
                module.add_function(&entry.symbol, entry.signature, Linkage::External);
            }
        }
        module.link_needed(self.0).map_err(|why| Error::new(format!("cannot link the builtin library: {why}")))?;
        let copies =
            module.functions().filter(|function| function.is_defined() && function.name().starts_with("kerf.cl."));
        copies.for_each(super::make_inlinable);
        Ok(())
    }
}
