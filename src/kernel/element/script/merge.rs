//! Joins the scripts of modules that are linked together. Concatenating their lists would not do.

use super::{ROOT, Script};

const RELAXED: [&str; 2] = ["rs_fp_relaxed", "rs_fp_imprecise"];

impl Script {
    fn is_relaxed(&self) -> bool {
        self.pragmas.iter().any(|(key, _)| RELAXED.contains(&key.as_str()))
    }

    /// This script's slots keep their numbers, and `other`'s follow.
    pub fn merge(&mut self, other: Script) {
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
        for kernel in other.kernels.into_iter().filter(|kernel| !kernel.is_dummy_root()) {
            match self.kernels.first_mut() {
                Some(first) if first.is_dummy_root() && kernel.name == ROOT => *first = kernel,
                _ => self.add_kernel(kernel),
            }
        }
        self.reductions.extend(other.reductions);
        self.simple_reductions.extend(other.simple_reductions);
        self.has_2016_spelling |= other.has_2016_spelling;
        self.threadable = self.threadable.into_iter().chain(other.threadable).reduce(|a, b| a && b);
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
            .chain(self.kernels.iter_mut().map(|kernel| &mut kernel.name))
            .chain(&mut self.simple_reductions)
            .chain(reductions)
    }
}
