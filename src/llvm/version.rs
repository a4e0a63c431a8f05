//! The LLVM that kerf was built for.

use super::{Error, Result};

pub const VERSION: &str = env!("KERF_LLVM_VERSION");

unsafe extern "C" {
    fn kerf_check_host();
}

/// The suffix is a priority, which puts this ahead of the constructors of kerf's flags.
#[used]
#[unsafe(link_section = ".init_array.00101")]
static CHECK_HOST: unsafe extern "C" fn() = kerf_check_host;

/// Refuses `feature` if this LLVM is older than `major`.
pub fn require_version(major: u32, feature: &str) -> Result<()> {
    if VERSION.split('.').next().and_then(|ours| ours.parse().ok()) >= Some(major) {
        return Ok(());
    }
    Err(Error::new(format!("{feature} needs LLVM {major} or later, but kerf was built for LLVM {VERSION}")))
}
