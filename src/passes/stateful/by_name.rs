//! This pass's options, looked up by name. [`crate::passes::options!`] replaces all of this file.

use crate::passes::options::{self, GivenOptions, PassOptions};

pub struct OptionSpec {
    pub name: &'static str,
    pub takes: Takes,
    pub help: &'static str,
}

pub enum Takes {
    Nothing,
    Text(&'static str),
    Number,
    OneOf(&'static [&'static str]),
    NothingOrOneOf(&'static [&'static str]),
}

pub struct Options(Vec<(String, Option<String>)>);

impl PassOptions for Options {
    fn specs() -> Vec<options::OptionSpec> {
        let convert = |&OptionSpec { name, ref takes, help }: &OptionSpec| match *takes {
            Takes::Nothing => options::OptionSpec::new::<bool>(name, help),
            Takes::Text(text) => options::OptionSpec::new::<Option<String>>(&format!("{name}={text}"), help),
            Takes::Number => options::OptionSpec::new::<Option<u64>>(&format!("{name}=N"), help),
            Takes::OneOf(choices) => options::OptionSpec {
                usage: format!("{name}={}", choices.join("|")),
                help,
                accepts: Box::new(move |text| text.is_some_and(|text| choices.contains(&text))),
            },
            Takes::NothingOrOneOf(choices) => options::OptionSpec {
                usage: format!("{name}[={}]", choices.join("|")),
                help,
                accepts: Box::new(move |text| text.is_none_or(|text| choices.contains(&text))),
            },
        };
        super::settings::OPTIONS.iter().map(convert).collect()
    }

    fn read(given: &GivenOptions) -> Options {
        Options(
            given
                .0
                .iter()
                .map(|item| {
                    item.split_once('=').map_or((item.clone(), None), |(name, text)| (name.into(), Some(text.into())))
                })
                .collect(),
        )
    }
}

impl Options {
    pub fn has(&self, name: &str) -> bool {
        self.0.iter().any(|(given, _)| given == name)
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        self.0.iter().find(|(given, _)| given == name)?.1.as_deref()
    }

    pub fn number(&self, name: &str) -> Option<u64> {
        self.text(name)?.parse().ok()
    }

    pub fn list(&self, name: &str) -> Option<Vec<&str>> {
        Some(self.text(name)?.split('+').collect())
    }
}
