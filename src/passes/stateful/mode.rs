//! What differs between the forms that a promoted access can take. The folder `modes` has a file for each.

use super::plan::{PlannedDraft, PromotionPlan};
use crate::analysis::origin::Access;
use crate::kernel::promotion::Mode;
use crate::llvm::{Function, Optimizer, Result, Value};

/// The methods are in the order in which the pass calls them.
pub trait AddressingMode {
    fn name(&self) -> Mode;

    /// Whether the runtime binds a descriptor to each buffer. Every access that can be exposed and is legal is then
    /// promoted. Otherwise the result is for a stock back end and runtime, and a cost model has the last word.
    fn binds_descriptors(&self) -> bool {
        matches!(self.name(), Mode::Bindful | Mode::Bindless)
    }

    /// The default is the size of Intel's descriptor cache.
    fn default_max_buffers(&self) -> usize {
        32
    }

    /// Whether an argument in the generic address space, as all of CUDA's are, counts as a buffer.
    fn takes_generic_pointers(&self) -> bool {
        false
    }

    /// Fails if the mode cannot be used for this kernel at all.
    fn check_kernel(&self, _kernel: Function) -> Result<()> {
        Ok(())
    }

    /// Whether a `memcpy`, `memmove` or `memset` of this length becomes loads and stores.
    fn expands_transfer(&self, _length: Value) -> bool {
        true
    }

    /// A reason to leave all of a draft's accesses stateless.
    fn refuses_all(&self, _draft: Function) -> Option<&'static str> {
        None
    }

    /// A reason to leave this access stateless.
    fn refuses(&self, _access: Access) -> Option<&'static str> {
        None
    }

    /// How many slots the binding table can have, if there is one.
    fn max_slots(&self) -> Option<u32> {
        None
    }

    /// Whether each promoted buffer gets a hidden argument that names its descriptor.
    fn passes_handles(&self) -> bool {
        false
    }

    /// Gives each of the plan's accesses its new form.
    fn rewrite(&self, draft: &PlannedDraft);

    /// Runs once the draft has become the kernel, and removes at least the old addresses.
    fn clean_up(&self, kernel: Function, plan: &PromotionPlan, optimizer: &Optimizer);
}
