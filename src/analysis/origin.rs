//! Pointer origin.
