//! Resource layout: for each grid kernel, where everything lives and whether it fits.
//!
//! A kernel owns the arrays and constants that it reaches through calls. They have static storage, so recursion changes
//! nothing. A call through a pointer makes the answer an upper bound, and a call into another module leaves out what
//! that module adds; [`Reach`] says when either is so.

mod arguments;
mod arrays;
mod bindings;
mod closure;
mod constants;
mod demand;
mod library;
mod packing;
pub mod reach;
pub mod report;

use indexmap::{IndexMap, IndexSet};

pub use arguments::ArgumentLayout;
pub use arrays::{Arena, Array};
pub use bindings::{Binding, Bindings, Source};
pub use constants::{Constants, SOFTWARE, Slot, placement_of};
pub use packing::Placement;

use super::origin::Usages;
use crate::kernel::grid::amdil::{self, Image};
use crate::kernel::grid::{GridKernel, GridKernels, Space, volume};
use crate::llvm::host::{Analysis, Session};
use crate::llvm::{Error, Function, Module, Result};
use crate::target::amdgpu::KernargSegment;
use crate::target::limits::{Limits, Profile, Resource, Scheme};
use reach::{Reach, Reaches};

/// Lower ids belong to the back end's own routines.
const FIRST_FUNCTION_ID: usize = 1024;

/// The default is the profile of the module's triple, as it stands.
#[derive(Clone, Default, PartialEq)]
pub struct Settings {
    pub profile: Option<String>,
    /// These replace the profile's.
    pub limits: Limits,
    /// How many hardware constant buffers the device has, under a profile that has any.
    pub constant_buffers: Option<u16>,
}

pub struct Layout {
    pub profile: Profile,
    /// Before any adjustment for a kernel's processor.
    pub limits: Limits,
    /// In module order.
    pub kernels: IndexMap<Function, KernelLayout>,
    pub constants: Constants,
    /// Those that have an id: definitions first, and no intrinsics.
    pub functions: IndexSet<Function>,
}

pub struct KernelLayout {
    pub kernel: GridKernel,
    pub limits: Limits,
    pub reach: Reach,
    pub local: Arena,
    pub region: Arena,
    pub constants: Bindings,
    pub arguments: Vec<ArgumentLayout>,
    pub argument_bytes: u64,
    /// By id.
    pub images: Vec<Image>,
    /// The size of a group or region that the kernel does not fix, under a profile that has one.
    pub default_size: Option<[u32; 3]>,
}

impl Analysis for Layout {
    type Settings = Settings;

    fn compute(session: &Session, settings: &Settings) -> Result<Layout> {
        let module = session.module;
        let mut layout = Layout::place(module, GridKernel::read_all(module)?, settings)?;
        let usages = Usages::of(module, library::usage);
        for kernel in layout.kernels.values_mut() {
            arguments::find_usages(kernel.kernel.function, &mut kernel.arguments, &usages)?;
        }
        Ok(layout)
    }
}

/// The first of these kernels that does not fit its target as the module now stands, and why. It may be asked in the
/// middle of a rewrite. `way_out` is the option that lifts the limit.
pub fn first_over_limit(module: Module, kernels: &[Function], way_out: &str) -> Result<Option<(usize, Error)>> {
    let index = GridKernels::of(module);
    let layout = Layout::place(module, kernels.iter().filter_map(|&it| index.get(it)).collect(), &Settings::default())?;
    Ok(kernels
        .iter()
        .enumerate()
        .find_map(|(place, it)| Some((place, layout.kernels.get(it)?.check(Some(way_out)).err()?))))
}

impl Layout {
    /// Everything but what is done through each argument.
    fn place(module: Module, kernels: Vec<GridKernel>, settings: &Settings) -> Result<Layout> {
        let profile = settings.resolve(module, &kernels)?;
        let mut reaches = Reaches::new(module);
        let reaches: Vec<_> = kernels.iter().map(|kernel| reaches.of([kernel.function])).collect();
        let (defined, declared): (Vec<_>, Vec<_>) = module.functions().partition(|function| function.is_defined());
        let mut layout = Layout {
            profile,
            limits: settings.adjust(profile.limits()),
            kernels: IndexMap::with_capacity(kernels.len()),
            constants: Constants::plan(module, profile.scheme, &reaches),
            functions: defined.into_iter().chain(declared).filter(|function| !function.is_intrinsic()).collect(),
        };
        for (kernel, reach) in kernels.into_iter().zip(reaches) {
            let limits = settings.adjust(profile.limits_for(kernel.function));
            let placed = layout.place_kernel(kernel, reach, limits)?;
            log::debug!(
                "'{}' reaches {} variables, and takes {} bytes of local memory and {} of constants",
                placed.kernel.function.name(),
                placed.reach.variables.len(),
                placed.local.hardware_bytes,
                placed.constants.constant_bytes
            );
            layout.kernels.insert(placed.kernel.function, placed);
        }
        Ok(layout)
    }

    fn place_kernel(&self, kernel: GridKernel, reach: Reach, limits: Limits) -> Result<KernelLayout> {
        let scheme = self.profile.scheme;
        let arena = |space, resource| Arena::plan(&kernel, &reach.variables, space, scheme, limits.get(resource));
        let (local, region) = (arena(Space::Local, Resource::LocalBytes), arena(Space::Region, Resource::RegionBytes));
        let arguments = kernel.arguments();
        let constants = Bindings::plan(&kernel, &arguments, &reach.variables, &self.constants, scheme);
        let images = arguments::images(&kernel, &arguments);
        let (arguments, argument_bytes) = arguments::place(arguments);
        let default_size = self.profile.banks().map(|_| amdil::default_size(kernel.function)).transpose()?;
        Ok(KernelLayout {
            kernel,
            limits,
            reach,
            local,
            region,
            constants,
            arguments,
            argument_bytes,
            images,
            default_size,
        })
    }

    pub fn function_id(&self, function: Function) -> Option<usize> {
        self.functions.get_index_of(&function).map(|index| FIRST_FUNCTION_ID + index)
    }
}

impl KernelLayout {
    /// The required size, or else the default.
    pub fn group_size(&self) -> Option<[u32; 3]> {
        self.kernel.required_group_size.or(self.default_size)
    }

    pub fn region_size(&self) -> Option<[u32; 3]> {
        self.kernel.amdil.region_size.or(self.default_size)
    }

    /// The most work-items that a group may have; `None` if only the device knows.
    pub fn max_group_size(&self) -> Option<u64> {
        let bounds = [self.kernel.max_group_size, self.limits.get(Resource::GroupSize)];
        self.group_size().map(volume).or(bounds.into_iter().flatten().min())
    }

    pub fn max_region_size(&self) -> Option<u64> {
        self.region_size().map(volume)
    }

    pub fn kernarg_segment(&self) -> Option<KernargSegment> {
        KernargSegment::of(self.kernel.function, self.argument_bytes)
    }

    /// How many write slots images take. With `GPU_DISABLE_RAW_UAV=1`, AMDIL's runtime keeps all eight for them.
    pub fn write_image_slots(&self) -> u64 {
        let disables_raw = || std::env::var("GPU_DISABLE_RAW_UAV").is_ok_and(|value| value.starts_with('1'));
        if self.default_size.is_some() && disables_raw() { 8 } else { self.demand(Resource::WriteImages) }
    }
}

impl Settings {
    fn resolve(&self, module: Module, kernels: &[GridKernel]) -> Result<Profile> {
        let default = || Profile::default_for(module, kernels.iter().any(|kernel| kernel.amdil.is_present));
        let mut profile = self.profile.as_deref().and_then(Profile::named).unwrap_or_else(default);
        match (&mut profile.scheme, self.constant_buffers) {
            (Scheme::Banked(banks), Some(count)) => banks.count = count.into(),
            (Scheme::Packed, Some(_)) => {
                let name = profile.name;
                return Err(Error::new(format!("profile '{name}' has no fixed constant buffers; add profile=amdil")));
            }
            (_, None) => {}
        }
        Ok(profile)
    }

    fn adjust(&self, mut limits: Limits) -> Limits {
        limits.0.extend(&self.limits.0);
        limits
    }
}
