//! Removes the functions and tables that the pass left without a use: inlined callees, and what only drafts needed.

use std::collections::HashSet;

use crate::kernel::grid::GridKernel;
use crate::llvm::{Module, Symbol};

/// Whatever has no use before the pass is not the pass's to remove.
pub fn unused_symbols(module: Module) -> HashSet<Symbol> {
    module.symbols().filter(|&symbol| is_garbage(symbol)).collect()
}

/// Removes the unused symbols that are neither kernels nor `spared`.
pub fn sweep(module: Module, mut spared: HashSet<Symbol>) {
    spared.extend(GridKernel::all(module).map(|kernel| *kernel.function));
    let mut pending: Vec<_> = module.functions().collect();
    while let Some(function) = pending.pop() {
        if !spared.contains(&function) && is_garbage(*function) {
            // It may be pending a second time, and must not be looked at once it is gone.
            spared.insert(*function);
            pending.extend(function.callees());
            function.erase();
        }
    }
    for global in module.globals().filter(|global| !spared.contains(global) && is_garbage(**global)) {
        global.erase();
    }
}

fn is_garbage(symbol: Symbol) -> bool {
    (symbol.is_local() || !symbol.is_defined()) && !symbol.is_referenced()
}
