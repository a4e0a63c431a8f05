//! Takes pointers out of the integers that LLVM packs them into.
//!
//! LLVM copies a struct of up to eight bytes as one integer, so a pointer in it comes back through `inttoptr`:
//!
//! ```text
//! before:  %first = or i64 (zext (ptrtoint %a)), 8 << 32       ; and %second, from %b
//!          %span = select i1 %c, i64 %first, i64 %second
//!          %p = inttoptr (trunc %span)
//! after:   %p = select i1 %c, ptr %a, ptr %b
//! ```

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use crate::llvm::graph::reach;
use crate::llvm::{Builder, Function, Inst, Opcode, Phi, Type, Value};

/// How many integers one pointer may pass through. It keeps the search linear, and the recursion shallow.
const REACH: usize = 256;

pub fn unpack_pointers(function: Function) {
    let layout = function.module().data_layout();
    let casts: Vec<_> = function.instructions().filter(|it| it.is(Opcode::IntToPtr) && it.ty().is_pointer()).collect();
    for cast in casts {
        let field = Field { integer: cast.operand(0), start: 0, bits: layout.index_bits(cast.ty()).into() };
        if let Some(sources) = trace(field) {
            let pointer =
                Rebuilder { sources: &sources, function, ty: cast.ty(), built: HashMap::new() }.pointer(field);
            cast.replace_with(pointer);
        }
    }
}

/// The loads that the pointer which `inst` gives may have been read by, as a pointer or inside an integer.
pub fn loads_behind(inst: Inst) -> Vec<Inst> {
    use Opcode::*;
    let sources = |value: Value| match value.opcode() {
        Some(Select) => value.operands().skip(1).collect(),
        Some(Phi | Or) => value.operands().collect(),
        Some(IntToPtr | Trunc | ZExt | LShr | Shl | And | Freeze | BitCast | ExtractElement) => vec![value.operand(0)],
        _ => Vec::new(),
    };
    reach([inst.value()], sources).into_iter().filter(|value| value.is(Load)).filter_map(Value::as_inst).collect()
}

/// Some of the bits of an integer.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Field {
    integer: Value,
    start: u64,
    bits: u64,
}

/// Where the bits of a field come from.
#[derive(Clone, Copy)]
enum Source {
    /// The field is the result of a `ptrtoint`.
    Pointer,
    Null,
    Undefined,
    Copy(Field),
    /// What LLVM makes of a `getelementptr` between an `inttoptr` and a `ptrtoint`.
    Offset {
        base: Field,
        bytes: Value,
    },
    Select,
    Phi(Phi),
}

/// The source of each field on the way, if all ways end in a pointer.
fn trace(field: Field) -> Option<HashMap<Field, Source>> {
    let (mut sources, mut pending) = (HashMap::new(), vec![field]);
    while let Some(field) = pending.pop() {
        if sources.contains_key(&field) {
            continue;
        }
        let source = field.source().or_else(|| field.as_offset()).filter(|_| sources.len() < REACH)?;
        pending.extend(field.inputs(source));
        sources.insert(field, source);
    }
    // Null plus a number may be any address.
    let has_null = sources.values().any(|source| matches!(source, Source::Null));
    let has_offset = sources.values().any(|source| matches!(source, Source::Offset { .. }));
    if has_null && has_offset { None } else { Some(sources) }
}

impl Field {
    fn whole(integer: Value) -> Option<Field> {
        Some(Field { integer, start: 0, bits: integer.ty().int_bits()?.into() })
    }

    /// The same bits of another integer.
    fn of(self, integer: Value) -> Field {
        Field { integer, ..self }
    }

    fn inputs(self, source: Source) -> Vec<Field> {
        match source {
            Source::Copy(from) | Source::Offset { base: from, .. } => vec![from],
            Source::Select => self.integer.operands().skip(1).map(|arm| self.of(arm)).collect(),
            Source::Phi(phi) => phi.operands().map(|incoming| self.of(incoming)).collect(),
            Source::Pointer | Source::Null | Source::Undefined => Vec::new(),
        }
    }

    /// A sum, if only one of its terms has to do with an address. `a + ((b - a) & mask)` may well point into `b`.
    fn as_offset(self) -> Option<Source> {
        if !self.integer.is(Opcode::Add) || Field::whole(self.integer) != Some(self) {
            return None;
        }
        let terms = [0, 1].map(|index| self.of(self.integer.operand(index)));
        let number = terms.iter().rposition(|term| !term.may_depend_on_address())?;
        Some(Source::Offset { base: terms[1 - number], bytes: terms[number].integer })
    }

    fn may_depend_on_address(self) -> bool {
        let (mut seen, mut pending) = (HashSet::new(), vec![self]);
        while let Some(field) = pending.pop() {
            match field.integer.opcode() {
                _ if !seen.insert(field) => {}
                _ if seen.len() > REACH => return true,
                Some(Opcode::PtrToInt | Opcode::BitCast | Opcode::ExtractElement | Opcode::ExtractValue) => {
                    return true;
                }
                None | Some(Opcode::Load | Opcode::ICmp) => {}
                Some(_) => match field.source() {
                    Some(source) => pending.extend(field.inputs(source)),
                    None => pending.extend(field.integer.operands().filter_map(Field::whole)),
                },
            }
        }
        false
    }

    /// `None` unless the bits are only moved.
    fn source(self) -> Option<Source> {
        let Field { integer, start, bits } = self;
        let end = start + bits;
        if end > integer.ty().int_bits()?.into() {
            return None;
        }
        if integer.is_undefined() {
            return Some(Source::Undefined);
        }
        if are_zero(integer, start..end, DEPTH) {
            return Some(Source::Null);
        }
        let constant = || integer.operand(1).as_u64();
        let first_at = |start| Source::Copy(Field { integer: integer.operand(0), start, bits });
        // The operand beside one that is zero in these bits.
        let other_than_zero = |range: Range<u64>| {
            let zero = (0..2).find(|&index| are_zero(integer.operand(index), range.clone(), DEPTH))?;
            Some(Source::Copy(self.of(integer.operand(1 - zero))))
        };
        match integer.opcode()? {
            Opcode::PtrToInt if start == 0 => Some(Source::Pointer),
            Opcode::Trunc | Opcode::ZExt | Opcode::SExt | Opcode::Freeze => Some(first_at(start)),
            Opcode::LShr | Opcode::AShr => Some(first_at(start + constant()?.min(u32::MAX.into()))),
            Opcode::Shl => Some(first_at(start.checked_sub(constant()?)?)),
            Opcode::And if is_clear(!constant()?, start..end) && end <= 64 => Some(first_at(start)),
            Opcode::Or | Opcode::Xor => other_than_zero(start..end),
            // Nothing may carry into the field from below.
            Opcode::Add => other_than_zero(0..end),
            Opcode::Select => Some(Source::Select),
            Opcode::Phi => integer.as_phi().map(Source::Phi),
            _ => None,
        }
    }
}

/// How many operators [`are_zero`] looks through.
const DEPTH: u32 = 6;

fn is_clear(number: u64, bits: Range<u64>) -> bool {
    (bits.start..bits.end.min(64)).all(|bit| number >> bit & 1 == 0)
}

/// Whether these bits of an integer are known to be zero. Those beyond its width are.
fn are_zero(integer: Value, bits: Range<u64>, depth: u32) -> bool {
    let Range { start, end } = bits;
    let end = end.min(integer.ty().int_bits().map_or(u64::MAX, u64::from));
    if start >= end {
        return true;
    }
    if let Some(number) = integer.as_u64() {
        return is_clear(number, start..end);
    }
    let are_zero_in = |index, bits| depth > 0 && are_zero(integer.operand(index), bits, depth - 1);
    let shift = || integer.operand(1).as_u64();
    match integer.opcode() {
        Some(Opcode::ZExt | Opcode::Trunc) => are_zero_in(0, start..end),
        Some(Opcode::Shl) => shift().is_some_and(|by| are_zero_in(0, start.saturating_sub(by)..end.saturating_sub(by))),
        Some(Opcode::LShr) => {
            shift().is_some_and(|by| are_zero_in(0, start.saturating_add(by)..end.saturating_add(by)))
        }
        Some(Opcode::And) => are_zero_in(0, start..end) || are_zero_in(1, start..end),
        Some(Opcode::Or) => are_zero_in(0, start..end) && are_zero_in(1, start..end),
        Some(Opcode::Select) => are_zero_in(1, start..end) && are_zero_in(2, start..end),
        _ => false,
    }
}

/// Repeats, on pointers, the selects and phis that the integers went through.
struct Rebuilder<'a> {
    sources: &'a HashMap<Field, Source>,
    function: Function,
    ty: Type,
    built: HashMap<Field, Value>,
}

impl Rebuilder<'_> {
    fn pointer(&mut self, field: Field) -> Value {
        if let Some(&pointer) = self.built.get(&field) {
            return pointer;
        }
        let integer = field.integer;
        let pointer = match (self.sources[&field], integer.as_inst()) {
            (Source::Null, _) => self.ty.zero(),
            (Source::Undefined, _) => self.ty.poison(),
            (Source::Copy(from), _) => self.pointer(from),
            (Source::Offset { base, bytes }, sum) => {
                let base = self.pointer(base);
                let builder = sum.map_or_else(|| Builder::at_start(self.function), Builder::before);
                builder.gep(builder.context().i8(), base, &[bytes])
            }
            (Source::Pointer, None) => integer.operand(0).const_pointer_cast(self.ty),
            (Source::Pointer, Some(cast)) => {
                Builder::before(cast).cast(Opcode::AddrSpaceCast, cast.operand(0), self.ty)
            }
            (Source::Select, select) => {
                let [if_true, if_false] = [1, 2].map(|index| self.pointer(field.of(integer.operand(index))));
                Builder::before(select.expect("no constant is a select")).select(integer.operand(0), if_true, if_false)
            }
            (Source::Phi(phi), _) => {
                let joined = Builder::before(integer.as_inst().expect("a phi")).phi(self.ty);
                self.built.insert(field, joined.value()); // A loop leads back here.
                for (incoming, from) in phi.incoming() {
                    joined.add_incoming(self.pointer(field.of(incoming)), from);
                }
                joined.value()
            }
        };
        *self.built.entry(field).or_insert(pointer)
    }
}
