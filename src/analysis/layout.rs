//! Resource layout.
