//! Which functions a kernel reaches through direct calls, and by which chain of calls.

use indexmap::IndexMap;

use crate::llvm::{Call, Function};

pub struct Reachable {
    /// Each function, breadth first, with the call that first led to it.
    reached_by: IndexMap<Function, Option<Call>>,
}

impl Reachable {
    pub fn from(roots: impl IntoIterator<Item = Function>) -> Reachable {
        let mut reached_by: IndexMap<_, _> = roots.into_iter().map(|root| (root, None)).collect();
        let mut next = 0;
        while let Some((&function, _)) = reached_by.get_index(next) {
            for call in function.calls() {
                if let Some(callee) = call.called_value().as_function() {
                    reached_by.entry(callee).or_insert(Some(call));
                }
            }
            next += 1;
        }
        Reachable { reached_by }
    }

    /// The roots first; declarations are included.
    pub fn functions(&self) -> impl Iterator<Item = Function> {
        self.reached_by.keys().copied()
    }

    /// The call that first led to `function`; `None` for a root.
    pub fn call_to(&self, function: Function) -> Option<Call> {
        *self.reached_by.get(&function)?
    }

    /// A shortest chain of calls from a root to `function`, both included.
    pub fn chain_to(&self, function: Function) -> Vec<Function> {
        let callers = std::iter::successors(Some(function), |&callee| Some(self.call_to(callee)?.function()));
        callers.collect::<Vec<_>>().into_iter().rev().collect()
    }
}
