//! Each target's resource limits.
