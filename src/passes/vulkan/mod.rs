/// The passes that `kerf-vulkan` is made of.
pub const STEPS: &[&crate::passes::Definition] = &[];
