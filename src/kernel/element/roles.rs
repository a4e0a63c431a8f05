//! A generated function replaces its placeholder or declaration, which therefore may have no other role.

use super::*;

pub(super) fn check(model: &Model) -> Result<()> {
    let loops = model.kernels.iter().map(Kernel::expansion).chain(model.legacy_functions().map(Symbolic::expansion_of));
    let combiners = model.kernels.iter().filter_map(|kernel| match &kernel.reduction()?.combiner {
        Combiner::Wanted(symbol) => Some(symbol.clone()),
        Combiner::Defined(_) | Combiner::Borrowed => None,
    });
    let mut placeholders: Vec<_> = model.plans.iter().map(|plan| plan.expansion).collect();
    let mut declarations = Vec::new();
    for symbol in loops.chain(combiners) {
        match symbol {
            Symbolic::Placeholder(stub, _) => placeholders.push(stub),
            Symbolic::Named(name) => declarations.extend(model.module.function(&name).filter(|it| !it.is_defined())),
            Symbolic::Internal(_) => {}
        }
    }

    let mut taken: HashSet<_> =
        model.kernels.iter().map(|kernel| kernel.function).chain(model.legacy_functions()).collect();
    if let Some(stub) = placeholders.into_iter().find(|&stub| !taken.insert(stub)) {
        let cause = format!("the placeholder '{}' stands for two things, so a mark is damaged", stub.name());
        return Err(marks::damaged(&cause).at(stub.value()));
    }
    // Reductions that share an accumulator share its generated functions too, so these may repeat.
    let Some(function) = declarations.into_iter().find(|function| taken.contains(function)) else { return Ok(()) };
    let message = format!("'{}' has the name of a function that kerf generates; rename it", function.name());
    Err(Error::new(message).at(function.value()))
}
