//! Lowers `printf` to a record in a buffer, which the host turns into text.
//!
//! The buffer is words. The first counts those that are taken after it. A record is the number of its format, and then
//! its arguments, each in whole words. A string argument is a number too. The module lists the texts in metadata.
//!
//! Refuses: a format or a string that is not a literal, or a choice among literals.

use std::collections::HashMap;

use indexmap::IndexSet;
use serde::{Deserialize, Serialize};

use super::bits::{self, Bits};
use super::prepare::FOR_CLVK;
use super::step::refuse;
use crate::builtins::{Builtin, BuiltinKind};
use crate::llvm::{AtomicOrdering, AtomicRMWBinOp, Builder, Call, Function, Global, IntPredicate, Linkage, Module};
use crate::llvm::{Attributed, Context, Opcode, Result, Value};
use crate::target::spir;
use crate::target::vulkan::{Operation, Setting};

const BUFFER: &str = "kerf.printf";
const METADATA: &str = "kerf.vulkan.printf";

/// A format, or a string that is printed. Its number is its place in the list, counted from 1.
#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Text {
    pub text: String,
    /// The bytes that each argument takes in a record.
    pub sizes: Vec<u64>,
}

pub fn is_buffer(global: Global) -> bool {
    global.name() == BUFFER
}

pub fn texts(module: Module) -> IndexSet<Text> {
    let read = |node: &crate::llvm::Metadata| serde_json::from_str(&node.as_tuple()?.first()?.as_string()?).ok();
    module.named_metadata(METADATA).iter().filter_map(read).collect()
}

pub fn lower(function: Function) -> Result<()> {
    let is_print =
        |call: &Call| Builtin::kind_of(*call) == Some(BuiltinKind::Print) && call.ty() == call.context().i32();
    let calls: Vec<_> = function.calls().filter(is_print).collect();
    if calls.is_empty() {
        return Ok(());
    }
    let module = function.module();
    let mut printer = Printer { texts: texts(module), numbers: HashMap::new() };
    let known = printer.texts.len();
    for call in calls {
        let record = printer.record_of(call)?;
        call.replace_with(call.insert_blocks(|builder| append(builder, &record)));
    }
    for text in &printer.texts[known..] {
        let json = serde_json::to_string(text).expect("plain data");
        module.append_named_metadata(METADATA, module.context().md_strings(&[&json]));
    }
    Ok(())
}

struct Printer {
    texts: IndexSet<Text>,
    /// For each pointer to a text, and the sizes that go with it.
    numbers: HashMap<(Value, Vec<u64>), Value>,
}

impl Printer {
    fn record_of(&mut self, call: Call) -> Result<Vec<Value>> {
        const LITERALS: &str = "printf takes only literal strings; print an index, or each character with %c";
        let (builder, args) = (Builder::before(call.inst()), call.args());
        let Some(&format) = args.first() else { return refuse(call.value(), LITERALS) };
        let literal = format.pointee_string();
        if call.function().has(FOR_CLVK) && literal.as_ref().map_or(args.len() == 1, |text| !text.contains('%')) {
            // clvk drops all that follows a format without a conversion.
            let Some(text) = self.number_of(format, &[]) else { return refuse(call.value(), LITERALS) };
            return Ok(vec![self.number_of_text(builder.context(), "%s".into(), &[4]), text]);
        }
        let conversions = conversions(literal.as_deref().unwrap_or_default());
        if conversions.contains(&'*') {
            return refuse(call.value(), "OpenCL's printf has no '*'; write the width or the precision as a number");
        }
        if conversions.len() >= args.len() {
            return refuse(call.value(), "printf has fewer arguments than its format; pass one for each conversion");
        }
        // A host may find the next record by the format, so arguments that it does not print stay out.
        let printed = if literal.is_some() { &args[1..=conversions.len()] } else { &args[1..] };
        let mut conversions = conversions.into_iter();
        let (mut words, mut sizes) = (Vec::new(), Vec::new());
        for &argument in printed {
            let value = match (argument.ty().is_pointer(), conversions.next()) {
                (true, Some('p')) => Some(builder.cast(Opcode::PtrToInt, argument, builder.context().i64())),
                (true, _) => self.number_of(argument, &[]),
                (false, _) => Some(narrowed(&builder, argument)),
            };
            let Some(value) = value else { return refuse(call.value(), LITERALS) };
            if !bits::is_plain(value.ty()) || value.ty().is_aggregate() {
                return refuse(call.value(), format!("printf cannot print a {}; pass its members", value.ty()));
            }
            let (all, starts) = (Bits::of(&builder, value), (0..bits::width(value.ty())).step_by(32));
            sizes.push(4 * starts.clone().count() as u64);
            words.extend(starts.map(|start| all.cut(&builder, start, 32, builder.context().i32())));
        }
        let Some(number) = self.number_of(format, &sizes) else { return refuse(call.value(), LITERALS) };
        Ok([vec![number], words].concat())
    }

    fn number_of_text(&mut self, context: Context, text: String, sizes: &[u64]) -> Value {
        context.i32().const_int(1 + self.texts.insert_full(Text { text, sizes: sizes.to_vec() }).0 as u64)
    }

    /// An `i32` with the number of the text that a pointer points to.
    fn number_of(&mut self, pointer: Value, sizes: &[u64]) -> Option<Value> {
        let (pointer, int) = (pointer.strip_casts(), pointer.context().i32());
        let key = (pointer, sizes.to_vec());
        if let Some(&number) = self.numbers.get(&key) {
            return Some(number);
        }
        if let Some(text) = pointer.pointee_string() {
            return Some(self.number_of_text(pointer.context(), text, sizes));
        }
        let builder = Builder::before(pointer.as_inst()?);
        if let Some(choice) = pointer.as_select() {
            let [if_true, if_false] = [choice.if_true(), choice.if_false()].map(|it| self.number_of(it, sizes));
            return Some(*self.numbers.entry(key).or_insert(builder.select(choice.condition(), if_true?, if_false?)));
        }
        let (phi, number) = (pointer.as_phi()?, builder.phi(int));
        self.numbers.insert(key, number.value());
        let incoming: Vec<_> = phi.incoming().map(|(value, from)| (self.number_of(value, sizes), from)).collect();
        for &(value, from) in &incoming {
            number.add_incoming(value.unwrap_or(int.zero()), from);
        }
        incoming.iter().all(|(value, _)| value.is_some()).then_some(number.value())
    }
}

/// The letter of each conversion that takes an argument, or its `*`.
fn conversions(format: &str) -> Vec<char> {
    let (mut letters, mut characters) = (Vec::new(), format.chars());
    while characters.any(|character| character == '%') {
        letters.extend(characters.find(|&it| "%*diouxXfFeEgGaAcsp".contains(it)).filter(|&it| it != '%'));
    }
    letters
}

/// Undoes C's promotion to `double`, which would need a feature of the device.
fn narrowed(builder: &Builder, value: Value) -> Value {
    let float = builder.context().f32();
    if value.ty() != builder.context().f64() {
        return value;
    }
    let exact =
        value.as_f64().filter(|&number| f64::from(number as f32) == number).map(|number| float.const_float(number));
    let source = value.as_inst().and_then(|inst| inst.source_of(Opcode::FPExt));
    exact.or_else(|| source.map(|source| builder.cast(Opcode::FPExt, source, float))).unwrap_or(value)
}

/// Returns what `printf` does: 0, or -1 if the buffer is full.
fn append(builder: &Builder, record: &[Value]) -> Value {
    let (module, int) = (builder.module(), builder.context().i32());
    let declare = || module.add_global(BUFFER, int.array(0), spir::TARGET.spaces.global, Linkage::External);
    let (buffer, length) = (module.global(BUFFER).unwrap_or_else(declare).value(), builder.i32(record.len() as u32));
    let start = builder.atomic_rmw(AtomicRMWBinOp::Add, buffer, length, AtomicOrdering::Monotonic).value();
    let room = Operation::Setting(Setting::PrintWords).emit(builder, int, &[]);
    let left = builder.sub(room, builder.umin(start, room));
    let fits = builder.icmp(IntPredicate::ULE, length, left);
    let store = |index: u32, word| {
        builder.store(word, builder.gep(int, buffer, &[builder.add(start, builder.i32(1 + index))]), 4);
    };
    // From the format of a record that does not fit, the host learns that the records end there.
    builder.if_then("print.format", builder.icmp(IntPredicate::NE, left, int.zero()), || store(0, record[0]));
    builder.if_then("print", fits, || (1..).zip(&record[1..]).for_each(|(index, &word)| store(index, word)));
    builder.select(fits, int.zero(), int.all_ones())
}
