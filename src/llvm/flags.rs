//! kerf's command-line flags, which the bridge registers with the host.

use super::text::Text;

unsafe extern "C" {
    fn kerf_flag_count(flag: Flag) -> usize;
    fn kerf_flag_value(flag: Flag, index: usize) -> Text<'static>;
}

/// In the order of `Flags` in the bridge.
#[repr(u32)]
#[derive(Clone, Copy)]
pub enum Flag {
    Passes,
    Source,
    Merge,
    Invoke,
    Plan,
    PlanFile,
    Reflect,
    Path,
}

impl Flag {
    /// One per occurrence, in command-line order.
    pub fn values(self) -> Vec<String> {
        unsafe { (0..kerf_flag_count(self)).map(|index| kerf_flag_value(self, index).to_owned()).collect() }
    }

    /// Of the last occurrence.
    pub fn value(self) -> Option<String> {
        self.values().pop()
    }
}
