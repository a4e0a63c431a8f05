//! Joins the scripts of modules that are linked together. Concatenating their lists would not do.

use indexmap::{IndexMap, IndexSet};

use super::{ForEach, ROOT, Script};

const RELAXED: [&str; 2] = ["rs_fp_relaxed", "rs_fp_imprecise"];

impl Script {
    fn is_relaxed(&self) -> bool {
        self.pragmas.iter().any(|(key, _)| RELAXED.contains(&key.as_str()))
    }

    /// This script's slots keep their numbers, and `other`'s follow. Returns the new slot of each of its kernels.
    pub fn merge(&mut self, other: Script) -> Vec<usize> {
        let stays_relaxed = self.is_relaxed() && other.is_relaxed();
        for pragma in other.pragmas {
            if !self.pragmas.contains(&pragma) {
                self.pragmas.push(pragma);
            }
        }
        // One script's relaxed floating point must not spread to the other.
        self.pragmas.retain(|(key, _)| stays_relaxed || !RELAXED.contains(&key.as_str()));

        let first_slot = self.variables.len() as u32;
        self.object_slots.extend(other.object_slots.iter().map(|slot| first_slot + slot));
        self.variables.extend(other.variables);
        self.invokables.extend(other.invokables);
        let slots = other.kernels.into_iter().map(|kernel| self.adopt(kernel)).collect();
        self.reductions.extend(other.reductions);
        self.simple_reductions.extend(other.simple_reductions);
        self.has_2016_spelling |= other.has_2016_spelling;
        self.threadable = self.threadable.into_iter().chain(other.threadable).reduce(|a, b| a && b);
        slots
    }

    /// Adds another script's kernel, and returns its slot.
    fn adopt(&mut self, kernel: ForEach) -> usize {
        if kernel.is_dummy_root() {
            return 0;
        }
        if kernel.name == ROOT && self.kernels.first().is_some_and(ForEach::is_dummy_root) {
            self.kernels[0] = kernel;
            return 0;
        }
        self.add_kernel(kernel);
        self.kernels.len() - 1
    }

    /// The names of its variables, invokables, kernels and reductions.
    pub fn exported_names(&self) -> impl Iterator<Item = &String> {
        (self.variables.iter().map(|(name, _)| name))
            .chain(&self.invokables)
            .chain(self.kernels.iter().filter(|kernel| !kernel.is_dummy_root()).map(|kernel| &kernel.name))
            .chain(&self.simple_reductions)
            .chain(self.reductions.iter().map(|reduction| &reduction.name))
    }

    /// The symbols that its lists mention.
    pub fn symbol_names(&self) -> IndexSet<String> {
        self.clone().mentions().map(|name| name.clone()).collect()
    }

    /// Makes the lists follow symbols that were renamed. `renames` has the new name for each old one.
    pub fn follow(&mut self, renames: &IndexMap<String, String>) {
        for name in self.mentions() {
            *name = renames.get(name).unwrap_or(name).clone();
        }
    }

    fn mentions(&mut self) -> impl Iterator<Item = &mut String> {
        let reductions = self.reductions.iter_mut().flat_map(|reduce| {
            let optional =
                [&mut reduce.initializer, &mut reduce.combiner, &mut reduce.outconverter, &mut reduce.halter];
            optional.into_iter().flatten().chain([&mut reduce.accumulator])
        });
        (self.variables.iter_mut().map(|(name, _)| name))
            .chain(&mut self.invokables)
            .chain(self.kernels.iter_mut().filter(|kernel| !kernel.is_dummy_root()).map(|kernel| &mut kernel.name))
            .chain(&mut self.simple_reductions)
            .chain(reductions)
    }
}
