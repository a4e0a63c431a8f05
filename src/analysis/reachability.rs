//! What a function reaches.

use indexmap::{IndexMap, IndexSet};

use crate::llvm::graph::reach;
use crate::llvm::{Function, Value};

/// These functions and all that they reach through direct calls, breadth first. Declarations are included.
pub fn with_callees(roots: impl IntoIterator<Item = Function>) -> IndexSet<Function> {
    reach(roots, |function| function.calls().filter_map(|call| call.called_value().as_function()))
}

/// The operands that may hold a symbol's address.
pub fn symbolic_operands(user: Value) -> impl Iterator<Item = Value> {
    user.operands().filter(|it| it.as_symbol().is_some() || (it.is_constant() && it.operand_count() > 0))
}

/// The symbols and constants that some roots mention in any way: by a call, as an address, or in an initializer.
pub struct Mentions {
    /// Breadth first, each with the instruction or constant that first mentioned it.
    first_users: IndexMap<Value, Option<Value>>,
}

impl Mentions {
    pub fn from(roots: impl IntoIterator<Item = Value>) -> Mentions {
        let mut first_users: IndexMap<_, _> = roots.into_iter().map(|root| (root, None)).collect();
        let mut next = 0;
        while let Some((&value, _)) = first_users.get_index(next) {
            let body = value.as_function().into_iter().flat_map(|function| function.instructions());
            for user in body.map(|inst| inst.value()).chain([value]) {
                for operand in symbolic_operands(user) {
                    first_users.entry(operand).or_insert(Some(user));
                }
            }
            next += 1;
        }
        Mentions { first_users }
    }

    pub fn all(&self) -> impl Iterator<Item = Value> {
        self.first_users.keys().copied()
    }

    /// `None` for a root.
    pub fn first_user(&self, value: Value) -> Option<Value> {
        *self.first_users.get(&value)?
    }

    /// A shortest chain from a root to `value`, both included.
    pub fn chain_to(&self, value: Value) -> Vec<Value> {
        let owner = |user: Value| user.as_inst().map_or(user, |inst| inst.function().value());
        let mut chain: Vec<_> = std::iter::successors(Some(value), |&step| self.first_user(step).map(owner)).collect();
        chain.reverse();
        chain
    }
}
