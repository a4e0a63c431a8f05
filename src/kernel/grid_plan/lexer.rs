//! Cuts the text of a plan into words, numbers and signs.

use crate::llvm::{Error, Location, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    /// A name, which for a C++ kernel may have namespaces and template arguments.
    Word,
    Number,
    Sign,
}

pub struct Token<'a> {
    pub kind: TokenKind,
    pub text: &'a str,
    pub location: Location,
}

/// `locate` turns a line and a column of the text, both from 1, into a place in the user's source.
pub fn tokens(text: &str, locate: impl Fn(u32, u32) -> Location) -> Result<Vec<Token<'_>>> {
    let (mut tokens, mut rest) = (Vec::new(), text);
    let (mut line, mut column, mut compares) = (1, 1, false);
    while !rest.is_empty() {
        let (kind, length) =
            next(rest, compares).map_err(|problem| Error::new(problem).located(Some(locate(line, column))))?;
        let (text, after) = rest.split_at(length);
        compares = text == "assume" || (compares && !matches!(text, ";" | "view"));
        tokens.extend(kind.map(|kind| Token { kind, text, location: locate(line, column) }));
        for (index, character) in text.char_indices() {
            if character == '\n' || (character == '\r' && !rest[index + 1..].starts_with('\n')) {
                (line, column) = (line + 1, 1);
            } else if character != BYTE_ORDER_MARK {
                column += 1;
            }
        }
        rest = after;
    }
    Ok(tokens)
}

const BYTE_ORDER_MARK: char = '\u{feff}';
const ZERO_WIDTH_SPACE: char = '\u{200b}';
/// DOS tools end a file with it.
const END_OF_FILE: char = '\u{1a}';

/// The kind and length of the token that `text` starts with. Space and comments have no kind. After `assume`, the text
/// `compares`, and a `<` need not start template arguments.
fn next(text: &str, compares: bool) -> Result<(Option<TokenKind>, usize), String> {
    let first = text.chars().next().expect("some text");
    Ok(match first {
        BYTE_ORDER_MARK | ZERO_WIDTH_SPACE | END_OF_FILE => (None, first.len_utf8()),
        _ if first.is_whitespace() => (None, first.len_utf8()),
        _ if first == '#' || text.starts_with("//") => (None, text.find(['\n', '\r']).unwrap_or(text.len())),
        _ if text.starts_with("/*") => (None, text[2..].find("*/").ok_or("this comment has no closing '*/'")? + 4),
        _ if ["<=", ">=", "==", "!=", "&&"].iter().any(|sign| text.starts_with(sign)) => (Some(TokenKind::Sign), 2),
        '=' | '(' | ')' | '{' | '}' | ',' | ';' | '*' | '<' | '>' => (Some(TokenKind::Sign), 1),
        '-' | '+' if !text[1..].starts_with(|next: char| next.is_ascii_digit() || next == '.') => {
            (Some(TokenKind::Sign), 1)
        }
        '0'..='9' | '-' | '+' | '.' => (Some(TokenKind::Number), number_length(text)),
        _ if first.is_alphabetic() || first == '_' || first == '$' => {
            (Some(TokenKind::Word), word_length(text, compares)?)
        }
        '/' | '%' => return Err(format!("a formula has no '{first}'; compute that on the host, and give it a name")),
        '\0' => return Err("the plan has a NUL character; save it as UTF-8".into()),
        _ => return Err(format!("unexpected {first:?} (U+{:04X}) in a plan", u32::from(first))),
    })
}

fn number_length(text: &str) -> usize {
    let continues = |pair: &[u8]| match pair[1] {
        b'+' | b'-' => matches!(pair[0], b'e' | b'E'),
        byte => byte.is_ascii_alphanumeric() || byte == b'.',
    };
    1 + text.as_bytes().windows(2).take_while(|pair| continues(pair)).count()
}

fn word_length(text: &str, compares: bool) -> Result<usize, String> {
    let is_in_word = |character: char| character.is_alphanumeric() || "_$.:".contains(character);
    let mut depth = 0;
    let ends = |&(_, character): &(usize, char)| {
        let was_outside = depth == 0;
        depth += i32::from(character == '<') - i32::from(character == '>' && !was_outside);
        (was_outside && depth == 0 && !is_in_word(character)) || (compares && character == ';')
    };
    let length = text.char_indices().find(ends).map_or(text.len(), |(index, _)| index);
    if compares && (depth != 0 || !text[length..].trim_start().starts_with('(')) {
        return Ok(text.find(|character| !is_in_word(character)).unwrap_or(text.len()));
    }
    if depth == 0 { Ok(length) } else { Err("this name has no closing '>'".into()) }
}
