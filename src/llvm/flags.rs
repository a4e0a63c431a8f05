//! kerf's command-line flags, which the bridge registers with the host.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::Mutex;

use super::text::Text;

unsafe extern "C" {
    fn kerf_flag_count(flag: Flag) -> usize;
    fn kerf_flag_value(flag: Flag, index: usize) -> Text<'static>;
}

/// In the order of `Flags` in the bridge.
#[repr(u32)]
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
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

/// The occurrences that something has acted on. The others get a warning in the end.
static CLAIMED: Mutex<BTreeSet<(Flag, String)>> = Mutex::new(BTreeSet::new());

impl Flag {
    /// Those that `kerf-fuse` carries out when its options name no chain.
    pub const PLANS: [Flag; 4] = [Flag::Merge, Flag::Invoke, Flag::Plan, Flag::PlanFile];

    /// One per occurrence, in command-line order.
    pub fn values(self) -> Vec<String> {
        unsafe { (0..kerf_flag_count(self)).map(|index| kerf_flag_value(self, index).to_owned()).collect() }
    }

    pub fn is_given(self) -> bool {
        !self.values().is_empty()
    }

    /// Notes that the occurrence with this value is being acted on, and returns whether that is the first time.
    pub fn claim(self, value: &str) -> bool {
        CLAIMED.lock().expect("no panic under the lock").insert((self, value.to_owned()))
    }

    pub fn claim_all(self) {
        for value in self.values() {
            self.claim(&value);
        }
    }
}

impl fmt::Display for Flag {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Flag::Passes => "-kerf-passes",
            Flag::Source => "-kerf-source",
            Flag::Merge => "-kerf-merge",
            Flag::Invoke => "-kerf-invoke",
            Flag::Plan => "-kerf-plan",
            Flag::PlanFile => "-kerf-plan-file",
            Flag::Reflect => "-kerf-reflect",
            Flag::Path => "-kerf-path",
        })
    }
}
