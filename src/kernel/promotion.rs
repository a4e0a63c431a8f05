//! What `kerf-stateful` did to a kernel's arguments, as recorded in the module.
