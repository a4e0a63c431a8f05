//! Wrappers that only the gpu code needs.
