//! Wrappers that only the stateful code needs.
