//! How a target supplies the values from which `kerf-work-items` computes every builtin.

use super::queries::Query;
use crate::llvm::{
    Attr, AttrIndex, Attributed, Builder, Error, Function, Global, Linkage, Module, Result, Type, Value,
};

/// What the host may do at a launch.
#[derive(Clone, Copy, Default)]
pub struct Features {
    pub global_offset: bool,
    /// The offset can change between dispatches of one Vulkan pipeline. Implies `global_offset`.
    pub offset_in_push_constants: bool,
    /// The work-group size need not divide the global size.
    pub non_uniform: bool,
    /// The host says how many dimensions the range has.
    pub work_dim: bool,
}

/// The values that a target has ready. It must supply:
///
/// - `LocalId` and `GroupId`, both within the dispatch;
/// - `LocalSize` or `EnqueuedLocalSize`, and `NumGroups` or `FullGroups`;
/// - `SubGroupWidth` and `SubGroupLocalId`, unless it keeps the calls that need them;
/// - `GlobalOffset` and `WorkDim`, if and only if the [`Features`] have them;
/// - for non-uniform ranges, either `PartialGroupSize` and `GlobalSize`, or what a host that dispatches regions passes:
///   `LocalSize`, `EnqueuedLocalSize`, `GlobalSize`, `NumGroups`, `RegionOffset` and `RegionGroupOffset`.
///
/// Anything else that it supplies is used in place of a formula.
pub trait Primitives {
    fn supplies(&self, query: Query) -> bool;

    /// Whether calls of this builtin stay as they are, since whatever reads the module next lowers them itself.
    fn keeps_calls(&self, _query: Query) -> bool {
        false
    }

    /// Refuses a module in which `needed` cannot be read. It must not edit the module.
    fn check(&self, _module: Module, _needed: &[Query]) -> Result<()> {
        Ok(())
    }

    /// Runs once, after [`Primitives::check`] and before the first read. Returns whether it changed the module.
    fn declare(&self, _module: Module, _needed: &[Query]) -> bool {
        false
    }

    /// A new instruction that gives an unsigned integer of any width. `dimension` is 0 for a query that takes none.
    fn read(&self, builder: &Builder, query: Query, dimension: usize) -> Value;

    /// Runs once, after the last read. Returns whether it changed the module.
    fn finish(&self, _module: Module) -> bool {
        false
    }

    /// The variables of this module that the host must write by name before a launch.
    fn host_variables(&self, _module: Module) -> Vec<&'static str> {
        Vec::new()
    }

    /// The most work-items that a work-group can have along a dimension, if the target fixes that.
    fn max_group_size(&self, _dimension: usize) -> Option<u32> {
        None
    }

    /// The width of an integer that holds the size of any dispatch along one dimension.
    fn grid_bits(&self) -> u32 {
        64
    }

    /// `function` now makes reads, itself or through a callee: drops the attributes which promise that it does not.
    fn admit_reads(&self, function: Function) {
        function.remove_attribute(AttrIndex::Function, Attr::Memory);
        for call in function.call_sites() {
            call.remove_attribute(AttrIndex::Function, Attr::Memory);
        }
    }

    /// Tells the back end each kernel's `reqd_work_group_size`. Returns whether it changed the module.
    fn require_group_sizes(&self, _module: Module, _sizes: &[(Function, [u32; 3])]) -> bool {
        false
    }
}

/// A variable that the host or the driver fills, and finds by its exact name.
pub struct LaunchVariable {
    pub name: String,
    pub ty: Type,
    pub address_space: u32,
    /// That of a new definition.
    pub linkage: Linkage,
}

impl LaunchVariable {
    /// Refuses a module in which the name means something else.
    pub fn check(&self, module: Module) -> Result<()> {
        let Some(symbol) = module.symbol(&self.name) else { return Ok(()) };
        let fits = |global: Global| {
            let is_settable = !global.is_local() && !global.is_read_only() && !global.is_thread_local();
            is_settable && global.value_type() == self.ty && global.address_space() == self.address_space
        };
        if symbol.as_global().is_some_and(fits) {
            return Ok(());
        }
        let LaunchVariable { name, ty, address_space, .. } = self;
        let message = format!(
            "'{name}' clashes with the work-item variable of that name, an external, non-constant {ty} in address \
             space {address_space}; rename it"
        );
        Err(Error::new(message).at(symbol.value()))
    }

    /// Adds it unless it is there. Returns whether that changed the module.
    pub fn declare(&self, module: Module, default: Value) -> bool {
        let existing = module.global(&self.name);
        if existing.is_some_and(|global| !global.is_defined() || global.is_externally_initialized()) {
            return false;
        }
        let global = existing.unwrap_or_else(|| {
            let global = module.add_global(&self.name, self.ty, self.address_space, self.linkage);
            global.set_initializer(default);
            global
        });
        // Otherwise the optimiser folds loads to the initializer once the variable is internalised.
        global.set_externally_initialized();
        true
    }
}
