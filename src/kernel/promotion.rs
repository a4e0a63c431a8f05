//! What `kerf-stateful` did to a kernel's arguments, as recorded in the module. docs/schema/stateful.json describes it.

use serde::{Deserialize, Serialize};

use super::grid::Section;

/// The most bytes that a 32-bit offset reaches.
pub const MAX_BUFFER_BYTES: u32 = u32::MAX;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Mode {
    Bindful,
    Bindless,
    Amdgpu,
    Offset32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Promotion {
    pub mode: Mode,
    pub promises: Promises,
    /// The size of the binding table, writable images included.
    pub slot_count: u32,
    /// The arguments that have a promoted access or a hidden argument.
    pub buffers: Vec<PromotedBuffer>,
}

impl Section for Promotion {
    const KEY: &str = "stateful";
    const VERSION: u32 = 1;
}

/// What the code relies on and nothing proved.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Promises {
    pub max_buffer_bytes: u32,
    pub positive_offsets: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct PromotedBuffer {
    pub arg: usize,
    pub addressing: Addressing,
    pub slot: Option<u32>,
    pub handle_arg: Option<usize>,
    pub offset_arg: Option<usize>,
    pub base: Base,
    /// False if every promoted offset was proved to fit, whatever the buffer's size.
    pub needs_size_promise: bool,
    /// These three describe the promoted accesses, which no longer name the argument.
    pub read: bool,
    pub written: bool,
    pub atomic: bool,
}

/// Whether the kernel uses the buffer's descriptor, its address, or both.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Addressing {
    #[default]
    Stateless,
    Stateful,
    Both,
}

/// Where offset 0 must be.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Base {
    /// At the pointer argument.
    #[default]
    Pointer,
    /// At the start of its allocation. The offset argument holds the distance from there to the pointer.
    Allocation,
}
