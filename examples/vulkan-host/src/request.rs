//! A launch, in the terms of `clSetKernelArg` and `clEnqueueNDRangeKernel`.

use std::num::NonZeroU32;
use std::path::PathBuf;

use serde::Deserialize;

use crate::image::ImageFile;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Request {
    /// `layout.json`, or a `.spv` file in clspv's form.
    pub layout: PathBuf,
    pub kernel: String,
    /// One to three numbers. The other two ranges have as many.
    pub global_size: Vec<NonZeroU32>,
    pub local_size: Option<Vec<NonZeroU32>>,
    pub global_offset: Option<Vec<u32>>,
    pub args: Vec<Argument>,
    /// How often to run the kernel. Each run is timed, and sees what the one before it wrote.
    #[serde(default = "once")]
    pub repeat: NonZeroU32,
    /// The room for what `printf` records.
    #[serde(default = "mebibyte")]
    pub printf_bytes: u32,
}

fn mebibyte() -> u32 {
    1 << 20
}

fn once() -> NonZeroU32 {
    NonZeroU32::MIN
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Argument {
    /// A file with the buffer's contents, which is rewritten if the kernel may write the buffer. `None` is null.
    Buffer(Option<PathBuf>),
    /// The size in bytes of what a `local` pointer points to.
    Local(NonZeroU32),
    /// Any scalar, vector or struct, laid out as in OpenCL C.
    Bytes(Vec<u8>),
    Int(i32),
    Float(f32),
    /// The file is rewritten unless the image is read-only.
    Image(ImageFile),
    Sampler(Sampler),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Sampler {
    normalized: bool,
    addressing: Addressing,
    filter: Filter,
}

/// Here and in [`Filter`], the numbers are those of OpenCL C's `CLK_` flags, as clang defines them.
#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
enum Addressing {
    None = 0,
    ClampToEdge = 2,
    Clamp = 4,
    Repeat = 6,
    MirroredRepeat = 8,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
enum Filter {
    Nearest = 0x10,
    Linear = 0x20,
}

impl Sampler {
    pub fn flags(&self) -> u32 {
        u32::from(self.normalized) | self.addressing as u32 | self.filter as u32
    }
}

impl Argument {
    /// The bytes of an argument that is passed by value.
    pub fn value(&self) -> Option<Vec<u8>> {
        match self {
            Self::Bytes(bytes) => Some(bytes.clone()),
            Self::Int(value) => Some(value.to_le_bytes().into()),
            Self::Float(value) => Some(value.to_le_bytes().into()),
            _ => None,
        }
    }
}
