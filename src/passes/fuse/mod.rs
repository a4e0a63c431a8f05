//! `kerf-fuse`.

mod grid;

use crate::passes::{Action, Definition, Phase};

pub const PASS: Definition = Definition {
    name: "kerf-fuse",
    summary: "",
    options: &[],
    action: Action::Pass(Phase::Early, |session, options| {
        let plans = grid::Plans::build(session.module, options)?;
        let changed = !plans.is_empty();
        plans.apply();
        Ok(changed.into())
    }),
};
