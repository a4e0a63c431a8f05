//! Wrappers that only the work-items code needs.
