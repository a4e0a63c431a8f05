//! A pass's options: `a;b=1;c=x+y`, the text between its angle brackets, and the struct that the pass gets for it.
//!
//! opt splits a pipeline at `,`, `(` and `)` even inside brackets; hence `;` between options and `+` in lists.

use crate::llvm::{Error, Result};

/// Declares the struct of a pass's options.
///
/// ```text
/// options! {
///     pub struct Options {
///         /// Count only these functions
///         functions: Option<Vec<String>> = "functions=A+B",
///         /// Say nothing of smaller functions
///         least: Option<u64> = "least=N",
///     }
/// }
/// ```
///
/// A field's type, an [`OptionValue`], decides what is accepted. Help and errors show the text after it, which starts
/// with the option's name, and the comment. A last line `..field: Type` takes in the options of another such struct.
macro_rules! options {
    (
        $(#[$attribute:meta])*
        $visibility:vis struct $name:ident {
            $($(#[doc = $help:literal])+ $field:ident: $ty:ty = $usage:expr,)*
            $(..$rest:ident: $rest_ty:ty,)?
        }
    ) => {
        $(#[$attribute])*
        $visibility struct $name {
            $(pub $field: $ty,)*
            $(pub $rest: $rest_ty,)?
        }

        impl $crate::passes::options::PassOptions for $name {
            fn specs() -> Vec<$crate::passes::options::OptionSpec> {
                let own = [$($crate::passes::options::OptionSpec::new::<$ty>(&$usage, concat!($($help),+)),)*];
                own.into_iter()$(.chain(<$rest_ty>::specs()))?.collect()
            }

            fn read(given: &$crate::passes::options::GivenOptions) -> Self {
                $name { $($field: given.value(&$usage),)* $($rest: <$rest_ty>::read(given),)? }
            }
        }
    };
}
pub(crate) use options;

/// A struct that [`options!`] declared.
pub trait PassOptions {
    fn specs() -> Vec<OptionSpec>;
    fn read(given: &GivenOptions) -> Self;
}

/// The type of an option's field. Its default stands for an option that is left out.
pub trait OptionValue: Default {
    /// `text` is what follows the `=`, if there is one. Returns `None` to refuse it.
    fn parse(text: Option<&str>) -> Option<Self>;
}

impl OptionValue for bool {
    fn parse(text: Option<&str>) -> Option<bool> {
        if text.is_none() { Some(true) } else { None }
    }
}

impl OptionValue for Option<u64> {
    fn parse(text: Option<&str>) -> Option<Self> {
        text?.parse().ok().map(Some)
    }
}

impl OptionValue for Option<String> {
    fn parse(text: Option<&str>) -> Option<Self> {
        let text = text.filter(|text| !text.is_empty())?;
        Some(Some(text.to_owned()))
    }
}

impl OptionValue for Option<Vec<String>> {
    fn parse(text: Option<&str>) -> Option<Self> {
        let text = text.filter(|text| !text.is_empty())?;
        Some(Some(text.split('+').map(str::to_owned).collect()))
    }
}

/// What the parser and the help know of one option.
#[derive(Clone)]
pub struct OptionSpec {
    /// How it is written: `fast`, `cap=N`, `mode=up|down` or `offset[=optional]`.
    pub usage: String,
    pub help: &'static str,
    accepts: fn(Option<&str>) -> bool,
}

impl OptionSpec {
    pub fn new<T: OptionValue>(usage: &str, help: &'static str) -> OptionSpec {
        OptionSpec { usage: usage.to_owned(), help: help.trim(), accepts: |text| T::parse(text).is_some() }
    }

    pub fn name(&self) -> &str {
        name_in(&self.usage)
    }
}

fn name_in(usage: &str) -> &str {
    usage.split(['=', '[']).next().unwrap_or(usage)
}

/// The name of an option as it is given, and the text after its `=`.
fn name_and_text(item: &str) -> (&str, Option<&str>) {
    item.split_once('=').map_or((item, None), |(name, text)| (name, Some(text)))
}

/// The options of one use of a pass or pipeline, as the user wrote them. Its [`OptionSpec`]s have accepted each.
#[derive(Debug, PartialEq)]
pub struct GivenOptions(pub Vec<String>);

impl GivenOptions {
    pub fn parse(specs: &[OptionSpec], text: &str) -> Result<GivenOptions> {
        let mut given = GivenOptions(Vec::new());
        for item in text.split(';').map(str::trim).filter(|item| !item.is_empty()) {
            let (name, text) = name_and_text(item);
            let spec = specs.iter().find(|spec| spec.name() == name).ok_or_else(|| unknown(specs, name))?;
            if given.0.iter().any(|earlier| name_in(earlier) == name) {
                return Err(Error::new(format!("option '{name}' is given twice")));
            }
            if !(spec.accepts)(text) {
                return Err(Error::new(format!("bad option '{item}'; write it as {}", spec.usage)));
            }
            given.0.push(item.to_owned());
        }
        Ok(given)
    }

    /// Those that `specs` have too.
    pub fn among(&self, specs: &[OptionSpec]) -> Vec<&str> {
        self.0.iter().map(String::as_str).filter(|item| specs.iter().any(|spec| spec.name() == name_in(item))).collect()
    }

    /// The value of the option that is written as `usage`.
    pub fn value<T: OptionValue>(&self, usage: &str) -> T {
        let Some(item) = self.0.iter().find(|item| name_in(item) == name_in(usage)) else { return T::default() };
        T::parse(name_and_text(item).1).expect("a value that its spec accepted")
    }
}

fn unknown(specs: &[OptionSpec], name: &str) -> Error {
    let valid: Vec<_> = specs.iter().map(|spec| spec.usage.as_str()).collect();
    let hint = if valid.is_empty() { "it has none".into() } else { format!("valid options: {}", valid.join(", ")) };
    Error::new(format!("unknown option '{name}'; {hint}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Debug, Default, PartialEq)]
    struct Offset(bool);

    impl OptionValue for Offset {
        fn parse(text: Option<&str>) -> Option<Offset> {
            matches!(text, None | Some("optional")).then_some(Offset(true))
        }
    }

    options! {
        struct Options {
            /// Hurry
            fast: bool = "fast",
            /// Only
            /// these
            kernels: Option<Vec<String>> = "kernels=A+B",
            ..rest: Rest,
        }
    }

    options! {
        struct Rest {
            /// At most
            cap: Option<u64> = "cap=N",
            /// Where
            out: Option<String> = "out=FILE",
            /// Shift
            offset: Offset = "offset[=optional]",
        }
    }

    fn read(text: &str) -> Result<Options> {
        Ok(Options::read(&GivenOptions::parse(&Options::specs(), text)?))
    }

    #[test]
    fn reads_each_kind() {
        let Options { fast, kernels, rest } = read("fast; kernels=a+b=c;cap=7;out=up;offset;").unwrap();
        assert_eq!((fast, kernels.unwrap()), (true, vec!["a".to_owned(), "b=c".to_owned()]));
        assert_eq!((rest.cap, rest.out.as_deref(), rest.offset), (Some(7), Some("up"), Offset(true)));
    }

    #[test]
    fn what_is_left_out_has_its_default() {
        let Options { fast, kernels, rest } = read("").unwrap();
        assert_eq!((fast, kernels, rest.cap, rest.out, rest.offset), (false, None, None, None, Offset(false)));
    }

    #[test]
    fn the_comment_is_the_help() {
        assert_eq!(Options::specs()[1].help, "Only these");
    }

    #[test]
    fn refuses_and_shows_the_right_spelling() {
        for (text, expected) in [
            ("fsat", "unknown option 'fsat'; valid options: fast, kernels=A+B, cap=N, out=FILE, offset[=optional]"),
            ("fast=1", "bad option 'fast=1'; write it as fast"),
            ("kernels=", "bad option 'kernels='; write it as kernels=A+B"),
            ("cap=-1", "bad option 'cap=-1'; write it as cap=N"),
            ("out", "bad option 'out'; write it as out=FILE"),
            ("offset=yes", "bad option 'offset=yes'; write it as offset[=optional]"),
            ("fast;fast", "option 'fast' is given twice"),
        ] {
            assert_eq!(read(text).err().unwrap().message, expected);
        }
    }
}
