//! Read-only facts about a module.

pub mod footprint;
pub mod layout;
pub mod origin;
pub mod reachability;
