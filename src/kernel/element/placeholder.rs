//! What `kerf.h` says in the placeholder of a kernel's loop, which is lost once the loop replaces it.
//!
//! ```text
//! call void @kerf_needs_the_plugin(ptr %info, i32 %x1, i32 %x2, ptr %accumulator, ptr @scale_kerf_work)
//! %table = load ptr, ptr %member
//! call i32 @kerf_describes_member(ptr @format, ptr @indent, ptr @"const float *restrict", ptr @"table", ptr %table)
//! ```
//!
//! A header whose launches pass a single row to the loop leaves out both the fifth argument and the members.

use std::collections::BTreeMap;

use super::marks::{DESCRIBES_MEMBER, MISSING_PLUGIN};
use super::reach::Reach;
use crate::llvm::{Call, Function, Global};

#[derive(Clone, Default)]
pub struct Launcher {
    pub work: Option<WorkRecord>,
    /// The offsets of the `restrict` pointers among the parameters.
    pub restricted: Vec<u64>,
}

/// A `struct kerf_work_`. The launches that read one also tell the loop how many rows to do.
#[derive(Clone, Copy)]
pub struct WorkRecord(Global);

/// What a loop tells its launches.
#[derive(Default)]
pub struct Work {
    /// For one element.
    pub picoseconds: u64,
    /// Whether a reduction gives the same bits however it is cut into parts.
    pub is_exact: bool,
    /// A bit for each input that is read around the element.
    pub windowed: u64,
    /// Whether it must know where in the plane it is, although no kernel asks.
    pub needs_place: bool,
    pub reaches: Vec<Reach>,
}

impl Launcher {
    pub fn of(placeholder: Function) -> Launcher {
        let work = calls_to(placeholder, MISSING_PLUGIN).find_map(WorkRecord::passed_by);
        Launcher { work, restricted: restricted_members(placeholder) }
    }
}

impl WorkRecord {
    fn passed_by(call: Call) -> Option<WorkRecord> {
        let global = call.args().get(4)?.strip_casts().as_global()?;
        let fields = global.initializer()?.ty().fields();
        (fields.len() == 6 && fields.iter().all(|field| field.is_int())).then_some(WorkRecord(global))
    }

    pub fn write(self, work: &Work) {
        let (ty, declared_axes) =
            (self.0.value_type(), self.0.initializer().and_then(|it| it.member(0)?.as_u64()).unwrap_or(0));
        let inputs_with =
            |reach: Reach| (0..).zip(&work.reaches).filter(|(_, it)| **it == reach).map(|(input, _)| 1 << input).sum();
        let (per_row, per_column): (u64, u64) = (inputs_with(Reach::PerRow), inputs_with(Reach::PerColumn));
        let (x, y) = (u64::from(work.needs_place), u64::from(work.needs_place || per_row | per_column != 0));
        let numbers = [
            declared_axes | x | y << 1,
            work.picoseconds.min(i32::MAX as u64),
            work.is_exact.into(),
            per_row,
            per_column,
            work.windowed,
        ];
        self.0.set_initializer(ty.const_aggregate(&numbers.map(|number| ty.field(0).const_int(number))));
        self.0.set_read_only(true);
    }
}

fn calls_to(function: Function, name: &str) -> impl Iterator<Item = Call> {
    function.calls().filter(move |call| call.called_value().name() == name)
}

/// In a union, every pointer at an offset has to be `restrict`.
fn restricted_members(placeholder: Function) -> Vec<u64> {
    let layout = placeholder.module().data_layout();
    let mut members = BTreeMap::new();
    for call in calls_to(placeholder, DESCRIBES_MEMBER) {
        let [_format, _indent, ty, _name, value] = call.args()[..] else { continue };
        let Some(load) = value.as_load().filter(|load| load.ty().is_pointer()) else { continue };
        let (base, offset) = load.address().strip_constant_offset(layout);
        // A virtual base class lies at an offset that is loaded too.
        if base.as_gep().is_none() {
            *members.entry(offset as u64).or_insert(true) &=
                ty.pointee_string().is_some_and(|name| name.ends_with("restrict"));
        }
    }
    members.into_iter().filter(|&(_, is_restricted)| is_restricted).map(|(offset, _)| offset).collect()
}
