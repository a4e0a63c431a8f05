//! Each function panics if a parser misbehaves on the text, and returns whether the parser accepted it.

use crate::amdil_sizes::{size_in_features, tagged_size};
use crate::grid_plan::parser;
use crate::grid_plan::syntax::{Operand, Plan, StageCall};
use crate::passes::options::{GivenOptions, PassOptions, options};

options! {
    struct Options {
        /// A flag
        fast: bool = "fast",
        /// A list
        kernels: Option<Vec<String>> = "kernels=A+B",
        /// A number
        cap: Option<u64> = "cap=N",
        /// A word
        mode: Option<String> = "mode=WORD",
        /// Another flag
        offset: bool = "offset",
    }
}

/// A pipeline hands its options to its steps unchanged, and a number that was accepted can be read.
pub fn options(text: &str) -> bool {
    let Ok(given) = GivenOptions::parse(&Options::specs(), text) else { return false };
    assert_eq!(given.0.iter().any(|item| item.starts_with("cap=")), Options::read(&given).cap.is_some());
    let handed_on = given.among(&Options::specs());
    assert_eq!(GivenOptions::parse(&Options::specs(), &handed_on.join(";")).as_ref(), Ok(&given));
    true
}

/// The canonical spelling, by which the journal knows a plan, means the same plan. An error points into the text.
pub fn plan(text: &str) -> bool {
    // The suffix of `16u` only silences a warning, so the canonical spelling leaves it out.
    fn value(operand: &Operand) -> Operand {
        match *operand {
            Operand::Integer { value, .. } => Operand::Integer { value, is_unsigned: false },
            Operand::Members(ref members) => Operand::Members(members.iter().map(value).collect()),
            _ => operand.clone(),
        }
    }
    let call = |stage: &StageCall| (stage.kernel.clone(), Vec::from_iter(stage.arguments.iter().map(value)));
    let meaning = |plan: &Plan| {
        let stages: Vec<_> = plan.stages.iter().map(call).collect();
        (plan.name.clone(), stages, plan.temps.clone(), plan.block, plan.assumptions.len(), plan.coarsening)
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
