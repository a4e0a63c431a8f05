//! Arrays that several kernels own, or that another module can name.
//!
//! Such an array has a different address in each kernel's arena, so each kernel gets its own copies of the helpers that
//! lead to one. That costs nothing at run time, unlike a table of offsets. It is right because local memory belongs to
//! one launch: it is enough that all code which runs under a kernel agrees on the address. The originals stay for as
//! long as anything else can reach them.

use std::collections::{HashMap, HashSet};

use indexmap::{IndexMap, IndexSet};

use crate::analysis::layout::KernelLayout;
use crate::analysis::layout::reach::{AddressTakers, Reaches, callee_of, is_named, may_be_called_indirectly};
use crate::kernel::grid::{GridKernels, section};
use crate::llvm::graph::reach;
use crate::llvm::{
    CallingConvention, Error, Function, Global, Linkage, Module, Result, Symbol, Value, substitute_constants,
};

pub struct Sharing {
    kernels: GridKernels,
    arrays: IndexSet<Global>,
    /// For each kernel, the functions to copy.
    helpers: IndexMap<Function, Vec<Function>>,
}

impl Sharing {
    /// Takes each kernel with its shared arrays.
    pub fn plan<'a>(module: Module, kernels: impl Iterator<Item = (&'a KernelLayout, Vec<Global>)>) -> Result<Sharing> {
        let kernels: Vec<_> = kernels.filter(|(_, arrays)| !arrays.is_empty()).collect();
        let arrays: IndexSet<_> = kernels.iter().flat_map(|(_, arrays)| arrays).copied().collect();
        let mut helpers = IndexMap::new();
        if !arrays.is_empty() {
            let (users, exposure) = (Users::of(&arrays), Exposure::of(module));
            let affected = with_callers(users.functions.clone());
            for (layout, arrays) in kernels {
                let kernel = layout.kernel.function;
                for &array in &arrays {
                    exposure.check(layout, array)?;
                }
                users.check(layout)?;
                let copied = helpers_of(kernel, &affected);
                if let Some(helper) = copied.iter().find(|helper| helper.has_computed_jump()) {
                    let cause =
                        format!("'{}' cannot be copied; replace its computed goto with a switch", helper.name());
                    return Err(refusal(kernel, arrays[0], &cause));
                }
                log::debug!("'{}' shares arrays, and gets its own copies of {} helpers", kernel.name(), copied.len());
                helpers.insert(kernel, copied);
            }
        }
        Ok(Sharing { kernels: GridKernels::of(module), arrays, helpers })
    }

    pub fn covers(&self, array: Global) -> bool {
        self.arrays.contains(&array)
    }

    /// Takes each kernel's arrays with their new addresses.
    pub fn apply(self, addresses: &HashMap<Function, Vec<(Value, Value)>>) {
        // One kernel may call another, so every copy is made before any kernel changes.
        let copy_all = |(&kernel, helpers): (_, &Vec<Function>)| -> (Function, IndexMap<_, _>) {
            (kernel, helpers.iter().map(|&helper| (helper, copy_for(helper, kernel, &self.kernels))).collect())
        };
        let all_copies: Vec<_> = self.helpers.iter().map(copy_all).collect();
        for (kernel, copies) in all_copies {
            let bodies: Vec<_> = copies.values().copied().chain([kernel]).collect();
            substitute_constants(&bodies, addresses[&kernel].iter().copied());
            for call in bodies.into_iter().flat_map(Function::calls) {
                if let Some(&copy) = callee_of(call).and_then(|callee| copies.get(&callee)) {
                    call.set_callee(copy);
                    call.set_calling_convention(copy.calling_convention());
                }
            }
        }
        erase_unused(self.helpers.into_values().flatten().collect(), &self.kernels);
        for array in self.arrays {
            if is_discardable(*array) && !array.is_referenced() {
                array.erase();
            }
        }
    }
}

fn refusal(kernel: Function, array: Global, cause: &str) -> Error {
    let message = format!("cannot give kernel '{}' its own '{}': {cause}", kernel.name(), array.name());
    Error::new(message).at(kernel.value())
}

/// The variables that code can reach without a direct call from a kernel. No copy would be what runs there.
struct Exposure {
    by_pointer: HashSet<Global>,
    by_other_modules: HashSet<Global>,
}

impl Exposure {
    fn of(module: Module) -> Exposure {
        let (mut reaches, kernels) = (Reaches::new(module), GridKernels::of(module));
        let helpers = || module.functions().filter(|&function| !kernels.contains(function));
        let is_exported = |function: &Function| {
            let takers = AddressTakers::of(function.value());
            !function.is_local() || takers.by_program || takers.by_used_list
        };
        let by_pointer =
            reaches.of(helpers().filter(|&function| may_be_called_indirectly(function, &kernels))).variables;
        let by_other_modules = reaches.of(helpers().filter(is_exported)).variables;
        let named = module.globals().filter(|&variable| is_named(variable));
        Exposure {
            by_pointer: by_pointer.into_iter().collect(),
            by_other_modules: named.chain(by_other_modules).collect(),
        }
    }

    fn check(&self, layout: &KernelLayout, array: Global) -> Result<()> {
        let cause = if layout.reach.calls_indirectly && self.by_pointer.contains(&array) {
            let otherwise = if is_named(array) { ", or internalize the array if no other kernel uses it" } else { "" };
            format!("it calls through a pointer, which may lead to that array; make the call direct{otherwise}")
        } else if layout.reach.calls_indirectly && self.by_other_modules.contains(&array) {
            "it calls through a pointer, which another module may aim at that array; link and internalize first".into()
        } else if let Some(callee) = layout.reach.external.first().filter(|_| self.by_other_modules.contains(&array)) {
            format!(
                "it calls '{}', which may reach that array from another module; link and internalize first",
                callee.name()
            )
        } else {
            return Ok(());
        };
        Err(refusal(layout.kernel.function, array, &cause))
    }
}

/// What mentions the shared arrays.
#[derive(Default)]
struct Users {
    functions: IndexSet<Function>,
    /// Variables whose initialiser has an array's address.
    holders: HashMap<Symbol, Global>,
    alias: Option<(Symbol, Global)>,
}

impl Users {
    fn of(arrays: &IndexSet<Global>) -> Users {
        let (mut users, mut seen) = (Users::default(), HashSet::new());
        let mut pending: Vec<_> = arrays.iter().map(|&array| (array.value(), array)).collect();
        while let Some((value, array)) = pending.pop() {
            for user in value.users().filter(|&user| seen.insert(user)) {
                match (user.as_inst(), user.as_symbol()) {
                    (Some(inst), _) => users.functions.extend([inst.function()]),
                    (_, Some(alias)) if alias.aliasee().is_some() => users.alias = Some((alias, array)),
                    (_, Some(holder)) => users.holders.extend([(holder, array)]),
                    _ => pending.push((user, array)),
                }
            }
        }
        users
    }

    /// An initialiser or an alias has one value for all kernels.
    fn check(&self, layout: &KernelLayout) -> Result<()> {
        let held = layout.reach.variables.iter().find_map(|&holder| Some((*holder, *self.holders.get(&holder)?)));
        let Some((holder, array)) = held.or(self.alias) else { return Ok(()) };
        let cause = format!("its address is the value of '{}'; compute the address in code instead", holder.name());
        Err(refusal(layout.kernel.function, array, &cause))
    }
}

/// These functions, and all that lead to one of them through direct calls.
fn with_callers(functions: IndexSet<Function>) -> IndexSet<Function> {
    let is_name = |user: &Value| user.aliasee().is_some() || user.is_constant() && user.opcode().is_some();
    reach(functions, |callee| {
        let names = reach([callee.value()], |name| name.users().filter(is_name));
        let calls = names.into_iter().flat_map(Value::users).filter_map(Value::as_call);
        calls.filter(move |&call| callee_of(call) == Some(callee)).map(|call| call.function())
    })
}

/// Those of the `affected` functions that the kernel calls, in the order of a breadth-first search.
fn helpers_of(kernel: Function, affected: &IndexSet<Function>) -> Vec<Function> {
    let callees = |caller: Function| caller.calls().filter_map(callee_of).filter(|callee| affected.contains(callee));
    reach([kernel], callees).into_iter().skip(1).collect()
}

fn copy_for(helper: Function, kernel: Function, kernels: &GridKernels) -> Function {
    let copy = helper.clone_as(&format!("{}.{}", helper.name(), kernel.name()));
    // OpenCL lets a kernel call another; the copy is only ever a callee.
    if kernels.contains(copy) {
        let is_spir = copy.calling_convention() == CallingConvention::SPIR_KERNEL;
        copy.set_calling_convention(if is_spir { CallingConvention::SPIR_FUNC } else { CallingConvention::C });
        section::forget_all(copy);
    }
    copy
}

fn is_discardable(symbol: Symbol) -> bool {
    symbol.is_local() || symbol.linkage() == Linkage::LinkOnceODR
}

/// Erases those of the copied helpers that only other such helpers use, cycles included.
fn erase_unused(helpers: IndexSet<Function>, kernels: &GridKernels) {
    let is_needed = |helper: &Function| {
        let is_outside = |user: Value| user.as_inst().is_none_or(|inst| !helpers.contains(&inst.function()));
        !is_discardable(**helper)
            || kernels.contains(*helper)
            || helper.is_referenced() && helper.users().any(is_outside)
    };
    let needed = reach(helpers.iter().copied().filter(is_needed), |helper| {
        let mentioned = helper.instructions().flat_map(|inst| inst.operands()).filter_map(Value::as_function);
        mentioned.filter(|function| helpers.contains(function))
    });
    // They may call each other, so all bodies go before any function does.
    for helper in helpers.difference(&needed) {
        helper.delete_body();
    }
    for helper in helpers.difference(&needed) {
        helper.erase();
    }
}
