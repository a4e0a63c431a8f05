//! Links the files of `-kerf-source` into the module, and keeps the scripts among them apart.

mod link;
mod renames;
mod sources;

pub use sources::Sources;
