//! The text of `-kerf-merge` and `-kerf-invoke`.

use crate::llvm::{Error, Result};

/// Parses `NAME:SRC,SLOT.SRC,SLOT`, which has at least one pair and may end in a dot.
pub fn parse_slots(text: &str) -> Result<(&str, Vec<(usize, usize)>)> {
    let malformed = |part: &str| Error::new(format!("cannot read '{part}'; write NAME:SRC,SLOT.SRC,SLOT with numbers"));
    let (name, pairs) = text.rsplit_once(':').ok_or_else(|| malformed(text))?;
    let pair = |pair: &str| {
        let numbers = pair.split_once(',').and_then(|(source, slot)| Some((source.parse().ok()?, slot.parse().ok()?)));
        numbers.ok_or_else(|| malformed(pair))
    };
    Ok((name, pairs.strip_suffix('.').unwrap_or(pairs).split('.').map(pair).collect::<Result<_>>()?))
}

#[cfg(test)]
mod tests {
    use super::parse_slots;

    #[test]
    fn reads_pairs_with_or_without_a_final_dot() {
        for text in ["a:b:0,1.12,3", "a:b:0,1.12,3."] {
            assert_eq!(parse_slots(text), Ok(("a:b", vec![(0, 1), (12, 3)])));
        }
    }

    #[test]
    fn names_the_part_that_it_cannot_read() {
        for (text, part) in
            [("f", "f"), ("f:", ""), ("f:0", "0"), ("f:0,x", "0,x"), ("f:0,1..", ""), ("f:-1,0", "-1,0")]
        {
            assert!(parse_slots(text).unwrap_err().message.starts_with(&format!("cannot read '{part}'")), "{text}");
        }
    }
}
