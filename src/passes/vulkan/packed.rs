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
//!
//! [`trace`] follows the pointer's bits backwards, through all that only moves bits. If every path ends in a whole
//! `ptrtoint`, in zero or in `undef`, the [`Rebuilder`] repeats those paths on pointers. Otherwise the cast stays.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use crate::llvm::graph::reach;
use crate::llvm::{Builder, Function, Inst, Load, Opcode, Phi, Select, Type, Value};

/// How many integers one pointer may pass through. It keeps the search linear, and the recursion shallow.
const REACH: usize = 256;

/// Each scalar `inttoptr`, with its integer.
pub fn int_to_pointer_casts(function: Function) -> Vec<(Inst, Value)> {
    let pointers = function.instructions().filter(|inst| inst.ty().is_pointer());
    pointers.filter_map(|inst| Some((inst, inst.source_of(Opcode::IntToPtr)?))).collect()
}

pub fn unpack_pointers(function: Function) {
    let layout = function.module().data_layout();
    for (cast, integer) in int_to_pointer_casts(function) {
        let field = BitField { integer, start: 0, bits: layout.index_bits(cast.ty()).into() };
        let Some(sources) = trace(field) else { continue };
        log::debug!("  {} only unpacks pointers", cast.value());
        cast.replace_with(Rebuilder { sources, function, ty: cast.ty(), built: HashMap::new() }.pointer(field));
    }
}

/// The loads that the pointer which `inst` gives may have been read by, as a pointer or inside an integer.
pub fn loads_behind(inst: Inst) -> Vec<Load> {
    use Opcode::*;
    let sources = |value: Value| match value.opcode() {
        Some(Select) => value.operands().skip(1).collect(),
        Some(Phi | Or) => value.operands().collect(),
        Some(IntToPtr | Trunc | ZExt | LShr | Shl | And | Freeze | BitCast | ExtractElement) => {
            value.operands().take(1).collect()
        }
        _ => Vec::new(),
    };
    reach([inst.value()], sources).into_iter().filter_map(Value::as_load).collect()
}

/// Some of the bits of an integer.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct BitField {
    integer: Value,
    start: u64,
    bits: u64,
}

/// Where the bits of a field come from.
#[derive(Clone, Copy)]
enum BitSource {
    /// The field is the result of a `ptrtoint` of this.
    Pointer(Value),
    Null,
    Undefined,
    Copy(BitField),
    /// What LLVM makes of a `getelementptr` between an `inttoptr` and a `ptrtoint`.
    Offset {
        base: BitField,
        bytes: Value,
    },
    Select(Select),
    Phi(Phi),
}

/// The source of each field on the way, if all ways end in a pointer.
fn trace(field: BitField) -> Option<HashMap<BitField, BitSource>> {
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
    let has_null = sources.values().any(|source| matches!(source, BitSource::Null));
    let has_offset = sources.values().any(|source| matches!(source, BitSource::Offset { .. }));
    if has_null && has_offset { None } else { Some(sources) }
}

impl BitField {
    fn whole(integer: Value) -> Option<BitField> {
        Some(BitField { integer, start: 0, bits: integer.ty().int_bits()?.into() })
    }

    /// The same bits of another integer.
    fn of(self, integer: Value) -> BitField {
        BitField { integer, ..self }
    }

    fn inputs(self, source: BitSource) -> Vec<BitField> {
        match source {
            BitSource::Copy(from) | BitSource::Offset { base: from, .. } => vec![from],
            BitSource::Select(select) => vec![self.of(select.if_true()), self.of(select.if_false())],
            BitSource::Phi(phi) => phi.operands().map(|incoming| self.of(incoming)).collect(),
            BitSource::Pointer(_) | BitSource::Null | BitSource::Undefined => Vec::new(),
        }
    }

    /// A sum, if only one of its terms has to do with an address. `a + ((b - a) & mask)` may well point into `b`.
    fn as_offset(self) -> Option<BitSource> {
        let (left, right) = self.integer.operands_of(Opcode::Add)?;
        if BitField::whole(self.integer) != Some(self) {
            return None;
        }
        let terms = [self.of(left), self.of(right)];
        let number = terms.iter().rposition(|term| !term.may_depend_on_address())?;
        Some(BitSource::Offset { base: terms[1 - number], bytes: terms[number].integer })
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
                    None => pending.extend(field.integer.operands().filter_map(BitField::whole)),
                },
            }
        }
        false
    }

    /// `None` unless the bits are only moved.
    fn source(self) -> Option<BitSource> {
        let BitField { integer, start, bits } = self;
        let end = start + bits;
        if end > integer.ty().int_bits()?.into() {
            return None;
        }
        if integer.is_undefined() {
            return Some(BitSource::Undefined);
        }
        if are_zero(integer, start..end, DEPTH) {
            return Some(BitSource::Null);
        }
        let copy = |integer, start| Some(BitSource::Copy(BitField { integer, start, bits }));
        let Some(binary) = integer.as_binary() else {
            return match integer.opcode()? {
                Opcode::PtrToInt if start == 0 => Some(BitSource::Pointer(integer.as_cast()?.source())),
                Opcode::Trunc | Opcode::ZExt | Opcode::SExt => copy(integer.as_cast()?.source(), start),
                Opcode::Freeze => copy(integer.as_freeze()?.source(), start),
                _ => integer.as_select().map(BitSource::Select).or(integer.as_phi().map(BitSource::Phi)),
            };
        };
        let (left, right) = (binary.left(), binary.right());
        match integer.opcode()? {
            Opcode::LShr | Opcode::AShr => copy(left, start + right.as_u64()?.min(u32::MAX.into())),
            Opcode::Shl => copy(left, start.checked_sub(right.as_u64()?)?),
            Opcode::And if is_clear(!right.as_u64()?, start..end) && end <= 64 => copy(left, start),
            Opcode::Or | Opcode::Xor if are_zero(left, start..end, DEPTH) => copy(right, start),
            Opcode::Or | Opcode::Xor if are_zero(right, start..end, DEPTH) => copy(left, start),
            // Nothing may carry into the field from below.
            Opcode::Add if are_zero(left, 0..end, DEPTH) => copy(right, start),
            Opcode::Add if are_zero(right, 0..end, DEPTH) => copy(left, start),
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
    let zero = |operand, bits| depth > 0 && are_zero(operand, bits, depth - 1);
    let Some(op) = integer.opcode() else { return false };
    match (op, &Vec::from_iter(integer.operands())[..]) {
        (Opcode::ZExt | Opcode::Trunc, &[source]) => zero(source, start..end),
        (Opcode::Shl, &[left, by]) => {
            by.as_u64().is_some_and(|by| zero(left, start.saturating_sub(by)..end.saturating_sub(by)))
        }
        (Opcode::LShr, &[left, by]) => {
            by.as_u64().is_some_and(|by| zero(left, start.saturating_add(by)..end.saturating_add(by)))
        }
        (Opcode::And, &[left, right]) => zero(left, start..end) || zero(right, start..end),
        (Opcode::Or, &[left, right]) => zero(left, start..end) && zero(right, start..end),
        (Opcode::Select, &[_, if_true, if_false]) => zero(if_true, start..end) && zero(if_false, start..end),
        _ => false,
    }
}

/// Repeats, on pointers, the selects and phis that the integers went through.
struct Rebuilder {
    sources: HashMap<BitField, BitSource>,
    function: Function,
    ty: Type,
    built: HashMap<BitField, Value>,
}

impl Rebuilder {
    fn pointer(&mut self, field: BitField) -> Value {
        if let Some(&pointer) = self.built.get(&field) {
            return pointer;
        }
        let pointer = match (self.sources[&field], field.integer.as_inst()) {
            (BitSource::Null, _) => self.ty.zero(),
            (BitSource::Undefined, _) => self.ty.poison(),
            (BitSource::Copy(from), _) => self.pointer(from),
            (BitSource::Offset { base, bytes }, sum) => {
                let base = self.pointer(base);
                let builder = sum.map_or_else(|| Builder::at_start(self.function), Builder::before);
                builder.gep(builder.context().i8(), base, &[bytes])
            }
            (BitSource::Pointer(pointer), None) => pointer.const_pointer_cast(self.ty),
            (BitSource::Pointer(pointer), Some(cast)) => {
                Builder::before(cast).cast(Opcode::AddrSpaceCast, pointer, self.ty)
            }
            (BitSource::Select(select), _) => {
                let [if_true, if_false] = [select.if_true(), select.if_false()].map(|arm| self.pointer(field.of(arm)));
                Builder::before(*select).select(select.condition(), if_true, if_false)
            }
            (BitSource::Phi(phi), _) => {
                let joined = Builder::before(phi.inst()).phi(self.ty);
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
