//! clspv's form: launch values are loads from variables that its SPIR-V writer recognises by name.

pub mod push_constants;

use super::primitives::LaunchVariable;
use super::queries::{Query, Read, loaded_place};
use crate::llvm::{Context, Linkage, Module, Type, Value};

/// clspv's own address spaces.
const INPUT: u32 = 5;
const MODULE_PRIVATE: u32 = 8;

pub struct Variable {
    pub query: Query,
    pub name: &'static str,
    lanes: u32,
    address_space: u32,
}

const fn row(query: Query, name: &'static str, lanes: u32, address_space: u32) -> Variable {
    Variable { query, name, lanes, address_space }
}

pub const VARIABLES: &[Variable] = &[
    row(Query::InvocationId, "__spirv_GlobalInvocationId", 3, INPUT),
    row(Query::LocalId, "__spirv_LocalInvocationId", 3, INPUT),
    row(Query::GroupId, "__spirv_WorkgroupId", 3, INPUT),
    row(Query::NumGroups, "__spirv_NumWorkgroups", 3, INPUT),
    row(Query::LocalSize, "__spirv_WorkgroupSize", 3, MODULE_PRIVATE),
    row(Query::GlobalOffset, "__spirv_GlobalOffset", 3, MODULE_PRIVATE),
    row(Query::WorkDim, "__spirv_WorkDim", 1, MODULE_PRIVATE),
    row(Query::MaxSubGroupSize, "__spirv_SubgroupMaxSize", 1, MODULE_PRIVATE),
];

/// clspv does not know these. IR that kerf 0.1.0 lowered has them, and their loads differ between work-items.
const FORMER_VARIABLES: &[Variable] = &[
    row(Query::SubGroupWidth, "__spirv_SubgroupSize", 1, INPUT),
    row(Query::NumSubGroups, "__spirv_NumSubgroups", 1, INPUT),
    row(Query::SubGroupId, "__spirv_SubgroupId", 1, INPUT),
    row(Query::SubGroupLocalId, "__spirv_SubgroupLocalInvocationId", 1, INPUT),
];

impl Variable {
    pub fn of(query: Query) -> Option<&'static Variable> {
        VARIABLES.iter().find(|variable| variable.query == query)
    }

    fn ty(&self, context: Context) -> Type {
        if self.lanes == 1 { context.i32() } else { context.i32().vector(self.lanes) }
    }

    pub fn describe(&self, context: Context) -> LaunchVariable {
        LaunchVariable {
            name: self.name.to_owned(),
            ty: self.ty(context),
            address_space: self.address_space,
            linkage: Linkage::External,
        }
    }
}

/// Whether `kerf-work-items` has brought the module into this form.
pub fn is_form_of(module: Module) -> bool {
    VARIABLES.iter().any(|variable| module.global(variable.name).is_some())
}

/// Recognises a lane of a loaded vector, or the scalar load that the optimiser makes of it.
pub(super) fn recognize(value: Value) -> Option<Read> {
    let (source, lane) = match value.as_extract_element() {
        Some(extract) => (extract.vector(), extract.index().as_u64()?),
        None => (value, 0),
    };
    let (base, offset) = loaded_place(source).filter(|_| value.ty().int_bits() == Some(32))?;
    let (global, offset) = (base.as_global()?, offset.checked_add(lane.checked_mul(4)?)?);
    let name = global.name();
    let (query, lanes, offset) = match VARIABLES.iter().chain(FORMER_VARIABLES).find(|variable| variable.name == name) {
        Some(variable) => (variable.query, variable.lanes, offset),
        None => push_constants::member_at(global, offset).map(|(query, offset)| (query, 3, offset))?,
    };
    let dimension = (0..lanes).find(|&dimension| u64::from(4 * dimension) == offset)?;
    Some(if lanes == 1 { Read::scalar(query) } else { Read::along(query, dimension as usize) })
}
