//! How a host launches a kernel that kerf generated.
