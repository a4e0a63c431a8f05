//! Structured control flow for a [`Builder`] that is appending to an unfinished block.

use super::{Block, Builder, Inst, IntPredicate, Metadata, Value};

/// A loop just built, to hang hints on.
pub struct Loop {
    latch: Inst,
    hints: Vec<Metadata>,
}

impl Loop {
    /// Adds `!{!"llvm.loop.NAME", operands...}` to the loop's metadata.
    pub fn hint(mut self, name: &str, operands: &[Metadata]) -> Loop {
        let context = self.latch.context();
        self.hints.push(context.md_tuple(&[&[context.md_string(&format!("llvm.loop.{name}"))], operands].concat()));
        self.latch.set_metadata("llvm.loop", context.md_identity(&self.hints));
        self
    }

    pub fn hint_count(self, name: &str, count: u32) -> Loop {
        let count = self.latch.context().md_i32(count);
        self.hint(name, &[count])
    }

    /// Keeps a seldom-used loop small: neither vectorised nor unrolled.
    pub fn keep_scalar(self) -> Loop {
        self.hint_count("isvectorized", 1).hint("unroll.disable", &[])
    }
}

impl Inst {
    /// Says that this conditional branch is seldom taken, so that the back end moves its first target out of the way.
    pub fn set_unlikely(self) {
        let context = self.context();
        let weights = [context.md_string("branch_weights"), context.md_i32(1), context.md_i32(1 << 20)];
        self.set_metadata("prof", context.md_tuple(&weights));
    }
}

impl Builder {
    /// A new block just after the current one, so that the text reads in program order.
    pub fn new_block(&self, name: &str) -> Block {
        let block = self.function().append_block(name);
        block.move_after(self.block());
        block
    }

    pub fn if_then(&self, name: &str, condition: Value, then: impl FnOnce()) {
        let [done, taken] = [format!("{name}.done"), name.to_owned()].map(|name| self.new_block(&name));
        self.cond_br(condition, taken, done);
        self.move_to_end(taken);
        then();
        self.br(done);
        self.move_to_end(done);
    }

    pub fn if_else(&self, name: &str, condition: Value, then: impl FnOnce(), otherwise: impl FnOnce()) {
        let [done, other, taken] = [".done", ".else", ""].map(|suffix| self.new_block(&format!("{name}{suffix}")));
        self.cond_br(condition, taken, other);
        self.move_to_end(taken);
        then();
        self.br(done);
        self.move_to_end(other);
        otherwise();
        self.br(done);
        self.move_to_end(done);
    }

    /// `for (i = start; i < end; i += step) body(i)`, unsigned. The last `i + step` must not wrap.
    pub fn for_step(&self, name: &str, start: Value, end: Value, step: Value, body: impl FnOnce(Value)) -> Loop {
        self.counted_loop(name, IntPredicate::ULT, [start, end, step], body)
    }

    /// `for (i = start; i < end; ++i) body(i)`, signed.
    pub fn for_signed_range(&self, name: &str, start: Value, end: Value, body: impl FnOnce(Value)) -> Loop {
        self.counted_loop(name, IntPredicate::SLT, [start, end, start.ty().const_int(1)], body)
    }

    fn counted_loop(
        &self,
        name: &str,
        below: IntPredicate,
        [start, end, step]: [Value; 3],
        body: impl FnOnce(Value),
    ) -> Loop {
        let before = self.block();
        let [done, header] = [format!("{name}.done"), name.to_owned()].map(|name| self.new_block(&name));
        self.cond_br(self.icmp(below, start, end), header, done);
        self.move_to_end(header);
        let index = self.phi(start.ty());
        index.add_incoming(start, before);
        body(index.named("i"));
        let next = if below == IntPredicate::SLT {
            self.add_nsw(index.value(), step)
        } else {
            self.add_nuw(index.value(), step)
        };
        index.add_incoming(next, self.block());
        let latch = self.cond_br(self.icmp(below, next, end), header, done);
        self.move_to_end(done);
        Loop { latch, hints: Vec::new() }
    }

    /// `for (i = start; i < end;) i = body(i)`, signed.
    pub fn repeat_below(&self, name: &str, start: Value, end: Value, body: impl FnOnce(Value) -> Value) {
        let before = self.block();
        let [done, header] = [format!("{name}.done"), name.to_owned()].map(|name| self.new_block(&name));
        self.cond_br(self.icmp(IntPredicate::SLT, start, end), header, done);
        self.move_to_end(header);
        let index = self.phi(start.ty());
        index.add_incoming(start, before);
        let next = body(index.value());
        index.add_incoming(next, self.block());
        self.cond_br(self.icmp(IntPredicate::SLT, next, end), header, done);
        self.move_to_end(done);
    }

    /// `for (i = start; i < end; ++i) body(i)`, unsigned.
    pub fn for_range(&self, name: &str, start: Value, end: Value, body: impl FnOnce(Value)) -> Loop {
        self.for_step(name, start, end, start.ty().const_int(1), body)
    }
}
