//! Removes the functions and tables that the pass left without a use: inlined callees, and what only drafts needed.

use std::collections::HashSet;

use crate::kernel::grid::GridKernel;
use crate::llvm::{Module, Symbol};

pub struct Sweeper {
    module: Module,
    /// What had no use to begin with is not the pass's to remove.
    unused_before: HashSet<Symbol>,
}

fn is_garbage(symbol: Symbol) -> bool {
    (symbol.is_local() || !symbol.is_defined()) && !symbol.is_referenced()
}

impl Sweeper {
    pub fn new(module: Module) -> Sweeper {
        Sweeper { module, unused_before: module.symbols().filter(|&symbol| is_garbage(symbol)).collect() }
    }

    pub fn sweep(self) {
        let mut settled = self.unused_before;
        settled.extend(GridKernel::all(self.module).map(|kernel| *kernel.function));
        let mut pending: Vec<_> = self.module.functions().collect();
        while let Some(function) = pending.pop() {
            if !settled.contains(&function) && is_garbage(*function) {
                settled.insert(*function);
                pending.extend(function.callees());
                function.erase();
            }
        }
        for global in self.module.globals().filter(|global| !settled.contains(global) && is_garbage(**global)) {
            global.erase();
        }
    }
}
