//! kerf: compute-kernel passes for stock LLVM. docs/architecture.md is the map.
//!
//! Each layer imports only those after it: `plugin`, `passes`, `rewrite`, `analysis`, `kernel`, `builtins`, `target`, `llvm`.

mod analysis;
mod builtins;
mod kernel;
mod llvm;
mod passes;
mod plugin;
mod rewrite;
mod target;

use std::ffi::{c_char, c_void};

/// `llvm::PassPluginLibraryInfo`. Hosts before LLVM 22 have no room for the last field.
#[repr(C)]
struct PluginInfo {
    api_version: u32,
    name: *const c_char,
    version: *const c_char,
    register: unsafe extern "C" fn(*mut c_void),
    #[cfg(feature = "llvm22")]
    pre_code_generation: *const c_void,
}

#[allow(unsafe_code)]
#[unsafe(export_name = "llvmGetPassPluginInfo")]
extern "C" fn plugin_info() -> PluginInfo {
    unsafe extern "C" fn register(builder: *mut c_void) {
        plugin::register(&unsafe { llvm::host::Registry::from_raw(builder) });
    }
    PluginInfo {
        api_version: llvm_plugin::get_llvm_plugin_api_version__(),
        name: c"kerf".as_ptr(),
        version: concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast(),
        register,
        #[cfg(feature = "llvm22")]
        pre_code_generation: std::ptr::null(),
    }
}
