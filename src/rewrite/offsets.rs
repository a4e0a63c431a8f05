//! Splits a pointer into two integers: its byte offset from its root, and a tag that says which root that is.
//!
//! ```text
//! %p = phi ptr [ %a, %entry ], [ %q, %loop ]     %p.offset = phi i32 [ 0, %entry ], [ %q.offset, %loop ]
//! %q = getelementptr i8, ptr %p, i64 4           %q.offset = add i32 %p.offset, 4
//! ```
//!
//! Either integer is called the pointer's *part*. It is computed beside the pointer, so it is available wherever the
//! pointer is. Offsets wrap and carry no flags: they equal the true offset modulo 2^32 whatever happens on the way. The
//! pointers are left as they were.

use std::collections::HashMap;

use crate::analysis::origin::{ByteOffset, Origins, Root, Step};
use crate::llvm::{Builder, Function, Opcode, Phi, Type, Value};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Part {
    Offset,
    Tag,
}

/// Builds parts on demand, each once. Erase no pointer of the function while this is in use.
pub struct OffsetBuilder<'a> {
    function: Function,
    origins: &'a Origins,
    part: Part,
    ty: Type,
    of_root: Box<dyn Fn(Root) -> Value + 'a>,
    /// `None` while the parts of its sources are being built.
    built: HashMap<Value, Option<Value>>,
}

impl<'a> OffsetBuilder<'a> {
    /// `start` gives the offset of a root itself: an `i32` that is available in the whole function.
    pub fn new(function: Function, origins: &'a Origins, start: impl Fn(Root) -> Value + 'a) -> Self {
        let ty = function.context().i32();
        OffsetBuilder { function, origins, part: Part::Offset, ty, of_root: Box::new(start), built: HashMap::new() }
    }

    /// `tag` gives the `i32` constant that stands for a root. A pointer with one root gets that constant.
    pub fn tags(function: Function, origins: &'a Origins, tag: impl Fn(Root) -> Value + 'a) -> Self {
        OffsetBuilder { part: Part::Tag, ..OffsetBuilder::new(function, origins, tag) }
    }

    /// For tags that are not `i32` constants: any values of this type that are available in the whole function.
    pub fn typed(self, ty: Type) -> Self {
        OffsetBuilder { ty, ..self }
    }

    pub fn of(&mut self, pointer: Value) -> Value {
        let mut open_phis = Vec::new();
        self.build(pointer, &mut open_phis);
        while let Some((phi, part)) = open_phis.pop() {
            for (source, from) in phi.incoming() {
                self.build(source, &mut open_phis);
                part.add_incoming(self.known(source), from);
            }
        }
        self.known(pointer)
    }

    /// Undefined pointers get 0, and so do cycles without a phi, which only unreachable code has.
    fn known(&self, pointer: Value) -> Value {
        self.built.get(&pointer).copied().flatten().unwrap_or(self.ty.zero())
    }

    /// A depth-first walk that stops at phis, whose parts are left empty and added to `open_phis`.
    fn build(&mut self, pointer: Value, open_phis: &mut Vec<(Phi, Phi)>) {
        let mut pending = vec![(pointer, false)];
        while let Some((pointer, sources_done)) = pending.pop() {
            if !sources_done && self.built.contains_key(&pointer) {
                continue;
            }
            let step = self.origins.step(pointer);
            let root = self.origins.root(pointer).filter(|_| step.is_none() || self.part == Part::Tag);
            let part = match (root, step) {
                (Some(root), _) => Some((self.of_root)(root)),
                (None, None) => None,
                (None, Some(&Step::Phi(phi))) => {
                    let part = self.builder_at(pointer).phi(self.ty);
                    open_phis.push((phi, part));
                    Some(self.name(part.value(), pointer))
                }
                (None, Some(step)) if sources_done => Some(self.name(self.mirror(pointer, step), pointer)),
                (None, Some(step)) => {
                    pending.push((pointer, true));
                    pending.extend(step.sources().into_iter().map(|source| (source, false)));
                    None
                }
            };
            self.built.insert(pointer, part);
        }
    }

    fn mirror(&self, pointer: Value, step: &Step) -> Value {
        let builder = self.builder_at(pointer);
        match *step {
            Step::Offset { base, ref offset } if self.part == Part::Offset => {
                add_offset(&builder, self.known(base), offset)
            }
            Step::Select { condition, if_true, if_false } => {
                builder.select(condition, self.known(if_true), self.known(if_false))
            }
            _ if pointer.is(Opcode::Freeze) => builder.freeze(self.known(step.sources()[0])),
            _ => self.known(step.sources()[0]),
        }
    }

    /// A constant expression has no place of its own, so its part follows that of its base.
    fn builder_at(&self, pointer: Value) -> Builder {
        let after_base = || self.known(self.origins.step(pointer)?.sources()[0]).as_inst().and_then(|base| base.next());
        pointer.as_inst().or_else(after_base).map_or_else(|| Builder::at_start(self.function), Builder::before)
    }

    fn name(&self, part: Value, pointer: Value) -> Value {
        if part.as_inst().is_some() && part.name().is_empty() && !pointer.name().is_empty() {
            let suffix = if self.part == Part::Offset { "offset" } else { "tag" };
            part.set_name(&format!("{}.{suffix}", pointer.name()));
        }
        part
    }
}

/// `start + offset` in the type of `start`, with the constant last, where a back end can fold it into the access.
pub fn add_offset(builder: &Builder, start: Value, offset: &ByteOffset) -> Value {
    let ty = start.ty();
    let scaled = offset.terms.iter().map(|term| {
        let index = builder.sext_or_trunc(term.index, ty);
        if term.scale == 1 { index } else { builder.mul(index, ty.const_int(term.scale)) }
    });
    let parts = scaled.chain([ty.const_int(offset.constant as u64)]).filter(|part| !part.is_zero());
    parts.fold(start, |sum, part| if sum.is_zero() { part } else { builder.add(sum, part) })
}
