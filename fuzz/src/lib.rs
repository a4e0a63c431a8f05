//! kerf's text parsers, compiled from their own sources, and what must hold of them for any text.
//!
//! kerf is a plugin that only an LLVM host can load, so nothing can link to it. The parsers need no LLVM.
//! cargo-fuzz builds this file as a library, and kerf's `cargo test` as a test.

#![allow(dead_code)]

mod llvm;
pub mod properties;
#[cfg(test)]
mod seeded;

#[path = "../../src/kernel/grid/amdil_sizes.rs"]
mod amdil_sizes;
#[path = "../../src/passes"]
mod passes {
    pub mod options;
}
#[path = "../../src/passes/fuse/slots.rs"]
mod slots;

#[path = "../../src/kernel/grid_plan"]
mod grid_plan {
    mod lexer;
    pub mod parser;
    pub mod syntax;
}
