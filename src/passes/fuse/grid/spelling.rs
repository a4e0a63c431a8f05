//! One spelling for C++ names and types, so that what people write can be compared with what the demangler prints.
//!
//! | Source | Demangled |
//! |---|---|
//! | `pad<const uint32_t, 0x10>` | `pad<unsigned int const, 16ul>` |
//! | `map<op_add, half, true>` | `map<&op_add(float, float), __half, true>` |
//!
//! A program's own typedefs, constants and enumerators leave no trace in a symbol, so those cannot be matched.

/// As on 64-bit Linux.
const TYPEDEFS: &[(&str, &str)] = &[
    ("int8_t", "signed char"),
    ("int16_t", "short"),
    ("int32_t", "int"),
    ("int64_t", "long"),
    ("uint8_t", "unsigned char"),
    ("uint16_t", "unsigned short"),
    ("uint32_t", "unsigned"),
    ("uint64_t", "unsigned long"),
    ("intptr_t", "long"),
    ("ptrdiff_t", "long"),
    ("size_t", "unsigned long"),
    ("uchar", "unsigned char"),
    ("ushort", "unsigned short"),
    ("uint", "unsigned"),
    ("ulong", "unsigned long"),
    ("half", "__half"),
    ("half2", "__half2"),
    ("nv_bfloat16", "__nv_bfloat16"),
    ("nv_bfloat162", "__nv_bfloat162"),
];

fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || "_$.:".contains(character)
}

/// Of a kernel's name, with any template arguments. A function's first lambda goes by the function's name.
pub fn canonical(name: &str) -> String {
    let name = name.replace("(anonymous namespace)::", "").replace("::'lambda'", "");
    let (path, arguments) = name.split_at(name.find('<').unwrap_or(name.len()));
    path.trim().to_owned() + &canonical_type(arguments)
}

/// Of a type, or of a list of template arguments.
pub fn canonical_type(text: &str) -> String {
    let text = without_parentheses(text);
    let mut spelled = String::new();
    // Between two signs lies one type, such as `unsigned long`, or one value.
    for piece in text.split_inclusive(|character: char| !is_in_word(character) && !character.is_whitespace()) {
        let words = piece.trim_end_matches(|character: char| !is_in_word(character));
        spelled += &canonical_words(words);
        spelled += piece[words.len()..].trim();
    }
    // A function's address means the same with and without the `&`.
    spelled.replace("<&", "<").replace(",&", ",")
}

/// The demangler puts a value's type before it, as in `(Mode)1`, and a function's parameters after it.
fn without_parentheses(text: &str) -> String {
    let mut depth = 0;
    let is_outside = |&character: &char| {
        depth += i32::from(character == '(');
        let is_outside = depth == 0;
        depth -= i32::from(character == ')');
        is_outside
    };
    text.chars().filter(is_outside).collect()
}

fn canonical_words(text: &str) -> String {
    let resolve = |word| TYPEDEFS.iter().find(|(name, _)| *name == str::trim_start_matches(word, "std::"));
    let words = text.split_whitespace().flat_map(|word| resolve(word).map_or(word, |&(_, meaning)| meaning).split(' '));
    let mut words: Vec<_> = words.collect();
    if let [word] = words[..]
        && let Some(value) = integer(word)
    {
        return value.to_string();
    }
    if words.iter().any(|word| matches!(*word, "unsigned" | "short" | "long")) {
        words.retain(|&word| word != "int");
    }
    words.sort_unstable();
    words.join(" ")
}

fn integer(word: &str) -> Option<u64> {
    let digits = word.trim_end_matches(['u', 'U', 'l', 'L']);
    match (word, digits.strip_prefix("0x")) {
        ("false", _) => Some(0),
        ("true", _) => Some(1),
        (_, Some(hexadecimal)) => u64::from_str_radix(hexadecimal, 16).ok(),
        // A leading zero makes a number octal.
        (_, None) => u64::from_str_radix(digits, if digits.starts_with('0') { 8 } else { 10 }).ok(),
    }
}

/// `image::add<color::Rgb>` becomes `add<Rgb>`.
pub fn without_namespaces(text: &str) -> String {
    text.split_inclusive(|character| !is_in_word(character)).filter_map(|word| word.rsplit("::").next()).collect()
}
