//! Computes comparisons of pointers, and their conversions to integers, from a tag for the object and an offset.
//!
//! Pointers into one object compare as their offsets do, and others as their tags do:
//!
//! ```text
//! p < q    becomes    p.tag == q.tag ? p.offset < q.offset : p.tag < q.tag
//! ```
//!
//! These offsets are signed and as wide as a pointer, unlike those of accesses: a loop may step far outside its buffer
//! before it tests whether it has.

use std::cell::RefCell;

use indexmap::IndexSet;

use super::aliases::{BufferSet, as_aliasable, as_buffer};
use super::physical;
use crate::analysis::origin::{Origins, Root};
use crate::llvm::{Builder, Function, Inst, IntPredicate, Opcode, Value, signed, unsigned};
use crate::rewrite::offsets::OffsetBuilder;
use crate::target::vulkan::Operation;

/// Gives each object of one kernel its tag, counting from 1. Null is 0.
#[derive(Default)]
pub struct ObjectNumbers(RefCell<IndexSet<Root>>);

impl ObjectNumbers {
    pub fn of(&self, root: Root) -> u64 {
        if matches!(root, Root::Null(_)) { 0 } else { self.0.borrow_mut().insert_full(root).0 as u64 + 1 }
    }
}

pub struct Comparisons<'a> {
    offsets: OffsetBuilder<'a>,
    /// For equality: the tag, but 0 for a buffer argument that the host left null.
    identities: OffsetBuilder<'a>,
    /// For order: the tag, but one for all buffers that may alias.
    ranks: OffsetBuilder<'a>,
    /// For conversions: the address at which the object seems to start.
    bases: OffsetBuilder<'a>,
}

impl<'a> Comparisons<'a> {
    /// The buffers in `shared` seem to start at one address.
    pub fn new(function: Function, origins: &'a Origins, tags: &'a ObjectNumbers, shared: &'a BufferSet) -> Self {
        let (context, i32) = (function.context(), function.context().i32());
        let size_type = function.module().data_layout().int_ptr(context, 0);
        let identity = move |root| unless_absent(root, i32.const_int(tags.of(root)));
        let rank = move |root| if as_aliasable(root).is_some() { i32.all_ones() } else { i32.const_int(tags.of(root)) };
        let base = move |root| {
            let is_shared = as_aliasable(root).is_some_and(|index| shared.contains(&index));
            let owner =
                if is_shared { Root::Argument(function.param(*shared.first().expect("this one"))) } else { root };
            let address = Builder::at_start(function).zext_or_trunc(base_address(function, tags.of(owner)), size_type);
            unless_absent(root, address)
        };
        Comparisons {
            offsets: OffsetBuilder::new(function, origins, move |_| size_type.zero()).typed(size_type),
            identities: OffsetBuilder::tags(function, origins, identity),
            ranks: OffsetBuilder::tags(function, origins, rank),
            bases: OffsetBuilder::tags(function, origins, base).typed(size_type),
        }
    }

    /// What the instruction gives, if it is a comparison of pointers or a `ptrtoint`.
    pub fn result_of(&mut self, inst: Inst) -> Option<Value> {
        if let Some(pointer) = inst.source_of(Opcode::PtrToInt).filter(|it| it.ty().is_pointer()) {
            let builder = Builder::before(inst);
            let address = builder.add(self.bases.of(pointer), self.offsets.of(pointer));
            return Some(builder.zext_or_trunc(address, inst.ty()));
        }
        let compare = inst.as_cmp().filter(|it| it.left().ty().is_pointer())?;
        let (builder, predicate) = (Builder::before(inst), inst.int_predicate()?);
        let pointers = [compare.left(), compare.right()];
        let [offset, other_offset] = pointers.map(|pointer| self.offsets.of(pointer));
        let (on_tags, on_offsets) = (unsigned(predicate), signed(predicate));
        let is_equality = matches!(predicate, IntPredicate::EQ | IntPredicate::NE);
        let tags = if is_equality { &mut self.identities } else { &mut self.ranks };
        let [tag, other_tag] = pointers.map(|pointer| tags.of(pointer));
        let tests_for_null = is_equality && pointers.iter().any(|pointer| pointer.is_zero());
        let within_object = if tests_for_null && !physical::is_enabled(inst.function()) {
            // A test for null should not cost a kernel the feature of 64-bit integers.
            let [low, other_low] = [offset, other_offset].map(|it| builder.zext_or_trunc(it, builder.context().i32()));
            builder.icmp(on_offsets, low, other_low)
        } else {
            builder.icmp(on_offsets, offset, other_offset)
        };
        let is_one_object = builder.icmp(IntPredicate::EQ, tag, other_tag);
        Some(builder.select(is_one_object, within_object, builder.icmp(on_tags, tag, other_tag)))
    }
}

/// Well aligned, and with room below it. The low 32 bits alone still tell the objects apart.
fn base_address(function: Function, tag: u64) -> Value {
    function.context().i64().const_int(if tag == 0 { 0 } else { (tag << 44) + (1 << 30) + (tag << 24) })
}

/// `value`, or 0 if the root is a buffer argument that the host left null.
fn unless_absent(root: Root, value: Value) -> Value {
    let Some(buffer) = as_buffer(root) else { return value };
    let (builder, i32) = (Builder::at_start(buffer.function()), value.context().i32());
    let present = Operation::Present(buffer.index() as u32).emit(&builder, i32, &[]);
    builder.select(builder.icmp(IntPredicate::NE, present, i32.zero()), value, value.ty().zero())
}
