//! A launch, in the terms of `clSetKernelArg` and `clEnqueueNDRangeKernel`.

use std::num::NonZeroU32;
use std::path::PathBuf;

use serde::Deserialize;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Request {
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
}

impl Argument {
    /// The bytes of an argument that is passed by value.
    pub fn value(&self) -> Option<Vec<u8>> {
        match self {
            Self::Bytes(bytes) => Some(bytes.clone()),
            Self::Int(value) => Some(value.to_le_bytes().into()),
            Self::Float(value) => Some(value.to_le_bytes().into()),
            Self::Buffer(_) | Self::Local(_) => None,
        }
    }
}
