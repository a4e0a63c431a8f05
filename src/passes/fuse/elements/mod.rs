//! Fuses element kernels: functions from one element to one element, each of which takes the result of the one before.
//!
//! A [`requests::Request`] names the stages. [`Chain::plan`] checks that their types fit and that they do not communicate,
//! and [`apply`] builds the fused kernel.

mod build;
mod chain;
mod graphs;
mod independence;
mod other_files;
pub mod requests;
mod rounding;

pub use build::apply;
pub use chain::Chain;
pub use independence::Independence;
pub use other_files::wait_for_link;
