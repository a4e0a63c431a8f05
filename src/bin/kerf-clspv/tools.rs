//! Finds clang and the plugin, wherever this program was installed or moved to.

use std::env;
use std::path::{Path, PathBuf};

use super::Result;

/// `KERF_CLANG`, or else the clang of the LLVM that the plugin was built for, or else one of that version on `PATH`.
pub fn clang() -> Result<PathBuf> {
    if let Some(chosen) = env::var_os("KERF_CLANG").filter(|chosen| !chosen.is_empty()) {
        return Ok(chosen.into());
    }
    let major = env!("KERF_LLVM_VERSION").split('.').next().unwrap_or_default();
    let path = env::var_os("PATH").unwrap_or_default();
    let on_path = |name: String| env::split_paths(&path).map(move |folder| folder.join(&name));
    let mut candidates = std::iter::once(Path::new(env!("KERF_LLVM_BINDIR")).join("clang"))
        .chain(on_path(format!("clang-{major}")))
        .chain(on_path("clang".to_owned()));
    candidates.find(|it| it.is_file()).ok_or_else(|| format!("found no clang {major}; install it, or set KERF_CLANG"))
}

/// Beside this program, as cargo leaves it, or in `../lib`, as `scripts/install` does.
pub fn plugin() -> Result<PathBuf> {
    let program = env::current_exe().map_err(|cause| format!("cannot tell where kerf-clspv lies: {cause}"))?;
    let candidates = ["libkerf.so", "../lib/libkerf.so"].map(|relative| program.with_file_name(relative));
    let missing = || format!("found no libkerf.so beside '{}' or in ../lib; install kerf again", program.display());
    candidates.into_iter().find(|it| it.is_file()).ok_or_else(missing)
}
