//! Gives each required work-group size its own version of the helpers that depend on it.
//!
//! ```text
//! before:  a<64> -> helper     b<32> -> helper           c<any> -> helper
//! after:   a<64> -> helper.64x1x1     b<32> -> helper.32x1x1     c<any> -> helper
//! ```
//!
//! A helper is *open* if code with an unknown size can reach it: another module, a pointer, or a kernel that requires
//! none. An open helper stays as it is and is copied. Any other goes to the first size that reaches it, and is copied
//! for the rest. Kernels that require the same size share their copies.

use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;

use crate::kernel::grid::GridKernel;
use crate::llvm::graph::reach;
use crate::llvm::{Function, Module};

pub type GroupSize = [u32; 3];

#[derive(Default)]
pub struct Specializations {
    /// The size that the function itself will run with.
    in_place: HashMap<Function, GroupSize>,
    copies: IndexMap<Function, Vec<GroupSize>>,
}

impl Specializations {
    /// `readers` are the functions whose own instructions depend on the size.
    pub fn plan(
        module: Module,
        readers: impl Iterator<Item = Function>,
        is_replaced: impl Fn(&Function) -> bool,
    ) -> Self {
        // First, which functions depend on the size: the readers, and whatever calls them.
        // A library's builtin is about to lose its body, and with it whatever that calls.
        let dependent = reach(readers, |callee| callee.callers().filter(|f| !is_replaced(f)));
        let mut kernels = IndexMap::<GroupSize, Vec<Function>>::new();
        for kernel in GridKernel::all(module).filter(|kernel| dependent.contains(&kernel.function)) {
            // A kernel that is also called runs with its caller's size then.
            if let Some(size) = kernel.required_group_size.filter(|_| kernel.function.call_sites().next().is_none()) {
                kernels.entry(size).or_default().push(kernel.function);
            }
        }

        // Then, which of them are open. A computed jump names its own function's blocks, so that one is never copied.
        let sized: HashSet<_> = kernels.values().flatten().collect();
        let all_kernels: HashSet<_> = GridKernel::all(module).map(|kernel| kernel.function).collect();
        let jumpers: HashSet<_> = dependent.iter().filter(|function| function.has_computed_jump()).collect();
        let is_open = |f: &Function| all_kernels.contains(f) || jumpers.contains(f) || has_unknown_callers(*f);
        let is_entry = |f: &Function| !sized.contains(f) && is_open(f);
        let helpers = |caller: Function| caller.callees().filter(|callee| dependent.contains(callee));
        let open = reach(module.functions().filter(is_entry), helpers);
        let can_copy =
            |helper: Function| helper.is_final() && !all_kernels.contains(&helper) && !jumpers.contains(&helper);

        // Last, each size claims what its kernels reach, or gets a copy. So no version is reached with two sizes.
        let mut versions = Specializations::default();
        for (size, kernels) in &kernels {
            for function in reach(kernels.clone(), |caller| helpers(caller).filter(|&helper| can_copy(helper))) {
                if open.contains(&function) || versions.in_place.contains_key(&function) {
                    log::debug!("'{}' is shared, so group size {size:?} gets a copy", function.name());
                    versions.copies.entry(function).or_default().push(*size);
                } else {
                    log::debug!("'{}' runs only with group size {size:?}", function.name());
                    versions.in_place.insert(function, *size);
                }
            }
        }
        versions
    }

    /// The size of each version that a function will have.
    pub fn sizes_of(&self, function: Function) -> impl Iterator<Item = Option<GroupSize>> {
        let copies = self.copies.get(&function).into_iter().flatten().copied().map(Some);
        copies.chain([self.in_place.get(&function).copied()])
    }

    /// Makes the copies and points calls at them. Returns the size of every function that has just one.
    pub fn apply(self, module: Module) -> HashMap<Function, GroupSize> {
        let (mut sizes, mut copy_for) = (self.in_place, HashMap::new());
        for (original, wanted) in self.copies {
            for size @ [x, y, z] in wanted {
                let copy = original.clone_as(&format!("{}.{x}x{y}x{z}", original.name()));
                copy_for.insert((original, size), copy);
                sizes.insert(copy, size);
            }
        }
        for (function, &size) in module.functions().filter_map(|function| Some((function, sizes.get(&function)?))) {
            for call in function.calls() {
                if let Some(&copy) = call.callee().and_then(|callee| copy_for.get(&(callee, size))) {
                    call.set_callee(copy);
                }
            }
        }
        sizes
    }
}

fn has_unknown_callers(function: Function) -> bool {
    let direct_calls = function.call_sites().filter(|call| call.callee().is_some()).count();
    !function.is_local() || direct_calls < function.uses().count()
}
