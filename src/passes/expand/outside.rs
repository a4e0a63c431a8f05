//! The memory that a map's body touches besides its elements, and what is known of its overlap with the output.

use std::collections::HashSet;

use indexmap::IndexSet;

use crate::analysis::body::ElementBody;
use crate::analysis::effects::{Effects, Storage};
use crate::analysis::origin::{AccessKind, Origins, Root};
use crate::llvm::{Function, Global, Inst, Type, TypeKind};

/// The variables of known size that the body reads or writes. A loop checks that they lie apart from its output.
pub fn sized_globals(effects: &Effects) -> IndexSet<Global> {
    let global = |place: &Storage| if let Storage::Global(global) = *place { Some(global) } else { None };
    effects.reads.keys().chain(effects.writes.keys()).filter_map(global).filter(|&it| has_known_size(it)).collect()
}

fn has_known_size(global: Global) -> bool {
    global.value_type().is_sized() && !is_open_ended(global.value_type())
}

/// Whether the type is, or ends in, an array of no declared length.
fn is_open_ended(ty: Type) -> bool {
    let tails = std::iter::successors(Some(ty), |ty| ty.fields().into_iter().rfind(|field| field.is_aggregate()));
    tails.last().is_some_and(|tail| matches!(tail.kind(), TypeKind::Array { length: 0, .. }))
}

/// Tells a body's accesses to its output from those that cannot meet it.
pub struct Separation<'a> {
    body: ElementBody,
    origins: Origins,
    /// The offsets of the `restrict` pointers in the context.
    restricted: &'a [u64],
}

impl<'a> Separation<'a> {
    pub fn of(function: Function, restricted: &'a [u64]) -> Separation<'a> {
        Separation { body: ElementBody { function }, origins: Origins::of(function), restricted }
    }

    fn is_apart(&self, root: Root) -> bool {
        match root {
            Root::Alloca(_) => true,
            Root::Global(global) => global.is_read_only() || has_known_size(global),
            Root::Argument(param) => Storage::Param(param.index()) == self.body.context(),
            Root::Opaque(value) if let Some(call) = value.as_call() => {
                call.is_intrinsic("llvm.threadlocal.address") && call.arg(0).as_global().is_some_and(has_known_size)
            }
            Root::Opaque(value) if let Some(load) = value.as_load() => {
                let (base, offset) = load.address().strip_constant_offset(self.body.function.module().data_layout());
                base.as_param().is_some_and(|it| Storage::Param(it.index()) == self.body.context())
                    && self.restricted.contains(&(offset as u64))
            }
            Root::Opaque(_) | Root::Null(_) => false,
        }
    }

    /// The instructions that may read another element's output, in order.
    pub fn open_reads(&self) -> Vec<Inst> {
        let is_settled = |root: Root| matches!(root, Root::Argument(_)) || self.is_apart(root);
        let reads = self.origins.accesses().iter().filter(|access| access.kind != AccessKind::Write);
        reads.filter(|it| !self.origins.roots([it.address]).into_iter().all(is_settled)).map(|it| it.inst).collect()
    }

    pub fn open_loads(&self) -> HashSet<Inst> {
        self.open_reads().into_iter().collect()
    }

    /// Tells LLVM, so that loads can leave the loop, or pass the stores in it.
    pub fn annotate(&self) {
        let context = self.body.function.context();
        let scopes = context.md_tuple(&[context.md_identity(&[context.md_identity(&[])])]);
        for access in self.origins.accesses().iter().filter(|access| access.inst.as_call().is_none()) {
            let roots = self.origins.roots([access.address]);
            if roots == [Root::Argument(self.body.function.param(0))] {
                access.inst.set_metadata("alias.scope", scopes);
            } else if roots.into_iter().all(|root| self.is_apart(root)) {
                access.inst.set_metadata("noalias", scopes);
            }
        }
    }
}
