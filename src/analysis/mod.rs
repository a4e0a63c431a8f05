//! Read-only facts about a module.

pub mod body;
pub mod effects;
pub mod fold;
pub mod footprint;
pub mod inlined_size;
pub mod layout;
pub mod origin;
pub mod reachability;
pub mod schedule;
