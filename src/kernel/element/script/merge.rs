//! Joins the scripts of modules that are linked together. Concatenating their lists would not do.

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
        match self.kernels.first_mut() {
            _ if kernel.is_dummy_root() => return 0,
            Some(first) if first.is_dummy_root() && kernel.name == ROOT => {
                *first = kernel;
                return 0;
            }
            _ => self.add_kernel(kernel),
        }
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

    /// Every mention of a symbol, so that a rename can be followed.
    pub fn symbol_names(&mut self) -> impl Iterator<Item = &mut String> {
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
