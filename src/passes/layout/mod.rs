mod file;

pub use file::write_atomically;

pub const PASS: crate::passes::Definition = crate::passes::Definition {
    name: "kerf-layout",
    summary: "",
    options: &[],
    action: crate::passes::Action::Pass(crate::passes::Phase::Late, |_, _| {
        Err(crate::llvm::Error::new("this pass is not built yet"))
    }),
};

pub const PRINTER: crate::passes::Definition = crate::passes::Definition {
    name: "print<kerf-layout>",
    summary: "",
    options: &[],
    action: crate::passes::Action::Pass(crate::passes::Phase::Late, |_, _| {
        Err(crate::llvm::Error::new("this pass is not built yet"))
    }),
};

/// Serves `-kerf-reflect`.
pub fn reflect(_: &crate::llvm::host::Session, _path: &str) -> crate::llvm::Result<()> {
    Err(crate::llvm::Error::new("this pass is not built yet"))
}
