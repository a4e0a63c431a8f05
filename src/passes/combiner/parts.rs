//! Splits a fold of `kerf.h` into parts whose join is exactly what the plain loop gives.
//!
//! A *part* starts empty, with each component at its identity, so that the initial value counts once. Parts that hold
//! consecutive runs of elements are *appended* in order, which is right for every fold.
//!
//! Vector lanes and GPU threads take interleaved elements instead. That makes no difference to a sum, but "the first
//! of equal minima" then depends on positions that the data need not hold. So a part has hidden fields after the data:
//!
//! - A selection's **rank** is the position of the element that it holds, counted from 1. It is 0 in an empty part.
//!   Interleaved parts are *merged* by treating the one of lower rank as the earlier.
//! - Its **restart** is the rank of the last element that was taken whatever the key held, as `old < v ? old : v` takes
//!   a NaN. Other lanes cannot forget what they saw before that, so the merged part is not *exact*, and the loop goes
//!   over those elements again in order. So it does if a float product leaves the normal range.
//!
//! A float key with no payload shows its position only in the sign of a zero. On a CPU it goes without a rank, which
//! would double the loop's work, and merging counts it as a restart if both zeros meet.
//!
//! A table of selections would need a rank for each entry. Its parts stay *contiguous* instead.

use super::join::{self, TableEntry, for_each_entry};
use super::layout::{Hidden, PartLayout};
use super::ranks;
use crate::analysis::fold::{Column, Component, Fold, Operation, Selection};
use crate::kernel::element::{Kernel, Memory, Parts, Reduction, Split, Symbolic};
use crate::llvm::{Attr, Attributed, Builder, FloatPredicate, Function, IntPredicate, Type, Value};

/// The mask of `llvm.is.fpclass` for normal numbers of either sign.
const NORMAL: u32 = 0x108;

struct Splitter<'a> {
    kernel: &'a Kernel,
    reduction: &'a Reduction,
    fold: &'a Fold,
    layout: &'a PartLayout,
}

pub fn apply(kernel: &Kernel, reduction: &Reduction, combiner: &Symbolic, fold: Fold, layout: PartLayout) {
    let splitter = Splitter { kernel, reduction, fold: &fold, layout: &layout };
    let context = kernel.function.context();
    let helper =
        |role: &str, ty: Type| Symbolic::Internal(format!("{}.{role}", kernel.name)).define(ty, kernel.function);
    let has_lanes_to_order = |is_wanted: &dyn Fn((&Component, &Hidden)) -> bool| {
        !layout.is_contiguous && fold.components.iter().zip(&layout.hidden).any(is_wanted)
    };

    splitter.define_join(combiner.define(Reduction::combiner_type(context), kernel.function), false);
    let clear = helper("clear", context.void().function(&[context.ptr()]));
    splitter.define_clear(clear);
    let merge = has_lanes_to_order(&|(_, hidden)| hidden.rank.or(hidden.x).or(hidden.restart).is_some()).then(|| {
        let merge = helper("merge", Reduction::combiner_type(context));
        splitter.define_join(merge, true);
        merge
    });
    let is_exact =
        has_lanes_to_order(&|(component, hidden)| hidden.restart.is_some() || is_product(component)).then(|| {
            let is_exact = helper("is_exact", Parts::is_exact_type(context));
            splitter.define_is_exact(is_exact);
            is_exact
        });
    let clock = layout.clock.map(|clock| clock.offsets.first);
    let parts = Parts { size: layout.size, clear, merge, is_exact, clock, is_contiguous: layout.is_contiguous };
    kernel.record_split(&Split::Derived(parts));
    splitter.install_step();
}

fn is_product(component: &Component) -> bool {
    matches!(component, Component::Operation(_, Operation::FloatMultiply))
}

impl Splitter<'_> {
    fn part(&self, function: Function, index: usize, name: &str) -> Memory {
        function.param(index).add_attribute(function.context().no_capture_attribute());
        Memory::at(function.param(index).named(name), self.layout.size, self.reduction.align.max(Parts::ALIGN))
    }

    fn components(&self) -> impl Iterator<Item = (&Component, Hidden)> {
        self.fold.components.iter().zip(self.layout.hidden.iter().copied())
    }

    fn define_clear(&self, function: Function) {
        let (builder, part) = (&Builder::define(function), self.part(function, 0, "part"));
        builder.memset_zero(part.address, part.size, part.align);
        let initializer = self.reduction.initializer.filter(|_| self.fold.reads_constants);
        if let Some(initializer) = initializer {
            builder.call(initializer, &[part.address]);
        }
        let fill = |column: Column, value: Value| {
            if initializer.is_some() || !value.is_zero() {
                for_each_entry(builder, column, [part], |[entry]| entry.store(column, value));
            }
        };
        for component in &self.fold.components {
            match component {
                Component::Operation(column, operation) => {
                    fill(*column, join::identity(builder, *operation, column.ty))
                }
                Component::Selection(Selection { key, rule, payloads, .. }) => {
                    fill(*key, rule.map_or(key.ty.zero(), |rule| join::weakest_key(builder, rule, key.ty)));
                    for payload in payloads {
                        fill(payload.column, payload.column.ty.zero());
                    }
                }
            }
        }
        builder.ret_void();
    }

    /// Appends the other part, or merges it.
    fn define_join(&self, function: Function, are_interleaved: bool) {
        let builder = &Builder::define(function);
        let parts = [self.part(function, 0, "accum"), self.part(function, 1, "other")];
        for (component, hidden) in self.components() {
            for_each_entry(builder, component.key(), parts, |[own, other]| match component {
                Component::Operation(column, operation) => {
                    let identity = join::identity(builder, *operation, column.ty);
                    own.update(*column, *operation, other.load(*column), other, identity);
                }
                Component::Selection(selection) => join_selection(selection, hidden, own, other, are_interleaved),
            });
        }
        builder.ret_void();
    }

    fn define_is_exact(&self, function: Function) {
        let builder = &Builder::define(function);
        let part = TableEntry { builder, data: self.part(function, 0, "part"), index: builder.i64(0) };
        let first = function.param(1).named("first");
        let mut conditions = Vec::new();
        for (component, hidden) in self.components() {
            // There is nothing to forget at the first element, which `if (x == 0 || v < old)` restarts at.
            if let Some(restart) = hidden.restart {
                let restart = builder.zext_or_trunc(part.load(restart), first.ty());
                conditions.push(builder.icmp(IntPredicate::ULE, restart, first));
            }
            if is_product(component) {
                let product = part.load(component.key());
                conditions.push(builder.intrinsic("llvm.is.fpclass", &[product.ty()], &[product, builder.i32(NORMAL)]));
            }
        }
        builder.ret(builder.zext_or_trunc(builder.all(conditions), function.return_type()));
    }

    /// Puts the step in the place of the header's thunk, in fused kernels too.
    fn install_step(&self) {
        let (step, thunk) = (self.fold.step, self.kernel.function);
        // Without optimisation the user's own function does as well, and a debugger can follow it.
        if thunk.has(Attr::OptNone) && self.layout.size == self.reduction.size {
            return step.erase();
        }
        ranks::track(self.fold, self.layout, self.reduction);
        self.fold.make_step_general();
        step.set_linkage(thunk.linkage());
        step.copy_visibility_from(*thunk);
        step.supplant(thunk);
    }
}

fn join_selection(selection: &Selection, hidden: Hidden, own: TableEntry, other: TableEntry, are_interleaved: bool) {
    let (builder, key) = (own.builder, selection.key);
    let is_above =
        |column: Column, entry: TableEntry, bound: Value| builder.icmp(IntPredicate::UGT, entry.load(column), bound);
    // Whether the plain loop would end with what the later part holds.
    let replaces = |later: TableEntry, earlier: TableEntry| {
        let wins = |rule| join::wins(builder, rule, later.load(key), earlier.load(key));
        let mut replaces = selection.rule.map_or(builder.context().i1().all_ones(), wins);
        if let Some(rank) = hidden.rank {
            replaces = builder.and(replaces, is_above(rank, later, rank.ty.zero()));
        } else if selection.can_restart() {
            // Unless it has restarted, a part that holds a NaN is empty.
            replaces = builder.and(replaces, builder.fcmp(FloatPredicate::ORD, later.load(key), later.load(key)));
        }
        if let Some(restart) = hidden.restart.filter(|_| selection.can_restart()) {
            // The ranks of different rows are not comparable, but there any restart is a later one.
            let since = hidden.rank.filter(|_| are_interleaved).map_or(restart.ty.zero(), |rank| earlier.load(rank));
            replaces = builder.or(replaces, is_above(restart, later, since));
        }
        replaces
    };
    let takes = match hidden.rank.or(hidden.x).filter(|_| are_interleaved) {
        Some(rank) => {
            let is_earlier = is_above(rank, own, other.load(rank));
            builder.select(is_earlier, builder.not(replaces(own, other)), replaces(other, own))
        }
        None => replaces(other, own),
    };
    if let Some(restart) = hidden.restart {
        let mut latest = builder.umax(own.load(restart), other.load(restart));
        if are_interleaved && hidden.rank.is_none() {
            latest = builder.select(are_both_zeros(key, own, other), restart.ty.all_ones(), latest);
        }
        own.store(restart, latest);
    }
    own.take_if(takes, other, selection.columns().into_iter().chain(hidden.rank));
}

/// Whether one key is +0 and the other -0.
fn are_both_zeros(key: Column, own: TableEntry, other: TableEntry) -> Value {
    let builder = own.builder;
    let bits = Column { ty: builder.context().int(8 * key.bytes as u32), ..key };
    let are_equal = builder.fcmp(FloatPredicate::OEQ, own.load(key), other.load(key));
    builder.and(are_equal, builder.icmp(IntPredicate::NE, own.load(bits), other.load(bits)))
}
