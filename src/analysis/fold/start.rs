//! What is known of a reduction's initial value.

use super::{Column, step};
use crate::analysis::body;
use crate::kernel::element::Reduction;
use crate::llvm::{Builder, Error, Linkage, Opcode, Optimizer, Result, Scratch, Value};

/// A longer table is not evaluated.
const MAX_ENTRIES: u64 = 256;

pub struct Start<'a> {
    reduction: &'a Reduction,
    optimizer: &'a Optimizer,
}

impl<'a> Start<'a> {
    pub fn new(reduction: &'a Reduction, optimizer: &'a Optimizer) -> Start<'a> {
        Start { reduction, optimizer }
    }

    /// Fails if the initializer keeps the data's address, so that the data cannot move.
    pub(super) fn check_can_move(&self) -> Result<()> {
        let Some(initializer) = self.reduction.initializer else { return Ok(()) };
        let _scratch = Scratch::new(initializer.module());
        if body::keeps_address(body::probe_of(initializer, self.optimizer)) {
            return Err(Error::new("its initializer keeps the address of the data"));
        }
        Ok(())
    }

    /// Fails unless the initializer may run once more for each part, and gives the same each time.
    pub fn check_is_repeatable(&self) -> Result<()> {
        let Some(initializer) = self.reduction.initializer else { return Ok(()) };
        let _scratch = Scratch::new(initializer.module());
        let probe = body::probe_of(initializer, self.optimizer);
        step::check_effects(probe).map_err(|error| error.context("in its initializer"))
    }

    /// The constant that each field of the column starts as, if there is one.
    pub fn value(&self, column: Column) -> Option<Value> {
        let Some(initializer) = self.reduction.initializer else { return Some(column.ty.zero()) };
        if column.offsets.count > MAX_ENTRIES {
            return None;
        }
        let module = initializer.module();
        let _scratch = Scratch::new(module);
        let all = column.ty.array(column.offsets.count);
        let probe = module.add_function("kerf.probe", all.function(&[]), Linkage::Internal);
        probe.compile_like(initializer);
        let builder = Builder::define(probe);
        let data = self.reduction.fresh(&builder);
        let values = column.fields().map(|field| data.load(&builder, field.ty, field.offsets.first)).enumerate();
        builder.ret(values.fold(all.poison(), |array, (index, value)| builder.insert_value(array, value, index)));
        body::evaluate(probe, self.optimizer);

        let mut returns = probe.instructions().filter(|inst| inst.is(Opcode::Return));
        let values = returns.next().filter(|_| returns.next().is_none())?.operand(0);
        let first = values.member(0).filter(|it| !it.is_undefined())?;
        values.members().all(|value| value == first).then_some(first)
    }
}
