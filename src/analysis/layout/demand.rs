//! How much of each resource a kernel takes, and the error when that is too much.

use std::cmp::Reverse;

use super::bindings::Source;
use super::{Arena, KernelLayout, Layout, Placement};
use crate::kernel::grid::{ArgumentKind, ImageAccess, volume};
use crate::llvm::graph::reach;
use crate::llvm::{Error, Global, Location, Result, Value};
use crate::target::limits::Resource;

/// How many contributors an error names.
const NAMED: usize = 5;

#[derive(Clone, Copy)]
enum Contributor {
    Variable(Global),
    Argument(usize),
    Image(usize),
}

impl KernelLayout {
    pub fn demand(&self, resource: Resource) -> u64 {
        match resource {
            Resource::LocalBytes => self.local.hardware_bytes,
            Resource::RegionBytes => self.region.hardware_bytes,
            Resource::ConstantBytes => self.constants.constant_bytes,
            Resource::ArgumentBytes => self.argument_bytes,
            Resource::GroupSize => self.kernel.required_group_size.map_or(0, volume),
            Resource::ReadImages | Resource::WriteImages | Resource::Samplers => {
                self.contributors(resource).len() as u64
            }
        }
    }

    /// The limit on this resource, if the kernel is over it.
    pub fn exceeded(&self, resource: Resource) -> Option<u64> {
        self.limits.get(resource).filter(|&limit| self.demand(resource) > limit)
    }

    /// The error recommends `option`, or else `kerf-layout`'s own for the limit.
    pub fn check(&self, option: Option<&str>) -> Result<()> {
        let over = Resource::ALL.into_iter().find_map(|resource| Some((resource, self.exceeded(resource)?)));
        let Some((resource, limit)) = over else { return Ok(()) };
        let function = self.kernel.function;
        let is_bound = self.reach.calls_indirectly
            && matches!(resource, Resource::LocalBytes | Resource::RegionBytes | Resource::ConstantBytes);
        let needs = if is_bound { "calls through a pointer, so may need up to" } else { "needs" };
        let subject = format!("kernel '{}' {needs}", function.source_name());
        let culprits =
            largest(self.contributors(resource), |contributor, share| self.describe(contributor, share, resource));
        Err(over_limit(&subject, resource, self.demand(resource), limit, &culprits, option).at(function.value()))
    }

    fn contributors(&self, resource: Resource) -> Vec<(Contributor, u64)> {
        let arrays = |arena: &Arena| {
            let in_hardware = arena.arrays.iter().filter(|array| array.placement == Placement::Hardware);
            in_hardware.map(|array| (Contributor::Variable(array.variable), array.shape.size)).collect()
        };
        let images_unless = |other: ImageAccess| {
            let ids = self.images.iter().enumerate().filter(|(_, image)| image.access != other);
            ids.map(|(id, _)| (Contributor::Image(id), 1)).collect()
        };
        let arguments = self.arguments.iter().enumerate();
        match resource {
            Resource::LocalBytes => arrays(&self.local),
            Resource::RegionBytes => arrays(&self.region),
            Resource::ConstantBytes => (self.constants.entries.iter())
                .filter_map(|entry| match entry.source {
                    Source::Variable { variable, is_reached: true } => {
                        Some((Contributor::Variable(variable), entry.size))
                    }
                    _ => None,
                })
                .collect(),
            Resource::ArgumentBytes => {
                arguments.map(|(index, it)| (Contributor::Argument(index), it.shape.size)).collect()
            }
            Resource::ReadImages => images_unless(ImageAccess::WriteOnly),
            Resource::WriteImages => images_unless(ImageAccess::ReadOnly),
            Resource::Samplers => (arguments.filter(|(_, it)| it.argument.kind == ArgumentKind::Sampler))
                .map(|(index, _)| (Contributor::Argument(index), 1))
                .collect(),
            Resource::GroupSize => Vec::new(),
        }
    }

    fn describe(&self, contributor: Contributor, share: u64, resource: Resource) -> String {
        let label = |kind, number, name: &Option<String>| match name {
            Some(name) => format!("{kind} {number} '{name}'"),
            None => format!("{kind} {number}"),
        };
        match contributor {
            Contributor::Variable(variable) => describe_variable(variable, share),
            Contributor::Image(id) => label("image", id, &self.images[id].name),
            Contributor::Argument(index) => {
                let label = label("argument", index, &self.arguments[index].argument.name);
                if resource == Resource::ArgumentBytes { format!("{label} ({share} bytes)") } else { label }
            }
        }
    }
}

impl Layout {
    /// The first limit that a kernel is over, or else that they are over together.
    pub fn check(&self) -> Result<()> {
        self.kernels.values().try_for_each(|kernel| kernel.check(None))?;
        self.check_module()
    }

    /// The limit on constants, where they all share one bank.
    pub fn check_module(&self) -> Result<()> {
        let resource = Resource::ConstantBytes;
        let Some(limit) = self.limits.get(resource).filter(|_| self.profile.shares_constant_bank) else {
            return Ok(());
        };
        let constants = || self.constants.all.values();
        let symbols = constants().filter(|constant| constant.slot.is_none()).map(|constant| constant.shape.size);
        let total =
            symbols.chain(self.constants.buffers.values().map(|buffer| buffer.bytes)).fold(0, u64::saturating_add);
        if total <= limit {
            return Ok(());
        }
        let culprits = largest(constants().map(|it| (it.variable, it.shape.size)).collect(), describe_variable);
        Err(over_limit(
            "the module's kernels share one bank and together need",
            resource,
            total,
            limit,
            &culprits,
            None,
        ))
    }
}

fn describe_variable(variable: Global, bytes: u64) -> String {
    let declared = variable.location().map(|location| format!(", {location}"));
    let place = declared.or_else(|| Some(format!(", used at {}", first_use(variable)?))).unwrap_or_default();
    format!("'{}' ({bytes} bytes{place})", variable.source_name())
}

/// Line tables alone, which is all that optimised CUDA gets, say nothing of variables.
fn first_use(variable: Global) -> Option<Location> {
    let parts = reach([variable.value()], Value::constant_users);
    parts
        .into_iter()
        .flat_map(Value::users)
        .filter_map(|user| user.as_inst()?.location())
        .min_by_key(|place| (place.line, place.column))
}

fn largest<T>(mut shares: Vec<(T, u64)>, describe: impl Fn(T, u64) -> String) -> Vec<String> {
    shares.sort_by_key(|&(_, share)| Reverse(share));
    let others = shares.len().checked_sub(NAMED).filter(|&others| others > 0).map(|others| format!("{others} more"));
    shares.into_iter().take(NAMED).map(|(contributor, share)| describe(contributor, share)).chain(others).collect()
}

fn over_limit(
    subject: &str,
    resource: Resource,
    demand: u64,
    limit: u64,
    culprits: &[String],
    option: Option<&str>,
) -> Error {
    let (unit, option) =
        (resource.unit(), option.map_or(format!("kerf-layout<{}=N>", resource.option()), str::to_owned));
    let culprits = if culprits.is_empty() { String::new() } else { format!(": {}", culprits.join(", ")) };
    Error::new(format!(
        "{subject} {demand} {unit}, over the limit of {limit}{culprits}; if the device has more, say so with {option}"
    ))
}
