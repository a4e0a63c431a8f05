//! Turns the records in a `printf` buffer into text. The C library formats each number.

use std::ffi::{CString, c_char, c_int};

use anyhow::{Context, Result};

use crate::layout::Text;

/// The first word counts the words that were asked for. The first record that did not fit is cut short.
pub fn format(buffer: &[u8], texts: &[Text]) -> Result<(String, bool)> {
    let (count, mut records) = buffer.split_at(4);
    let is_cut = 4 * number(count) > records.len() as u64;
    let mut output = Vec::new();
    while let Some(Some(format)) = records.get(..4).map(|word| text_of(word, texts)) {
        let (mut arguments, mut start) = (Vec::new(), 4);
        if start + format.sizes.iter().sum::<usize>() > records.len() {
            break;
        }
        for size in &format.sizes {
            arguments.push(&records[start..start + size]);
            start += size;
        }
        format_record(&format.text, &arguments, texts, &mut output)?;
        records = &records[start..];
    }
    Ok((String::from_utf8_lossy(&output).into(), is_cut))
}

fn number(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |number, &byte| number << 8 | u64::from(byte))
}

fn text_of<'a>(word: &[u8], texts: &'a [Text]) -> Option<&'a Text> {
    texts.get((number(word) as usize).checked_sub(1)?)
}

fn format_record(mut format: &str, arguments: &[&[u8]], texts: &[Text], output: &mut Vec<u8>) -> Result<()> {
    let mut arguments = arguments.iter();
    while let Some((plain, rest)) = format.split_once('%') {
        output.extend(plain.bytes());
        let end =
            rest.find(|it| "%diouxXfFeEgGaAcsp".contains(it)).with_context(|| format!("'%{rest}' is no conversion"))?;
        format = &rest[end + 1..];
        if rest[end..].starts_with('%') {
            output.push(b'%');
            continue;
        }
        let bytes = arguments.next().with_context(|| format!("'%{}' has no argument", &rest[..=end]))?;
        let conversion = Conversion::parse(&rest[..=end]);
        let shown = conversion.and_then(|it| it.show(bytes, texts));
        output.extend(shown.with_context(|| format!("'%{}' does not fit its argument", &rest[..=end]))?);
    }
    output.extend(format.bytes());
    Ok(())
}

/// `%[flags][width][.precision][vN][length]letter`
struct Conversion<'a> {
    /// Up to the precision.
    style: &'a str,
    lanes: Option<usize>,
    /// What the length stands for.
    bytes: Option<usize>,
    letter: char,
}

impl<'a> Conversion<'a> {
    fn parse(text: &'a str) -> Option<Self> {
        let (style, rest) = text.split_at(text.find(|it| !"-+ #.0123456789".contains(it))?);
        let (rest, letter) = rest.split_at(rest.len() - 1);
        let length = rest.trim_start_matches(|it: char| it == 'v' || it.is_ascii_digit());
        let lanes = rest[..rest.len() - length.len()].strip_prefix('v').map(str::parse).transpose().ok()?;
        let lengths = [
            ("", None),
            ("hh", Some(1)),
            ("h", Some(2)),
            ("hl", Some(4)),
            ("l", Some(8)),
            ("ll", Some(8)),
            ("z", Some(8)),
        ];
        let (_, bytes) = lengths.into_iter().find(|&(known, _)| known == length)?;
        Some(Self { style, lanes, bytes, letter: letter.chars().next()? })
    }

    fn show(&self, argument: &[u8], texts: &[Text]) -> Option<Vec<u8>> {
        let Some(lanes) = self.lanes.filter(|&lanes| lanes > 0) else {
            let is_integer = "diouxX".contains(self.letter);
            let length = if is_integer { self.bytes.unwrap_or(4).min(argument.len()) } else { argument.len() };
            return self.show_scalar(&argument[..length], texts);
        };
        let size = self.bytes.unwrap_or(argument.len() / lanes).max(1);
        let shown = argument.get(..lanes * size)?.chunks(size).map(|lane| self.show_scalar(lane, texts));
        Some(shown.collect::<Option<Vec<_>>>()?.join(&b","[..]))
    }

    fn show_scalar(&self, bytes: &[u8], texts: &[Text]) -> Option<Vec<u8>> {
        let (bits, unused) = (number(bytes), 64_usize.checked_sub(8 * bytes.len())?);
        let spelled = |length: &str, letter: char| CString::new(format!("%{}{length}{letter}", self.style)).ok();
        // SAFETY: each format has one conversion, of the type that is passed.
        macro_rules! with {
            ($length:expr, $letter:expr, $value:expr) => {{
                let format = spelled($length, $letter)?;
                written(|buffer, size| unsafe { libc::snprintf(buffer, size, format.as_ptr(), $value) })
            }};
        }
        match self.letter {
            'd' | 'i' => with!("ll", self.letter, (bits << unused) as i64 >> unused),
            'o' | 'u' | 'x' | 'X' => with!("ll", self.letter, bits),
            'p' => with!("", 'p', bits as *const u8),
            'c' => with!("", 'c', bits as c_int),
            's' => {
                let text = CString::new(text_of(bytes, texts)?.text.as_str()).ok()?;
                with!("", 's', text.as_ptr())
            }
            _ => {
                let real = match bytes.len() {
                    2 => half::f16::from_bits(bits as u16).into(),
                    4 => f32::from_bits(bits as u32).into(),
                    _ => f64::from_bits(bits),
                };
                with!("", self.letter, real)
            }
        }
    }
}

/// What a call of `snprintf` gives, with the room that it asks for.
fn written(print: impl Fn(*mut c_char, usize) -> c_int) -> Option<Vec<u8>> {
    let length = usize::try_from(print(std::ptr::null_mut(), 0)).ok()?;
    let mut text = vec![0; length + 1];
    print(text.as_mut_ptr().cast(), text.len());
    text.pop();
    Some(text)
}
