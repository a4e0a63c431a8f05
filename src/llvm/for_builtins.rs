//! Wrappers that only the builtins code needs.
