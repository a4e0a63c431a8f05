//! Finds the kernel that a plan means by a name.

use std::collections::HashMap;

use indexmap::{IndexMap, IndexSet};

use super::spelling::{canonical, without_namespaces};
use crate::kernel::fusion::Fusion;
use crate::kernel::grid::{GridKernel, Section};
use crate::kernel::grid_plan::Stub;
use crate::llvm::{Error, Function, Module, Result};

/// The most kernels that an error offers.
const OFFERED: usize = 4;

/// A module's kernels, by each name that a plan may use: the symbol, or the C++ name with or without namespaces and
/// template arguments.
pub struct Kernels {
    pub module: Module,
    by_name: IndexMap<String, Vec<GridKernel>>,
}

/// `image::add<2>` is `image::add` and `<2>`.
fn split_arguments(name: &str) -> (&str, &str) {
    name.split_at(name.find('<').unwrap_or(name.len()))
}

impl Kernels {
    pub fn of(module: Module) -> Kernels {
        let mut by_name: IndexMap<_, Vec<_>> = IndexMap::new();
        for kernel in GridKernel::all(module) {
            let full = canonical(&kernel.function.source_name());
            let (path, arguments) = split_arguments(&full);
            let mut names = IndexSet::from([kernel.function.name()]);
            for path in [path, &without_namespaces(path)] {
                names.extend(["", arguments, &without_namespaces(arguments)].map(|tail| format!("{path}{tail}")));
            }
            for name in names {
                by_name.entry(name).or_default().push(kernel.clone());
            }
        }
        Kernels { module, by_name }
    }

    /// A kernel that is listed in the plan's `KERF_FUSED` comes first, since C++ itself has looked that up.
    pub fn find(&self, name: &str, stub: Option<&Stub>) -> Result<GridKernel> {
        let key = canonical(name);
        let listed = stub.iter().flat_map(|stub| &stub.listed).find(|(spelling, _)| canonical(spelling) == key);
        let symbol = listed.map_or(name.into(), |(_, kernel)| kernel.name());
        let candidates = self.by_name.get(&symbol).or(self.by_name.get(&key)).map_or(&[][..], Vec::as_slice);
        let exact = candidates.iter().find(|kernel| kernel.function.name() == symbol);
        let candidates = exact.map_or(candidates, std::slice::from_ref);
        let function = self.module.function(&symbol).or(candidates.first().map(|kernel| kernel.function));
        Err(Error::new(match (candidates, function) {
            ([] | [_], Some(function)) if is_fused(function) => {
                format!("'{name}' is itself fused; list its stages instead")
            }
            ([only], _) => return Ok(only.clone()),
            ([], Some(function)) if function.is_defined() => format!("'{name}' is a function, not a kernel"),
            ([], _) => format!("there is no kernel '{name}'; {}", self.advice(&key, stub.is_some())),
            (several, _) => format!("several kernels are called '{name}'; name one: {}", offer(several).join(", ")),
        }))
    }

    /// For a name that fits no kernel.
    fn advice(&self, key: &str, has_stub: bool) -> String {
        let (path, arguments) = split_arguments(key);
        // Other instances of the same template, or else names that a slip of the fingers would explain.
        let base = without_namespaces(path).to_lowercase();
        let mut near: Vec<_> = (self.by_name.iter())
            .map(|(name, kernels)| (strsim::osa_distance(&name.to_lowercase(), &base), kernels))
            .filter(|&(distance, _)| distance <= base.len() / 3)
            .collect();
        near.sort_by_key(|&(distance, _)| distance);
        let near = near.into_iter().flat_map(|(_, kernels)| kernels).filter(|kernel| !is_fused(kernel.function));
        let near: IndexMap<_, _> = near.map(|kernel| (kernel.function, kernel.clone())).collect();
        let names = offer(&Vec::from_iter(near.into_values()));

        let mut advice = Vec::new();
        if !names.is_empty() {
            advice.push(format!("did you mean '{}'?", names[..names.len().min(OFFERED)].join("' or '")));
        }
        advice.push(match (arguments.is_empty(), has_stub) {
            (true, false) => "if it is in another file, add that with -kerf-source".into(),
            (true, true) => {
                "list a template after the plan in KERF_FUSED, or add another file with -kerf-source".into()
            }
            (false, true) => "to instantiate a template, list it after the plan in KERF_FUSED".into(),
            (false, false) => "a template must be instantiated, and named with all of its arguments".into(),
        });
        advice.join(" ")
    }
}

fn is_fused(function: Function) -> bool {
    Stub::is(function) || Fusion::is_on(function)
}

/// A name for each that a plan can use. Only their symbols tell overloads apart.
fn offer(kernels: &[GridKernel]) -> Vec<String> {
    let names: Vec<_> =
        kernels.iter().map(|it| it.function.source_name().replace("(anonymous namespace)::", "")).collect();
    let mut counts = HashMap::<_, usize>::new();
    for name in &names {
        *counts.entry(name).or_default() += 1;
    }
    let choose =
        |(name, kernel): (&String, &GridKernel)| if counts[name] == 1 { name.clone() } else { kernel.function.name() };
    names.iter().zip(kernels).map(choose).collect()
}
