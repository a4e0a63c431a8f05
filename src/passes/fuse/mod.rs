pub const PASS: crate::passes::Definition = crate::passes::Definition {
    name: "kerf-fuse",
    summary: "",
    options: &[],
    action: crate::passes::Action::Pass(crate::passes::Phase::Early, |_, _| Ok(crate::llvm::host::Changed::No)),
};
