//! Stands in for the few names that the parsers take from kerf's `llvm` module.

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Debug, PartialEq)]
pub struct Location {
    pub file: String,
    pub directory: String,
    pub line: u32,
    pub column: u32,
}

#[derive(Debug, PartialEq)]
pub struct Error {
    pub message: String,
    pub location: Option<Location>,
}

impl Error {
    pub fn new(message: impl Into<String>) -> Error {
        Error { message: message.into(), location: None }
    }

    pub fn located(self, location: Option<Location>) -> Error {
        Error { location, ..self }
    }
}
