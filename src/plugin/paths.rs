//! `-kerf-path=NAME=PATH`, which an option then gives as `@NAME`.
//!
//! LLVM cuts a pipeline at `,`, `(` and `)` before kerf sees it, and `;` ends an option. A flag's value reaches kerf
//! whole, so a build script can pass any path without escaping it.

use crate::llvm::{Error, Flag, Result};
use crate::passes::options::{GivenOptions, OptionSpec};

/// For a message about options that were cut in the wrong place.
pub const ADVICE: &str = "for a path that has '(', ')', ',' or ';', write @NAME and add -kerf-path=NAME=PATH";

pub fn advise(error: Error) -> Error {
    Error::new(format!("{}; {ADVICE}", error.message))
}

/// Whether a `;` follows an option that takes a path.
pub fn may_be_cut(specs: &[OptionSpec], text: &str) -> bool {
    let mut with_paths = specs.iter().filter(|spec| spec.usage.ends_with("=FILE") || spec.usage.ends_with("=DIR"));
    with_paths.any(|spec| text.split_once(&format!("{}=", spec.name())).is_some_and(|(_, rest)| rest.contains(';')))
}

/// Replaces each `@NAME` that a flag defines. Any other is a file whose name starts with `@`.
pub fn substitute(given: &mut GivenOptions) -> Result<()> {
    let definitions = Flag::Path.values();
    for item in &mut given.0 {
        let Some((option, value)) = item.split_once('=') else { continue };
        let Some(name) = value.strip_prefix('@') else { continue };
        let prefix = format!("{name}=");
        let mut paths = definitions.iter().filter_map(|definition| definition.strip_prefix(&prefix));
        let Some(path) = paths.next() else { continue };
        if path.is_empty() || paths.any(|other| other != path) {
            return Err(Error::new(format!("{} must give '{name}' exactly one path", Flag::Path)));
        }
        Flag::Path.claim(&format!("{prefix}{path}"));
        *item = format!("{option}={path}");
    }
    Ok(())
}
