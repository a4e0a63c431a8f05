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

use super::kernel::Kernel;
use super::marks::{DESCRIBES_MEMBER, MISSING_PLUGIN};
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

impl Launcher {
    pub fn of(kernel: &Kernel) -> Launcher {
        let Some(placeholder) = kernel.mark().and_then(|mark| mark.expansion) else { return Launcher::default() };
        let work = calls_to(placeholder, MISSING_PLUGIN).find_map(WorkRecord::passed_by);
        Launcher { work, restricted: restricted_members(placeholder) }
    }
}

impl WorkRecord {
    fn passed_by(call: Call) -> Option<WorkRecord> {
        let global = call.args().get(4)?.strip_casts().as_global()?;
        let fields = global.initializer()?.ty().fields();
        if fields.len() == 3 && fields.iter().all(|field| field.is_int()) { Some(WorkRecord(global)) } else { None }
    }

    /// `is_exact` says that a reduction gives the same bits however it is cut into parts.
    pub fn write(self, picoseconds: u64, is_exact: bool) {
        let mut fields: Vec<_> = self.0.initializer().into_iter().flat_map(|it| it.members()).collect();
        fields[1] = fields[1].ty().const_int(picoseconds.min(i32::MAX as u64));
        fields[2] = fields[2].ty().const_int(is_exact.into());
        self.0.set_initializer(self.0.value_type().const_aggregate(&fields));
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
