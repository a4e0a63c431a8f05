pub const PASS: crate::passes::Definition = crate::passes::Definition {
    name: "kerf-rename-invoke",
    summary: "",
    options: &[],
    action: crate::passes::Action::Pass(crate::passes::Phase::Early, |_, _| {
        Err(crate::llvm::Error::new("this pass is not built yet"))
    }),
};
