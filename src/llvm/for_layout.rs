//! Wrappers that only the layout code needs.
