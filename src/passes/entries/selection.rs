//! Chooses what gets an entry point, and checks each one's name and needs.

use std::collections::{HashMap, HashSet};

use super::needs::Needs;
use super::plan;
use crate::analysis::reachability::with_callees;
use crate::kernel::element::{Graph, Kernel, Lines, Model, StreamRequest};
use crate::llvm::{Error, Function, Result, Symbol};
use crate::target::gpu::Gpu;
use crate::target::{self, Target};

pub struct Selection<'a> {
    pub target: &'static Target,
    pub gpu: &'static Gpu,
    pub kernels: Vec<&'a Kernel>,
    pub graphs: Vec<&'a Graph>,
    /// Each with the name of its entry point.
    pub lines: Vec<(String, Lines<'a>)>,
    /// By their placeholders.
    pub requests: HashMap<Function, StreamRequest>,
}

pub fn placeholder_of(kernel: &Kernel) -> Option<Function> {
    kernel.mark()?.expansion
}

pub fn refusal(name: &str) -> impl Fn(Error) -> Error {
    move |error| error.context(format!("'{name}' cannot run on a GPU"))
}

impl<'a> Selection<'a> {
    /// The `wanted` ones, or all. `None` if there are none.
    pub fn of(model: &'a Model, graphs: &'a [Graph], wanted: Option<&[String]>) -> Result<Option<Selection<'a>>> {
        let listed: Option<HashSet<_>> = wanted.map(|names| names.iter().map(String::as_str).collect());
        let is_wanted = |name: &str| listed.as_ref().is_none_or(|listed| listed.contains(name));
        if let Some(function) = model.legacy_functions().find(|function| is_wanted(&function.name())) {
            let message = "is in an early RenderScript form, which only CPUs run; list the other kernels in entries=";
            return Err(Error::new(format!("'{}' {message}", function.name())).at(function.value()));
        }
        // A script's kernel that takes a window has a pointer to elements of no known size, and so no entry point of its own.
        let windowed: HashSet<_> =
            graphs.iter().flat_map(Graph::kernels).filter(|it| it.has_window()).map(|it| it.function).collect();
        // In CUDA and HIP, the launches on streams choose, and their entry points have the names of their stubs.
        let requests: HashMap<_, _> =
            StreamRequest::all(model.module).into_iter().map(|it| (it.placeholder, it)).collect();
        let is_requested = |placeholder: Option<Function>| placeholder.is_some_and(|it| requests.contains_key(&it));
        let is_chosen =
            |name: &str, placeholder| if requests.is_empty() { is_wanted(name) } else { is_requested(placeholder) };
        let kernels = model
            .kernels
            .iter()
            .filter(|it| is_chosen(&it.name, placeholder_of(it)) && !windowed.contains(&it.function));
        let kernels: Vec<_> = kernels.collect();
        let graphs: Vec<_> = graphs.iter().filter(|it| is_chosen(&it.name, it.placeholder)).collect();
        let name_of = |lines: Lines| match is_requested(Some(lines.placeholder)) {
            true => Some(lines.kernel.name.clone()),
            false => lines.entry_name().filter(|name| is_wanted(name)),
        };
        let lines: Vec<_> = model.lines().into_iter().filter_map(|it| Some((name_of(it)?, it))).collect();

        let mut entries: Vec<(&str, Vec<&Kernel>)> = kernels.iter().map(|&it| (it.name.as_str(), vec![it])).collect();
        entries.extend(graphs.iter().map(|it| (it.name.as_str(), it.kernels().collect())));
        entries.extend(lines.iter().map(|(name, it)| (name.as_str(), vec![it.kernel])));
        let is_done =
            |name: &str| model.has_retired(name) && model.module.function(name).is_some_and(|it| !it.is_local());
        let known: HashSet<_> = entries.iter().map(|(name, _)| *name).collect();
        if let Some(name) = wanted.into_iter().flatten().find(|name| !known.contains(name.as_str()) && !is_done(name)) {
            return Err(Error::new(format!("entries= lists '{name}', which is not an element kernel or a reduction")));
        }
        let Some((_, first)) = entries.first() else { return Ok(None) };
        let Some((target, gpu)) = target::of(model.module).and_then(|target| Some((target, target.gpu?))) else {
            let triple = model.module.triple();
            return Err(
                first[0].error(format!("'{triple}' is not an NVIDIA or AMD GPU; compile for nvptx64 or amdgcn"))
            );
        };

        let (needs, mut names, mut checked) =
            (Needs::new(model, gpu, !requests.is_empty()), HashSet::new(), HashSet::new());
        for (name, parts) in &entries {
            if requests.is_empty() {
                check_name(name, parts[0], model, names.insert(name)).map_err(refusal(name))?;
            }
            for kernel in parts.iter().filter(|kernel| checked.insert(kernel.function)) {
                needs.check(kernel).and_then(|()| plan::check_kernel(kernel, model)).map_err(refusal(name))?;
            }
        }
        Ok(Some(Selection { target, gpu, kernels, graphs, lines, requests }))
    }
}

fn check_name(name: &str, kernel: &Kernel, model: &Model, is_first: bool) -> Result<()> {
    let is_identifier = name.chars().all(|it| it.is_ascii_alphanumeric() || it == '_')
        && name.starts_with(|it: char| !it.is_ascii_digit());
    if !is_identifier || name == "_" {
        return Err(kernel.error("an entry point's name takes only ASCII letters, digits and '_'; rename it"));
    }
    let own = || with_callees(kernel.functions());
    let can_move =
        |symbol: Symbol| symbol.is_local() || symbol.as_function().is_some_and(|function| own().contains(&function));
    if !is_first || !model.module.symbol(name).is_none_or(can_move) {
        return Err(kernel.error("its entry point's name is taken; rename one of the two"));
    }
    Ok(())
}
