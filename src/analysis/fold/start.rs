//! What is known of a reduction's initial value.

use super::model::Column;
use super::step;
use crate::analysis::body;
use crate::kernel::element::Reduction;
use crate::llvm::{Error, Optimizer, Result, Scratch, Value};

/// A longer table is not evaluated.
const MAX_ENTRIES: u64 = 256;

pub struct Start<'a> {
    pub reduction: &'a Reduction,
    pub optimizer: &'a Optimizer,
}

impl<'a> Start<'a> {
    /// Fails if the initializer keeps the data's address, so that the data cannot move.
    pub fn check_can_move(&self) -> Result<()> {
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

    /// Whether each field of the column is known to start as this number.
    pub fn is(&self, column: Column, number: u8) -> bool {
        self.value(column).is_some_and(|value| {
            value.as_u64() == Some(number.into())
                || value.as_f64() == Some(number.into())
                || (number == 0 && value.is_zero())
        })
    }

    /// The constant that each field of the column starts as, if there is one.
    pub fn value(&self, column: Column) -> Option<Value> {
        let Some(initializer) = self.reduction.initializer else { return Some(column.ty.zero()) };
        if column.offsets.count > MAX_ENTRIES {
            return None;
        }
        let _scratch = Scratch::new(initializer.module());
        let all = column.ty.array(column.offsets.count);
        let builder = body::start_probe(initializer, all.function(&[]));
        let data = self.reduction.fresh(&builder);
        let values = column.fields().map(|field| data.load(&builder, field.ty, field.offsets.first)).enumerate();
        builder.ret(values.fold(all.poison(), |array, (index, value)| builder.insert_value(array, value, index)));
        let values = body::evaluate(builder.function(), self.optimizer)?;
        let first = values.member(0).filter(|it| !it.is_undefined())?;
        if values.members().all(|value| value == first) { Some(first) } else { None }
    }
}
