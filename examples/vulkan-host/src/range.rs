//! An OpenCL range, and the uniform regions that Vulkan can dispatch it in.

use std::array;
use std::num::NonZeroU32;

use anyhow::{Result, ensure};
use ash::vk;

use crate::layout::{Kernel, Quantity};
use crate::request::Request;

pub type Extent = [u32; 3];

/// The most work-items in a group that the host chooses by itself.
const DEFAULT_GROUP_SIZE: u32 = 256;

/// Unused dimensions have size 1 and offset 0.
pub struct Range {
    dimensions: u32,
    global: Extent,
    pub local: Extent,
    offset: Extent,
}

/// A box of work-groups that all have one size.
pub struct Region {
    first_group: Extent,
    pub groups: Extent,
    group_size: Extent,
}

impl Range {
    pub fn new(kernel: &Kernel, request: &Request, limits: &vk::PhysicalDeviceLimits) -> Result<Self> {
        let dimensions = request.global_size.len();
        ensure!((1..=3).contains(&dimensions), "a range has one to three dimensions");
        let lengths = [request.local_size.as_ref().map(Vec::len), request.global_offset.as_ref().map(Vec::len)];
        ensure!(lengths.into_iter().flatten().all(|length| length == dimensions), "the ranges differ in dimensions");

        let global = extent(&request.global_size);
        let required = kernel.required_group_size.map(|size| extent(&size));
        let requested = request.local_size.as_deref().map(extent);
        let local = requested.or(required).unwrap_or_else(|| default_group(global, limits));
        if let Some(required) = required {
            ensure!(local == required, "it requires the group size {required:?}");
        }
        let offset = array::from_fn(|d| *request.global_offset.iter().flatten().nth(d).unwrap_or(&0));
        ensure!(kernel.vulkan.global_offset || offset == [0; 3], "it was not compiled with `global-offset`");
        ensure!((0..3).all(|d| offset[d].checked_add(global[d] - 1).is_some()), "global ids must fit in 32 bits");
        ensure!(
            kernel.vulkan.non_uniform || (0..3).all(|d| global[d].is_multiple_of(local[d])),
            "the group size {local:?} does not divide {global:?}, and it was not compiled with `non-uniform`"
        );
        Ok(Self { dimensions: dimensions as u32, global, local, offset })
    }

    /// In each dimension come the whole groups and then a smaller one, so there are up to eight regions.
    pub fn regions(&self) -> impl Iterator<Item = Region> {
        let corners = (0..8).map(|corner| {
            let parts: [_; 3] = array::from_fn(|d| {
                let (whole, rest) = (self.global[d] / self.local[d], self.global[d] % self.local[d]);
                if corner >> d & 1 == 0 { (0, whole, self.local[d]) } else { (whole, rest.min(1), rest) }
            });
            Region {
                first_group: parts.map(|(first, _, _)| first),
                groups: parts.map(|(_, count, _)| count),
                group_size: parts.map(|(_, _, size)| size),
            }
        });
        corners.filter(|region| !region.groups.contains(&0))
    }

    pub fn value(&self, quantity: Quantity, region: &Region) -> Vec<u32> {
        let extent = match quantity {
            Quantity::WorkDim => return vec![self.dimensions],
            Quantity::GroupSize => region.group_size,
            Quantity::GlobalOffset => self.offset,
            Quantity::EnqueuedLocalSize => self.local,
            Quantity::GlobalSize => self.global,
            Quantity::RegionOffset => array::from_fn(|d| self.offset[d] + region.first_group[d] * self.local[d]),
            Quantity::NumWorkgroups => array::from_fn(|d| self.global[d].div_ceil(self.local[d])),
            Quantity::RegionGroupOffset => region.first_group,
        };
        extent.into()
    }
}

fn extent(sizes: &[NonZeroU32]) -> Extent {
    array::from_fn(|d| sizes.get(d).map_or(1, |size| size.get()))
}

/// As wide as divides the range, and then as high and deep.
fn default_group(global: Extent, limits: &vk::PhysicalDeviceLimits) -> Extent {
    let mut room = DEFAULT_GROUP_SIZE.min(limits.max_compute_work_group_invocations);
    array::from_fn(|d| {
        let most = room.min(limits.max_compute_work_group_size[d]);
        let side = (1..=most).rev().find(|&side| global[d].is_multiple_of(side)).unwrap_or(1);
        room /= side;
        side
    })
}

impl Region {
    /// One of its [`Region::slices`], as a region of its own.
    pub fn part(&self, (first, groups): (Extent, Extent)) -> Region {
        Region { first_group: array::from_fn(|d| self.first_group[d] + first[d]), groups, group_size: self.group_size }
    }

    /// The first group and the number of groups in each dispatch, if one may have at most so many.
    pub fn slices(&self, most: Extent) -> Vec<(Extent, Extent)> {
        let starts = |d: usize| (0..self.groups[d]).step_by(most[d] as usize);
        let corners = starts(2).flat_map(|z| starts(1).flat_map(move |y| starts(0).map(move |x| [x, y, z])));
        corners.map(|first| (first, array::from_fn(|d| most[d].min(self.groups[d] - first[d])))).collect()
    }
}
