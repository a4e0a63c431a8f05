//! Wrappers that only the grid-fusion code needs.
