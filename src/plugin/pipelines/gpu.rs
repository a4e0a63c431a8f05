pub const NVPTX: crate::passes::Definition = crate::passes::Definition {
    name: "kerf-nvptx",
    summary: "",
    options: &[],
    action: crate::passes::Action::Pass(crate::passes::Phase::Early, |_, _| {
        Err(crate::llvm::Error::new("this pass is not built yet"))
    }),
};

pub const AMDGPU: crate::passes::Definition = crate::passes::Definition {
    name: "kerf-amdgpu",
    summary: "",
    options: &[],
    action: crate::passes::Action::Pass(crate::passes::Phase::Early, |_, _| {
        Err(crate::llvm::Error::new("this pass is not built yet"))
    }),
};
