//! The kinds of image, and what a shader can do with one.

use rspirv::spirv::Dim;

use crate::llvm::Type;

/// What the channels of an image are read or written as.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Texel {
    Float,
    Signed,
    Unsigned,
}

/// Coordinates are `i32`, with the layer last. A texel is `<4 x i32>`, whatever its bits mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ImageAction {
    /// `(coordinates...)`, of an image that nothing writes.
    Fetch(Texel),
    Read(Texel),
    /// `(coordinates..., texel)`
    Write(Texel),
    /// Along one coordinate.
    Size(u32),
}

impl ImageAction {
    pub fn all() -> impl Iterator<Item = ImageAction> {
        let accesses = |texel| [ImageAction::Fetch(texel), ImageAction::Read(texel), ImageAction::Write(texel)];
        [Texel::Float, Texel::Signed, Texel::Unsigned]
            .into_iter()
            .flat_map(accesses)
            .chain((0..3).map(ImageAction::Size))
    }

    pub fn texel(self) -> Option<Texel> {
        match self {
            ImageAction::Fetch(texel) | ImageAction::Read(texel) | ImageAction::Write(texel) => Some(texel),
            ImageAction::Size(_) => None,
        }
    }

    /// Part of a symbol that stored IR holds.
    pub fn name(self) -> String {
        let (verb, texel) = match self {
            ImageAction::Fetch(texel) => ("Fetch", texel),
            ImageAction::Read(texel) => ("Read", texel),
            ImageAction::Write(texel) => ("Write", texel),
            ImageAction::Size(axis) => return format!("imageSize{axis}"),
        };
        format!("image{verb}{}", ["Float", "Signed", "Unsigned"][texel as usize])
    }
}

#[derive(Clone, Copy)]
pub struct ImageShape {
    pub dim: Dim,
    pub is_array: bool,
    pub is_read: bool,
    pub is_written: bool,
}

impl ImageShape {
    /// From clang's `target("spirv.Image", ...)`. `None` for depth and multisampled images.
    pub fn of(ty: Type) -> Option<ImageShape> {
        let &[dim, 0, arrayed, 0, _, _, access] = &ty.target_integers()[..] else { return None };
        let (dim, is_array) = (Dim::from_u32(dim)?, arrayed != 0);
        let exists = matches!((dim, is_array), (Dim::Dim1D | Dim::Dim2D, _) | (Dim::Dim3D | Dim::DimBuffer, false));
        (exists && ty.name()? == "spirv.Image").then_some(ImageShape {
            dim,
            is_array,
            is_read: access != 1,
            is_written: access != 0,
        })
    }

    /// The layer is none of them.
    pub fn axes(self) -> u32 {
        match self.dim {
            Dim::Dim2D => 2,
            Dim::Dim3D => 3,
            _ => 1,
        }
    }

    pub fn coordinates(self) -> u32 {
        self.axes() + u32::from(self.is_array)
    }

    /// As in OpenCL's `image2d_array_t`, between `image` and `_t`.
    pub fn name(self) -> String {
        let kind = if self.dim == Dim::DimBuffer { "_buffer" } else { ["", "_array"][usize::from(self.is_array)] };
        format!("{}d{kind}", self.axes())
    }
}
