pub mod offsets;

pub const PASS: crate::passes::Definition = crate::passes::Definition {
    name: "kerf-stateful",
    summary: "",
    options: &[],
    action: crate::passes::Action::Pass(crate::passes::Phase::Late, |_, _| {
        Err(crate::llvm::Error::new("this pass is not built yet"))
    }),
};
