//! Exchanging values between the lanes of a warp or wavefront.
