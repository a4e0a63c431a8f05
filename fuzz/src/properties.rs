//! Each function panics if a parser misbehaves on the text, and returns whether the parser accepted it.

use crate::amdil_sizes::{size_in_features, tagged_size};
use crate::grid_plan::parser;
use crate::grid_plan::syntax::Plan;
use crate::passes::{Action, Definition, OptionSpec, Takes};

const PASS: Definition = Definition {
    name: "pass",
    summary: "",
    options: &[
        OptionSpec { name: "fast", takes: Takes::Nothing, help: "" },
        OptionSpec { name: "kernels", takes: Takes::Text("A+B"), help: "" },
        OptionSpec { name: "cap", takes: Takes::Number, help: "" },
        OptionSpec { name: "mode", takes: Takes::OneOf(&["up", "down"]), help: "" },
        OptionSpec { name: "offset", takes: Takes::NothingOrOneOf(&["optional"]), help: "" },
    ],
    action: Action::Pipeline(|_| Vec::new()),
};

/// A pipeline hands its options to its steps unchanged, and a number that was accepted can be read.
pub fn options(text: &str) -> bool {
    let Ok(options) = crate::options::parse(PASS.options, text) else { return false };
    assert_eq!(options.has("cap"), options.number("cap").is_some());
    let step = options.step(&PASS, &[]);
    let handed_on = step.strip_prefix("pass<").and_then(|rest| rest.strip_suffix('>')).unwrap_or_default();
    assert_eq!(crate::options::parse(PASS.options, handed_on), Ok(options));
    true
}

/// The canonical spelling, by which the journal knows a plan, means the same plan. An error points into the text.
pub fn plan(text: &str) -> bool {
    let meaning = |plan: &Plan| {
        let stages: Vec<_> = plan.stages.iter().map(|stage| (stage.kernel.clone(), stage.arguments.clone())).collect();
        (plan.name.clone(), stages, plan.temps.clone(), plan.coarsening)
    };
    let parsed = parser::parse(text, "file").inspect_err(|error| {
        let location = error.location.as_ref().expect("a location");
        let line = text.replace("\r\n", "\n").split(['\n', '\r']).nth(location.line as usize - 1).map(str::len);
        assert!(line.is_some_and(|length| location.column as usize <= length + 1), "{error:?}");
    });
    for plan in parsed.iter().flatten() {
        let again = parser::parse(&plan.to_string(), "file").expect("a canonical spelling that parses");
        assert_eq!(Vec::from_iter(again.iter().map(meaning)), [meaning(plan)]);
    }
    parsed.is_ok()
}

/// There is always a pair, and writing the pairs out gives them back.
pub fn slots(text: &str) -> bool {
    let Ok((name, pairs)) = crate::slots::parse_slots(text) else { return false };
    let spelled: String = pairs.iter().map(|(source, slot)| format!("{source},{slot}.")).collect();
    assert!(!pairs.is_empty());
    assert_eq!(crate::slots::parse_slots(&format!("{name}:{spelled}")), Ok((name, pairs)));
    true
}

/// No size is zero, and writing one out gives it back.
pub fn sizes(text: &str) -> bool {
    let Ok(default) = size_in_features(text) else { return false };
    let Ok(tagged) = tagged_size(text, "RWG", default) else { return false };
    assert_eq!(tagged.is_some(), text.contains("RWG"));
    let size @ [x, y, z] = tagged.unwrap_or(default);
    assert!(!size.contains(&0));
    assert_eq!(tagged_size(&format!("RWG{x},{y},{z}"), "RWG", [1; 3]), Ok(Some(size)));
    true
}
