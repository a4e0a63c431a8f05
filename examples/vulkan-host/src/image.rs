//! OpenCL's image formats, as Vulkan's.

use std::array;
use std::num::NonZeroU32;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use ash::vk::{self, ComponentSwizzle as From, Format};
use serde::Deserialize;

use crate::layout::{Access, Shape};

/// The file has the texels row by row, with no gaps.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ImageFile {
    pub file: PathBuf,
    /// The width, any height and depth, and last any number of layers.
    pub size: Vec<NonZeroU32>,
    order: String,
    data_type: String,
}

/// Each name, its `CL_` number, its channels in memory, and where red, green, blue and alpha come from if that is not
/// the format's own order.
#[rustfmt::skip]
const ORDERS: &[(&str, u32, usize, Option<[From; 4]>)] = &[
    ("R", 0x10B0, 1, None),
    ("A", 0x10B1, 1, Some([From::ZERO, From::ZERO, From::ZERO, From::R])),
    ("RG", 0x10B2, 2, None),
    ("RA", 0x10B3, 2, Some([From::R, From::ZERO, From::ZERO, From::G])),
    ("RGBA", 0x10B5, 4, None),
    ("BGRA", 0x10B6, 4, Some([From::B, From::G, From::R, From::A])),
    ("ARGB", 0x10B7, 4, Some([From::G, From::B, From::A, From::R])),
    ("INTENSITY", 0x10B8, 1, Some([From::R; 4])),
    ("LUMINANCE", 0x10B9, 1, Some([From::R, From::R, From::R, From::ONE])),
];

/// Each name, its `CL_` number, the bytes of a channel, and the formats with one, two and four channels.
#[rustfmt::skip]
const DATA_TYPES: &[(&str, u32, usize, [Format; 3])] = &[
    ("SNORM_INT8", 0x10D0, 1, [Format::R8_SNORM, Format::R8G8_SNORM, Format::R8G8B8A8_SNORM]),
    ("SNORM_INT16", 0x10D1, 2, [Format::R16_SNORM, Format::R16G16_SNORM, Format::R16G16B16A16_SNORM]),
    ("UNORM_INT8", 0x10D2, 1, [Format::R8_UNORM, Format::R8G8_UNORM, Format::R8G8B8A8_UNORM]),
    ("UNORM_INT16", 0x10D3, 2, [Format::R16_UNORM, Format::R16G16_UNORM, Format::R16G16B16A16_UNORM]),
    ("SIGNED_INT8", 0x10D7, 1, [Format::R8_SINT, Format::R8G8_SINT, Format::R8G8B8A8_SINT]),
    ("SIGNED_INT16", 0x10D8, 2, [Format::R16_SINT, Format::R16G16_SINT, Format::R16G16B16A16_SINT]),
    ("SIGNED_INT32", 0x10D9, 4, [Format::R32_SINT, Format::R32G32_SINT, Format::R32G32B32A32_SINT]),
    ("UNSIGNED_INT8", 0x10DA, 1, [Format::R8_UINT, Format::R8G8_UINT, Format::R8G8B8A8_UINT]),
    ("UNSIGNED_INT16", 0x10DB, 2, [Format::R16_UINT, Format::R16G16_UINT, Format::R16G16B16A16_UINT]),
    ("UNSIGNED_INT32", 0x10DC, 4, [Format::R32_UINT, Format::R32G32_UINT, Format::R32G32B32A32_UINT]),
    ("HALF_FLOAT", 0x10DD, 2, [Format::R16_SFLOAT, Format::R16G16_SFLOAT, Format::R16G16B16A16_SFLOAT]),
    ("FLOAT", 0x10DE, 4, [Format::R32_SFLOAT, Format::R32G32_SFLOAT, Format::R32G32B32A32_SFLOAT]),
];

/// An image argument in Vulkan's terms.
#[derive(Clone, Copy)]
pub struct Image {
    pub shape: Shape,
    pub access: Access,
    pub format: Format,
    pub components: vk::ComponentMapping,
    pub extent: vk::Extent3D,
    pub layers: u32,
    pub bytes: usize,
    /// For the kernel's specialization constant.
    pub format_word: u32,
}

impl Image {
    pub fn new(given: &ImageFile, shape: Shape, access: Access, limits: &vk::PhysicalDeviceLimits) -> Result<Self> {
        let order = ORDERS.iter().find(|row| row.0 == given.order);
        let &(_, order, channels, mut swizzle) =
            order.with_context(|| format!("no order is called '{}'", given.order))?;
        let data_type = DATA_TYPES.iter().find(|row| row.0 == given.data_type);
        let &(_, data_type, channel_bytes, formats) =
            data_type.with_context(|| format!("no data type is called '{}'", given.data_type))?;
        let mut format = formats[channels.ilog2() as usize];
        if given.order == "BGRA" && format == Format::R8G8B8A8_UNORM {
            (format, swizzle) = (Format::B8G8R8A8_UNORM, None);
        }
        let can_swizzle = access == Access::ReadOnly && shape != Shape::Buffer;
        ensure!(
            swizzle.is_none() || can_swizzle,
            "Vulkan has the order {} only for read-only images that are no buffers",
            given.order
        );
        let [r, g, b, a] = swizzle.unwrap_or([From::IDENTITY; 4]);

        let (axes, is_array, longest) = match shape {
            Shape::Buffer => (1, false, limits.max_texel_buffer_elements),
            Shape::Line | Shape::Lines => (1, shape == Shape::Lines, limits.max_image_dimension1_d),
            Shape::Plane | Shape::Planes => (2, shape == Shape::Planes, limits.max_image_dimension2_d),
            Shape::Volume => (3, false, limits.max_image_dimension3_d),
        };
        ensure!(
            given.size.len() == axes + usize::from(is_array),
            "its size must have {} numbers",
            axes + usize::from(is_array)
        );
        let [width, height, depth] = array::from_fn(|axis| if axis < axes { given.size[axis].get() } else { 1 });
        let layers = given.size.get(axes).map_or(1, |count| count.get());
        ensure!(width.max(height).max(depth) <= longest, "the device allows {longest} texels along a side");
        ensure!(layers <= limits.max_image_array_layers, "the device allows {} layers", limits.max_image_array_layers);
        Ok(Self {
            shape,
            access,
            format,
            components: vk::ComponentMapping { r, g, b, a },
            extent: vk::Extent3D { width, height, depth },
            layers,
            bytes: given.size.iter().map(|count| count.get() as usize).product::<usize>() * channels * channel_bytes,
            format_word: order << 16 | data_type,
        })
    }

    pub fn descriptor_type(&self) -> vk::DescriptorType {
        match (self.shape == Shape::Buffer, self.access == Access::ReadOnly) {
            (true, true) => vk::DescriptorType::UNIFORM_TEXEL_BUFFER,
            (true, false) => vk::DescriptorType::STORAGE_TEXEL_BUFFER,
            (false, true) => vk::DescriptorType::SAMPLED_IMAGE,
            (false, false) => vk::DescriptorType::STORAGE_IMAGE,
        }
    }

    /// What the device must be able to do with its format.
    pub fn features(&self) -> vk::FormatFeatureFlags2 {
        use vk::FormatFeatureFlags2 as Feature;
        let is_buffer = self.shape == Shape::Buffer;
        let storage = if is_buffer { Feature::STORAGE_TEXEL_BUFFER } else { Feature::STORAGE_IMAGE };
        match self.access {
            Access::ReadOnly if is_buffer => Feature::UNIFORM_TEXEL_BUFFER,
            Access::ReadOnly => Feature::SAMPLED_IMAGE,
            Access::WriteOnly => storage | Feature::STORAGE_WRITE_WITHOUT_FORMAT,
            Access::ReadWrite => storage | Feature::STORAGE_WRITE_WITHOUT_FORMAT | Feature::STORAGE_READ_WITHOUT_FORMAT,
        }
    }

    pub fn whole(&self) -> vk::ImageSubresourceRange {
        vk::ImageSubresourceRange::default()
            .aspect_mask(vk::ImageAspectFlags::COLOR)
            .level_count(1)
            .layer_count(self.layers)
    }
}
