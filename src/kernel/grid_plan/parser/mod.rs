//! The grammar of plans. Newlines are space, and semicolons between items are optional.
//!
//! ```text
//! text  = plan+
//! plan  = NAME "=" item+
//! item  = KERNEL "(" [operand ("," operand)*] ")" | "temp" NAME ("," NAME)* | "coarsen" NUMBER
//!       | "view" NAME "=" NAME ("," NAME)* | "block" NUMBER ("," NUMBER)* | "assume" comparisons
//! operand = NAME | NUMBER | ["(char *)"] formula | "{" [operand ("," operand)*] "}"
//! ```

mod formulas;

use super::lexer::{self, Token, TokenKind};
use super::syntax::{Operand, Plan, StageCall};
use crate::llvm::{Error, Location, Result};

/// Of one text, which may hold many plans.
pub const MAX_BYTES: usize = 1 << 22;
/// Of any plan. It is far above any real chain.
pub const MAX_STAGES: usize = 1024;
const MAX_DEPTH: usize = 16;
const FACTORS: [u32; 5] = [1, 2, 4, 8, 16];

pub fn parse(text: &str, file: &str) -> Result<Vec<Plan>> {
    Parser::run(text, |line, column| Location { directory: String::new(), file: file.into(), line, column })
}

/// A marker holds a file name, a line number and the plans, with a newline after each of the first two; any other text
/// gives `None`. The compiler has joined and unescaped the plans, so only the marker's own line is known.
pub fn parse_marker(marker: &str) -> Option<Result<Vec<Plan>>> {
    let mut parts = marker.splitn(3, '\n');
    let (file, line, text) = (parts.next()?, parts.next()?.parse().ok()?, parts.next()?);
    Some(Parser::run(text, |_, _| Location { directory: String::new(), file: file.into(), line, column: 0 }))
}

struct Parser<'a> {
    rest: &'a [Token<'a>],
    /// Of the last token taken.
    location: Location,
    /// The brackets that are open.
    depth: usize,
}

impl<'a> Parser<'a> {
    fn run(text: &str, locate: impl Fn(u32, u32) -> Location) -> Result<Vec<Plan>> {
        if text.len() > MAX_BYTES {
            let message = format!("the plans have more than {MAX_BYTES} bytes; split them among several files");
            return Err(Error::new(message).located(Some(locate(1, 1))));
        }
        let tokens = lexer::tokens(text, &locate)?;
        let mut parser = Parser { rest: &tokens, location: locate(1, 1), depth: 0 };
        let mut plans = vec![parser.plan()?];
        while !parser.rest.is_empty() {
            plans.push(parser.plan()?);
        }
        Ok(plans)
    }

    fn peek(&self, ahead: usize) -> Option<&'a str> {
        self.rest.get(ahead).map(|token| token.text)
    }

    fn advance(&mut self) -> &'a str {
        let (token, rest) = self.rest.split_first().expect("a token that was peeked at");
        (self.rest, self.location) = (rest, token.location.clone());
        token.text
    }

    fn accept(&mut self, text: &str) -> bool {
        let is_next = self.peek(0) == Some(text);
        if is_next {
            self.advance();
        }
        is_next
    }

    /// No word is reserved: with a parenthesis after it, it is a kernel's name.
    fn accept_keyword(&mut self, keyword: &str) -> bool {
        self.peek(1) != Some("(") && self.accept(keyword)
    }

    fn take(&mut self, kind: TokenKind, expected: &str) -> Result<&'a str> {
        match self.rest.first() {
            Some(token) if token.kind == kind => Ok(self.advance()),
            _ => Err(self.unexpected(expected)),
        }
    }

    fn expect(&mut self, sign: &str, expected: &str) -> Result<()> {
        if self.accept(sign) { Ok(()) } else { Err(self.unexpected(expected)) }
    }

    fn unexpected(&self, expected: &str) -> Error {
        match self.rest.first() {
            Some(token) => {
                Error::new(format!("expected {expected}, not '{}'", token.text)).located(Some(token.location.clone()))
            }
            None => self.error(format!("expected {expected}, but the plan ends here")),
        }
    }

    fn error(&self, message: String) -> Error {
        Error::new(message).located(Some(self.location.clone()))
    }

    fn identifier(&mut self, expected: &str) -> Result<String> {
        let word = self.take(TokenKind::Word, expected)?;
        if word.contains(['.', ':', '<']) {
            return Err(self.error(format!("expected {expected}, but '{word}' is not an identifier")));
        }
        Ok(word.into())
    }

    fn plan(&mut self) -> Result<Plan> {
        let name = self.identifier("a plan such as 'F = first(x, t); second(t, y)'")?;
        let location = self.location.clone();
        self.expect("=", "'=' after the fused kernel's name")?;
        let (stages, temps, views, block, assumptions) = Default::default();
        let mut plan = Plan { name, stages, temps, views, block, assumptions, coarsening: 1, location };
        loop {
            while self.accept(";") {}
            match (self.peek(0), self.peek(1)) {
                (None, _) | (_, Some("=")) if plan.stages.is_empty() => return Err(self.unexpected("a kernel's call")),
                (None, _) | (_, Some("=")) => return Ok(plan),
                _ if self.accept_keyword("temp") => {
                    plan.temps.extend(self.list(|parser| parser.identifier("a buffer's name after 'temp'"))?)
                }
                _ if self.accept_keyword("coarsen") => self.coarsening(&mut plan)?,
                _ if self.accept_keyword("view") => self.view(&mut plan)?,
                _ if self.accept_keyword("block") => self.block(&mut plan)?,
                _ if self.accept_keyword("assume") => plan.assumptions.extend(self.comparisons()?),
                _ if plan.stages.len() == MAX_STAGES => {
                    let problem = format!("'{}' has more than {MAX_STAGES} stages; split the plan", plan.name);
                    return Err(self.error(problem));
                }
                _ => plan.stages.push(self.stage()?),
            }
        }
    }

    /// One or more, with commas between them.
    fn list(&mut self, item: impl Fn(&mut Self) -> Result<String>) -> Result<Vec<String>> {
        let mut items = vec![item(self)?];
        while self.accept(",") {
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn view(&mut self, plan: &mut Plan) -> Result<()> {
        // A variable's name may have namespaces.
        let handle = self.take(TokenKind::Word, "the name of a texture, surface or image after 'view'")?;
        self.expect("=", &format!("'=' and a buffer's name or 'none' after 'view {handle}'"))?;
        let buffers = self.list(|parser| Ok(parser.take(TokenKind::Word, "a buffer's name or 'none'")?.into()))?;
        plan.views.entry(handle.into()).or_default().extend(buffers);
        Ok(())
    }

    fn coarsening(&mut self, plan: &mut Plan) -> Result<()> {
        let text = self.take(TokenKind::Number, "a factor after 'coarsen'")?;
        match text.parse().ok().filter(|factor| FACTORS.contains(factor)) {
            _ if plan.coarsening != 1 => return Err(self.error("a plan takes one 'coarsen'".into())),
            Some(factor) => plan.coarsening = factor,
            None => return Err(self.error(format!("the factor of 'coarsen' is 1, 2, 4, 8 or 16, not {text}"))),
        }
        Ok(())
    }

    fn block(&mut self, plan: &mut Plan) -> Result<()> {
        let given = self.list(|parser| Ok(parser.take(TokenKind::Number, "a size after 'block'")?.into()))?;
        let mut size = [1; 3];
        for (dimension, text) in given.iter().enumerate() {
            let problem =
                || self.error(format!("'block' takes one to three positive sizes, not '{}'", given.join(", ")));
            let parsed = text.parse().ok().filter(|&size| size > 0).ok_or_else(problem)?;
            *size.get_mut(dimension).ok_or_else(problem)? = parsed;
        }
        if plan.block.replace(size).is_some_and(|earlier| earlier != size) {
            return Err(self.error("this 'block' contradicts an earlier one; a launch has one size".into()));
        }
        Ok(())
    }

    fn stage(&mut self) -> Result<StageCall> {
        let kernel =
            self.take(TokenKind::Word, "a kernel's call, 'temp', 'view', 'block', 'assume' or 'coarsen'")?.to_owned();
        let location = self.location.clone();
        if !self.accept("(") {
            let forms = "a stage is 'kernel(arguments)', and the other items are 'temp a, b', 'view tex = a', 'block 256', \
                 'assume w <= pitch' and 'coarsen 4'";
            return Err(self.error(format!("expected '(' after '{kernel}': {forms}")));
        }
        Ok(StageCall { kernel, arguments: self.operands(")")?, location })
    }

    /// Reads what stands within a pair of brackets.
    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == MAX_DEPTH {
            return Err(self.error(format!("brackets nest over {MAX_DEPTH} deep")));
        }
        self.depth += 1;
        let inside = read(self);
        self.depth -= 1;
        inside
    }

    fn operands(&mut self, closing: &str) -> Result<Vec<Operand>> {
        let mut operands = Vec::new();
        while !self.accept(closing) {
            operands.push(self.operand()?);
            if self.peek(0) != Some(closing) {
                self.expect(",", &format!("',' or '{closing}'"))?;
            }
        }
        Ok(operands)
    }

    fn operand(&mut self) -> Result<Operand> {
        if self.accept("{") {
            return Ok(Operand::Members(self.nested(|parser| parser.operands("}"))?));
        }
        if self.rest.iter().map(|token| token.text).take(4).eq(["(", "char", "*", ")"]) {
            self.rest = &self.rest[4..];
            return Ok(Operand::Bytes(self.formula()?));
        }
        if self.has_formula() {
            return Ok(Operand::Formula(self.formula()?));
        }
        if self.rest.first().is_some_and(|token| token.kind == TokenKind::Number) {
            return number(self.advance()).map_err(|problem| self.error(problem));
        }
        let name = self.identifier("a name or a number")?;
        Ok(match name.as_str() {
            "null" | "NULL" | "nullptr" => Operand::Null,
            "true" => Operand::Integer { value: 1, is_unsigned: false },
            "false" => Operand::Integer { value: 0, is_unsigned: false },
            _ => Operand::Name(name),
        })
    }
}

/// C's decimal and hexadecimal literals, with a sign.
fn number(text: &str) -> Result<Operand, String> {
    let lower = text.to_ascii_lowercase();
    let digits = lower.strip_prefix(['-', '+']).unwrap_or(&lower);
    let whole = digits.trim_end_matches(['u', 'l']);
    let magnitude = match whole.strip_prefix("0x") {
        Some(hexadecimal) => u64::from_str_radix(hexadecimal, 16).ok(),
        None if whole.len() > 1 && whole.starts_with('0') && whole.bytes().all(|byte| byte.is_ascii_digit()) => {
            return Err(format!("'{text}' is octal in C; write it in decimal without the leading zero"));
        }
        None => whole.parse().ok(),
    };
    let Some(magnitude) = magnitude else {
        return real(&lower).ok_or_else(|| format!("'{text}' is not a number"));
    };
    let is_unsigned = digits.contains('u');
    if magnitude == 0 || !lower.starts_with('-') {
        return Ok(Operand::Integer { value: magnitude.into(), is_unsigned });
    }
    // C also makes a hexadecimal literal unsigned if it has the top bit of its type set.
    let bits = if digits.contains('l') || magnitude > u32::MAX.into() { 64 } else { 32 };
    if is_unsigned || (whole.starts_with("0x") && magnitude >> (bits - 1) == 1) {
        return Ok(Operand::NegatedUnsigned { magnitude, bits });
    }
    Ok(Operand::Integer { value: -i128::from(magnitude), is_unsigned })
}

fn real(text: &str) -> Option<Operand> {
    let digits = text.strip_suffix('f').filter(|digits| digits.contains(['.', 'e'])).unwrap_or(text);
    let double: f64 = digits.parse().ok().filter(|&number| f64::is_finite(number))?;
    let is_exact_as_float = f64::from(digits.parse::<f32>().ok()?) == double;
    Some(Operand::Real(if is_exact_as_float { digits } else { text }.into()))
}
