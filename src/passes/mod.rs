//! The passes. Each exports a [`Definition`] for the table in `plugin`.

pub mod async_copies;
pub mod combiner;
mod definition;
pub mod embed_info;
pub mod entries;
pub mod expand;
pub mod fuse;
pub mod internalize;
pub mod layout;
pub mod math;
pub mod narrow_stores;
pub mod options;
pub mod rename_invoke;
pub mod restrict;
pub mod stateful;

pub mod vulkan;
pub mod work_items;

pub use definition::{Definition, NoOptions, Phase, WithOptions};
