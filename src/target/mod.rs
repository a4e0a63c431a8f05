//! How each kind of device spells ids, barriers, address spaces and buffers. A CPU is not one of these.

pub mod amdgpu;
pub mod amdgpu_buffers;
pub mod clspv;
pub mod cpu;
mod device;
pub mod gpu;
pub mod limits;
pub mod nvptx;
pub mod opaque;
pub mod opencl;
pub mod primitives;
pub mod queries;
pub mod spir;
pub mod vulkan;

pub use device::{MakePrimitives, Target};
use limits::{AMDIL, Profile, UNLIMITED};
use queries::Read;

use crate::llvm::{Module, Value};

pub const TARGETS: &[&Target] = &[&spir::TARGET, &nvptx::TARGET, &amdgpu::TARGET];

/// The device that a module's triple names; `None` for a CPU.
pub fn of(module: Module) -> Option<&'static Target> {
    TARGETS.iter().copied().find(|target| target.serves(module))
}

/// Whether this is the host's half of a CUDA or HIP program. clang gives it the flags that are meant for the device's.
pub fn is_host_side(module: Module) -> bool {
    of(module).is_none() && module.functions().any(|function| function.name().contains("__device_stub__"))
}

impl Read {
    /// Recognises a call of an OpenCL builtin, an NVPTX or AMDGPU intrinsic, or a load of a launch value.
    ///
    /// Registers and built-in variables describe one dispatch, which is the whole range unless the host cuts it into regions.
    pub fn of(value: Value) -> Option<Read> {
        if !value.ty().is_int() {
            return None;
        }
        TARGETS.iter().find_map(|target| (target.recognize)(value))
    }
}

impl Profile {
    pub fn all() -> impl Iterator<Item = Profile> {
        TARGETS.iter().map(|target| target.profile).chain([AMDIL, UNLIMITED])
    }

    pub fn named(name: &str) -> Option<Profile> {
        Profile::all().find(|profile| profile.name == name)
    }

    /// That of the module's triple. Without a known device, AMDIL's annotations decide.
    pub fn default_for(module: Module, has_amdil_kernels: bool) -> Profile {
        let is_amdil = has_amdil_kernels || module.triple().starts_with("amdil");
        of(module).map_or(if is_amdil { AMDIL } else { UNLIMITED }, |target| target.profile)
    }
}
