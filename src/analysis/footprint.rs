//! Which bytes each work-item touches.
