//! Parses `a;b=1;c=x+y`, the text between a pass's angle brackets.
//!
//! opt splits a pipeline at `,`, `(` and `)` even inside brackets; hence `;` between options and `+` in lists.

use crate::llvm::{Error, Result};
use crate::passes::{OptionSpec, Options, Takes};

pub fn parse(specs: &[OptionSpec], text: &str) -> Result<Options> {
    let mut options = Options::default();
    for item in text.split(';').map(str::trim).filter(|item| !item.is_empty()) {
        let (name, value) = item.split_once('=').map_or((item, None), |(name, value)| (name, Some(value)));
        let spec = specs.iter().find(|spec| spec.name == name).ok_or_else(|| unknown(specs, name))?;
        if options.has(name) {
            return Err(Error::new(format!("option '{name}' is given twice")));
        }
        if !accepts(&spec.takes, value) {
            return Err(Error::new(format!("bad option '{item}'; write it as {}", usage(spec))));
        }
        options.0.push((spec.name, value.map(str::to_owned)));
    }
    Ok(options)
}

fn accepts(takes: &Takes, value: Option<&str>) -> bool {
    match (takes, value) {
        (Takes::Nothing | Takes::NothingOrOneOf(_), None) => true,
        (Takes::Text(_), Some(text)) => !text.is_empty(),
        (Takes::Number, Some(text)) => text.parse::<u64>().is_ok(),
        (Takes::OneOf(choices) | Takes::NothingOrOneOf(choices), Some(text)) => choices.contains(&text),
        (Takes::RowOf(names), Some(text)) => names().contains(&text),
        _ => false,
    }
}

fn unknown(specs: &[OptionSpec], name: &str) -> Error {
    let valid: Vec<_> = specs.iter().map(usage).collect();
    let hint = if valid.is_empty() { "it has none".into() } else { format!("valid options: {}", valid.join(", ")) };
    Error::new(format!("unknown option '{name}'; {hint}"))
}

pub fn usage(spec: &OptionSpec) -> String {
    let name = spec.name;
    match spec.takes {
        Takes::Nothing => name.to_owned(),
        Takes::Text(placeholder) => format!("{name}={placeholder}"),
        Takes::Number => format!("{name}=N"),
        Takes::OneOf(choices) => format!("{name}={}", choices.join("|")),
        Takes::RowOf(names) => format!("{name}={}", names().join("|")),
        Takes::NothingOrOneOf(choices) => format!("{name}[={}]", choices.join("|")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SPECS: &[OptionSpec] = &[
        OptionSpec { name: "fast", takes: Takes::Nothing, help: "" },
        OptionSpec { name: "kernels", takes: Takes::Text("A+B"), help: "" },
        OptionSpec { name: "cap", takes: Takes::Number, help: "" },
        OptionSpec { name: "mode", takes: Takes::OneOf(&["up", "down"]), help: "" },
        OptionSpec { name: "offset", takes: Takes::NothingOrOneOf(&["optional"]), help: "" },
    ];

    #[test]
    fn reads_each_kind() {
        let options = parse(SPECS, "fast; kernels=a+b=c;cap=7;mode=up;offset;").unwrap();
        assert!(options.has("fast") && options.has("offset"));
        assert_eq!(options.list("kernels"), Some(vec!["a", "b=c"]));
        assert_eq!((options.number("cap"), options.text("mode"), options.text("offset")), (Some(7), Some("up"), None));
    }

    #[test]
    fn refuses_and_shows_the_right_spelling() {
        for (text, expected) in [
            ("fsat", "unknown option 'fsat'; valid options: fast, kernels=A+B, cap=N, mode=up|down, offset[=optional]"),
            ("fast=1", "bad option 'fast=1'; write it as fast"),
            ("kernels=", "bad option 'kernels='; write it as kernels=A+B"),
            ("cap=-1", "bad option 'cap=-1'; write it as cap=N"),
            ("mode", "bad option 'mode'; write it as mode=up|down"),
            ("offset=yes", "bad option 'offset=yes'; write it as offset[=optional]"),
            ("fast;fast", "option 'fast' is given twice"),
        ] {
            assert_eq!(parse(SPECS, text).unwrap_err().message, expected);
        }
    }
}
