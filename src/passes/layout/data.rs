//! The contents of the constant buffers, as the text of AMDIL's data section.
//!
//! ```text
//! ;#DATASTART:2:32          buffer and bytes; the software buffer has no number
//! ;#i32:0:5:1:2:3:4:ff      type, offset, count, and the values in hex
//! ;#RELOC:16:4:8:"table"    offset, bytes, addend and symbol of an address, whose value above is 0
//! ;#DATAEND:2
//! ```

use std::fmt::Write;

use crate::analysis::layout::{Constants, SOFTWARE};
use crate::llvm::{DataLayout, Error, Opcode, Result, Symbol, Type, TypeKind, Value};

/// A zero initialiser costs nothing in a module, whatever its size, but its text is built in memory.
const LARGEST_BUFFER: u64 = 1 << 30;

/// A value, its offset in a buffer, and the variable or function that it comes from.
type Item = (Value, u64, Value);

pub fn text(constants: &Constants, layout: DataLayout) -> Result<String> {
    let members = |number, shift: u64| {
        let members = constants.buffers.get(&number).into_iter().flat_map(|buffer| &buffer.members);
        members.filter_map(move |&(it, offset)| Some((it.initializer()?, offset.saturating_add(shift), it.value())))
    };
    let mut text = String::new();
    for (&number, buffer) in constants.buffers.range(SOFTWARE + 1..) {
        text += &block(&format!(":{number}"), buffer.bytes, members(number, 0).collect(), layout)?;
    }
    let pool = constants.pool.iter().map(|entry| (entry.value, entry.offset, entry.function.value()));
    let software: Vec<_> = pool.chain(members(SOFTWARE, constants.pool_bytes)).collect();
    if !software.is_empty() {
        let bytes = constants.buffers.get(&SOFTWARE).map_or(0, |buffer| buffer.bytes);
        text += &block("", bytes.saturating_add(constants.pool_bytes), software, layout)?;
    }
    Ok(text)
}

fn block(label: &str, bytes: u64, mut items: Vec<Item>, layout: DataLayout) -> Result<String> {
    if bytes > LARGEST_BUFFER {
        return Err(Error::new(format!("a constant buffer of {bytes} bytes is too large to write as text")));
    }
    items.sort_by_key(|&(_, offset, _)| offset);
    let mut text = format!(";#DATASTART{label}:{bytes}\n");
    for (value, offset, owner) in items {
        let encoding = Encoding::of(value, layout).map_err(|part| {
            let name = owner.name();
            Error::new(format!("cannot write the data of '{name}': the value of `{part}` is not known yet")).at(owner)
        })?;
        encoding.write(&mut text, value.ty(), offset, layout).expect("writing to a string");
    }
    Ok(text + &format!(";#DATAEND{label}\n"))
}

struct Relocation {
    offset: u64,
    bytes: u64,
    symbol: Symbol,
    addend: i64,
}

/// A constant as little-endian bytes. Padding and undefined parts are zero.
struct Encoding {
    bytes: Vec<u8>,
    relocations: Vec<Relocation>,
}

impl Encoding {
    /// The error is a part that is neither a number nor a symbol's address plus one.
    fn of(constant: Value, layout: DataLayout) -> Result<Encoding, Value> {
        let mut encoding =
            Encoding { bytes: vec![0; layout.alloc_size(constant.ty()) as usize], relocations: Vec::new() };
        let mut pending = vec![(constant, 0)];
        while let Some((part, offset)) = pending.pop() {
            let part = if part.opcode().is_some() { part.folded(layout) } else { part };
            let ty = part.ty();
            let stride = |element| layout.alloc_size(element);
            match ty.kind() {
                _ if part.is_zero() || part.is_undefined() => {}
                TypeKind::Vector { .. } if part.opcode().is_some() => return Err(part),
                TypeKind::Vector { element, lanes } if is_bit_packed(ty, layout) => {
                    let bits = element.int_bits().ok_or(part)? * lanes;
                    pending.push((part.const_bitcast(ty.context().int(bits)), offset));
                }
                TypeKind::Vector { element, .. } | TypeKind::Array { element, .. } => {
                    pending.extend(part.members().zip(0..).map(|(it, index)| (it, offset + index * stride(element))));
                }
                TypeKind::Struct => {
                    pending.extend(
                        part.members().zip(0..).map(|(it, field)| (it, offset + layout.field_offset(ty, field))),
                    );
                }
                _ => encoding.put_scalar(part, offset, layout).ok_or(part)?,
            }
        }
        encoding.relocations.sort_by_key(|relocation| relocation.offset);
        Ok(encoding)
    }

    fn put_scalar(&mut self, scalar: Value, offset: u64, layout: DataLayout) -> Option<()> {
        let bytes = layout.store_size(scalar.ty());
        let number = scalar.source_of(Opcode::IntToPtr).unwrap_or(scalar);
        if number.constant_bits(0).is_none() {
            let (symbol, addend) = address(scalar, layout)?;
            self.relocations.push(Relocation { offset, bytes, symbol, addend });
            return Some(());
        }
        let pattern = (0..).map_while(|word| number.constant_bits(word)).flat_map(u64::to_le_bytes);
        for (byte, bits) in self.bytes[offset as usize..][..bytes as usize].iter_mut().zip(pattern) {
            *byte = bits;
        }
        Some(())
    }

    fn write(&self, text: &mut String, ty: Type, start: u64, layout: DataLayout) -> std::fmt::Result {
        let (name, width) = element_of(ty, layout);
        write!(text, ";#{name}:{start}:{}", self.bytes.len() / width)?;
        for element in self.bytes.chunks(width) {
            write!(text, ":{:x}", element.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte)))?;
        }
        writeln!(text)?;
        self.relocations.iter().try_for_each(|Relocation { offset, bytes, symbol, addend }| {
            writeln!(text, ";#RELOC:{}:{bytes}:{addend}:{}", start + offset, serde_json::Value::from(symbol.name()))
        })
    }
}

/// Whether this is a vector whose lanes lie closer than an array's elements would, such as `<8 x i1>`.
fn is_bit_packed(ty: Type, layout: DataLayout) -> bool {
    ty.is_vector() && ty.scalar().int_bits().is_some_and(|bits| u64::from(bits) != 8 * layout.alloc_size(ty.scalar()))
}

/// Splits a constant into a symbol and a number of bytes.
fn address(mut value: Value, layout: DataLayout) -> Option<(Symbol, i64)> {
    let mut addend = 0_i64;
    loop {
        let (base, step) = match value.opcode() {
            None => return Some((value.as_symbol()?, addend)),
            Some(Opcode::PtrToInt | Opcode::IntToPtr | Opcode::AddrSpaceCast) => (value.as_cast()?.source(), 0),
            Some(Opcode::Add) => (value.as_binary()?.left(), value.as_binary()?.right().as_i64()?),
            Some(Opcode::Sub) => (value.as_binary()?.left(), value.as_binary()?.right().as_i64()?.wrapping_neg()),
            Some(Opcode::GetElementPtr) => Some(value.strip_constant_offset(layout)).filter(|it| it.0 != value)?,
            Some(_) => return None,
        };
        (value, addend) = (base, addend.wrapping_add(step));
    }
}

/// The name and bytes of the innermost scalar. What the format has no name for is written as a struct, byte by byte.
fn element_of(mut ty: Type, layout: DataLayout) -> (&'static str, usize) {
    while let TypeKind::Array { element, .. } = ty.kind() {
        ty = element;
    }
    let scalar = ty.scalar();
    match (scalar.kind(), layout.alloc_size(scalar)) {
        (TypeKind::Struct, _) => ("struct", 1),
        _ if is_bit_packed(ty, layout) => ("struct", 1),
        (TypeKind::Float { .. }, 4) => ("float", 4),
        (TypeKind::Float { .. }, 8) => ("double", 8),
        (_, 1) => ("i8", 1),
        (_, 2) => ("i16", 2),
        (_, 4) => ("i32", 4),
        (_, 8) => ("i64", 8),
        _ => ("struct", 1),
    }
}
