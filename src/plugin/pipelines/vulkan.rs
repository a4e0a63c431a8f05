pub const VULKAN: crate::passes::Definition = crate::passes::Definition {
    name: "kerf-vulkan",
    summary: "",
    options: &[],
    action: crate::passes::Action::Pass(crate::passes::Phase::Late, |_, _| {
        Err(crate::llvm::Error::new("this pass is not built yet"))
    }),
};
