//! The two texts in which AMDIL gives the size of a group or region.

use crate::llvm::{Error, Result};

/// `TAGx,y,z` anywhere in `text`. A number that is left out keeps its default.
pub fn tagged_size(text: &str, tag: &str, mut size: [u32; 3]) -> Result<Option<[u32; 3]>> {
    let Some((_, mut rest)) = text.split_once(tag) else { return Ok(None) };
    let malformed = || Error::new(format!("{text:?} should have up to three positive numbers after {tag}"));
    for slot in &mut size {
        let (digits, after) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit()).unwrap_or(rest.len()));
        if !digits.is_empty() {
            *slot = digits.parse().ok().filter(|&number| number > 0).ok_or_else(malformed)?;
        } else if !(after.is_empty() || after.starts_with([',', ';', ' ']) || after.starts_with("RW")) {
            return Err(malformed());
        }
        let Some(next) = after.strip_prefix(',') else { break };
        rest = next;
    }
    Ok(Some(size))
}

/// 64 x 1 x 1, or what the last `+mwgs-N-X-Y-Z` says. The error is the malformed text after `+mwgs-`.
pub fn size_in_features(features: &str) -> Result<[u32; 3], String> {
    let mut size = [64, 1, 1];
    let Some(text) = features.rsplit(',').find_map(|feature| feature.strip_prefix("+mwgs-")) else { return Ok(size) };
    match text.split('-').map(|number| number.parse().ok()).collect::<Option<Vec<u32>>>().as_deref() {
        Some(&[count @ 0..=3, ref given @ ..]) if given.len() >= count as usize => {
            for dimension in 0..count as usize {
                size[dimension] = given[dimension].max(1);
            }
            Ok(size)
        }
        _ => Err(text.to_owned()),
    }
}
