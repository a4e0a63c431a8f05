//! Which lists of named metadata make up a [`Script`], and how it is written back to them.

use super::*;
use crate::llvm::{Context, Metadata, Module};

impl Script {
    pub fn is_in(module: Module) -> bool {
        list_names(module).chain([TYPES]).any(|list| module.has_named_metadata(list))
    }

    pub fn write(&self, module: Module) {
        for (name, nodes) in self.lists(module.context()) {
            module.set_named_metadata(name, &nodes);
        }
    }

    /// The lists that a script holds whole, each with its entries.
    fn lists(&self, context: Context) -> Vec<(&'static str, Vec<Metadata>)> {
        let one = |text: &str| context.md_strings(&[text]);
        let variable = |(name, ty): &(String, Option<String>)| match ty {
            Some(ty) => context.md_strings(&[name, ty]),
            None => one(name),
        };
        let simple = self.simple_reductions.iter().map(|name| one(name));
        let general = self.reductions.iter().map(|reduce| reduce.to_metadata(context));
        let (reductions, reductions_2016) =
            if self.has_2016_spelling { (simple.collect(), general.collect()) } else { (general.collect(), vec![]) };
        vec![
            (PRAGMAS, self.pragmas.iter().map(|(key, value)| context.md_strings(&[key, value])).collect()),
            (VARIABLES, self.variables.iter().map(variable).collect()),
            (OBJECT_SLOTS, self.object_slots.iter().map(|slot| one(&slot.to_string())).collect()),
            (INVOKABLES, self.invokables.iter().map(|name| one(name)).collect()),
            (KERNEL_NAMES, self.kernels.iter().map(|kernel| one(&kernel.name)).collect()),
            (SIGNATURES, self.kernels.iter().map(|kernel| one(&kernel.signature.0.to_string())).collect()),
            (REDUCTIONS, reductions),
            (REDUCTIONS_2016, reductions_2016),
            (THREADABLE, self.threadable.iter().map(|&yes| one(if yes { "yes" } else { "no" })).collect()),
            (CHECKSUM, self.checksum.iter().map(|checksum| one(checksum)).collect()),
        ]
    }

    /// Takes a script's lists out of a module that is about to be linked into another.
    pub fn erase(module: Module) {
        for list in list_names(module) {
            module.erase_named_metadata(list);
        }
    }
}

/// Those that belong to one script alone, unlike its list of types.
fn list_names(module: Module) -> impl Iterator<Item = &'static str> {
    Script::default().lists(module.context()).into_iter().map(|(name, _)| name).chain([WRAPPER])
}

impl Reduce {
    fn to_metadata(&self, context: Context) -> Metadata {
        let accumulator = context.md_strings(&[&self.accumulator, &self.signature.0.to_string()]);
        let mut fields = vec![context.md_string(&self.name), context.md_string(&self.size.to_string()), accumulator];
        let optional = [&self.initializer, &self.combiner, &self.outconverter, &self.halter];
        fields.extend(optional.map(|name| name.as_ref().map_or(Metadata::NULL, |name| context.md_string(name))));
        while fields.last() == Some(&Metadata::NULL) {
            fields.pop();
        }
        context.md_tuple(&fields)
    }
}
