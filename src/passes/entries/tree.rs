//! A reduction in which each thread has an accumulator of its own.
//!
//! The accumulators of a warp join by exchanging registers, and the warps of a block through shared memory. Each block
//! leaves its partial result in scratch memory, and the last to finish joins those in the same way. Which block that is
//! makes no difference, so a grid of one size always gives the same bits.
//!
//! At each join, the thread that counts holds the lower-numbered threads' elements. So if each thread takes one run of
//! consecutive elements, all are joined in order. A derived combiner may ask for that: see [`Parts`].

use super::entry_point::EntryPoint;
use super::frame::{Frame, SCRATCH_HEADER};
use super::tiling::BLOCK;
use super::walk::{self, Visit};
use crate::kernel::element::{Memory, Parts, Reduction};
use crate::llvm::{Builder, Function, IntPredicate, Value};
use crate::target::gpu::{Gpu, MAX_ACCUMULATOR_BYTES, WARP};

const WARPS: u32 = BLOCK / WARP;

/// Accumulators move as `i32` words. Up to this many are spelled out, so that they can stay in registers.
const MAX_UNROLLED_WORDS: u64 = 32;

/// Enough blocks to fill a large GPU twice over, and few enough for the last one to join them quickly.
const MAX_BLOCKS: u64 = 2048;
const MAX_PARTIAL_BYTES: u64 = 1 << 20;

pub struct Tree<'a> {
    reduction: &'a Reduction,
    combiner: Function,
    words: u64,
}

impl<'a> Tree<'a> {
    pub fn plan(reduction: &'a Reduction, accumulator: Function, gpu: &Gpu) -> Result<Tree<'a>, String> {
        if reduction.size > MAX_ACCUMULATOR_BYTES {
            return Err(format!(
                "its accumulator has {} bytes, and the limit is {MAX_ACCUMULATOR_BYTES} unless it is a table of 32- or 64-bit \
                 integers that is only added to",
                reduction.size
            ));
        }
        let combiner = reduction.combiner().ok_or("it has no combiner; run kerf-combiner first")?;
        if let Some(problem) = (gpu.cannot_exchange)(accumulator) {
            return Err(problem);
        }
        Ok(Tree { reduction, combiner, words: reduction.part_shape().size.div_ceil(4) })
    }

    pub fn max_blocks(&self) -> u32 {
        // To keep the order, each thread of the last block may join only one block's result.
        let most = if self.is_contiguous() { BLOCK.into() } else { MAX_BLOCKS };
        most.min(MAX_PARTIAL_BYTES / self.bytes()) as u32
    }

    fn is_contiguous(&self) -> bool {
        self.reduction.parts().is_some_and(|parts| parts.is_contiguous)
    }

    pub fn scratch_bytes(&self) -> u64 {
        SCRATCH_HEADER + u64::from(self.max_blocks()) * self.bytes()
    }

    fn bytes(&self) -> u64 {
        4 * self.words
    }

    pub fn shared_bytes(&self) -> u64 {
        self.bytes() * u64::from(WARPS)
    }

    pub fn thread<'t>(&'t self, frame: &'t Frame, entry: &'t EntryPoint) -> Thread<'t> {
        let (builder, align) = (&*frame.builder, self.reduction.part_shape().align.max(4));
        let [own, other] = [(); 2].map(|()| Memory::on_stack(builder, self.bytes(), align));
        let of_warps = frame.shared("warps", builder.context().bytes(self.bytes()).array(WARPS.into()));
        Thread { tree: self, frame, builder, entry, own, other, of_warps }
    }

    pub fn emit(&self, frame: &Frame, entry: &EntryPoint) {
        let (builder, thread) = (&*frame.builder, self.thread(frame, entry));
        let own = thread.own;
        self.reduction.clear(builder, own);
        if self.is_contiguous() {
            let threads = builder.i64(BLOCK.into());
            let run = builder.add(builder.mul(frame.block, threads), frame.thread);
            walk::emit_run(frame, entry, run, builder.mul(frame.blocks, threads), |visit| thread.accumulate(visit));
        } else {
            walk::emit(frame, entry, |visit| thread.accumulate(visit));
        }
        thread.join_block();
        frame.in_first_thread(|| thread.put(thread.slot(frame.scratch(), frame.block)));
        frame.in_last_block(None, || {
            self.reduction.clear(builder, own);
            frame.share_out("partial", frame.blocks, |block| thread.take(thread.slot(frame.scratch(), block), true));
            thread.join_block();
            if let Some(parts) = self.reduction.parts() {
                thread.repeat_unless_exact(parts);
                frame.in_first_thread(|| thread.append_to_initial_value(builder.i64(0)));
            }
            frame.in_first_thread(|| thread.finish(frame.result()));
        });
    }
}

pub struct Thread<'a> {
    tree: &'a Tree<'a>,
    frame: &'a Frame,
    builder: &'a Builder,
    entry: &'a EntryPoint<'a>,
    own: Memory,
    /// Holds the accumulator that is being joined in.
    other: Memory,
    of_warps: Value,
}

impl Thread<'_> {
    pub fn clear(&self) {
        self.tree.reduction.clear(self.builder, self.own);
    }

    pub fn start_with_initial_value(&self) {
        self.tree.reduction.initialize(self.builder, self.own);
    }

    pub fn finish(&self, result: Value) {
        let (builder, reduction) = (self.builder, self.tree.reduction);
        match reduction.outconverter {
            Some(convert) => drop(builder.call(convert, &[builder.to_generic(result), self.own.address])),
            None => builder.memcpy(
                result,
                self.own.address,
                builder.i64(reduction.size),
                self.entry.kernel.mark().map_or(1, |mark| mark.result.align),
            ),
        }
    }

    pub fn accumulate(&self, visit: Visit) {
        let builder = self.builder;
        if let Some(clock) = self.tree.reduction.parts().and_then(|parts| parts.clock) {
            self.own.store(builder, builder.add(visit.position, builder.i64(1)), clock);
        }
        self.entry.body.call(builder, self.own.address, visit.elements, visit.specials);
    }

    /// If the interleaved result is not the plain loop's, this block goes over the whole range again, in order.
    fn repeat_unless_exact(&self, parts: &Parts) {
        let (frame, builder, int) = (self.frame, self.builder, self.builder.context().i32());
        let Some(is_exact) = parts.is_exact else { return };
        let verdict = frame.shared("is_exact", int);
        frame.in_first_thread(|| {
            builder.store(builder.call(is_exact, &[self.own.address, builder.i64(1)]).value(), verdict, 4);
        });
        frame.barrier();
        builder.if_then("again", builder.icmp(IntPredicate::EQ, builder.load(int, verdict, 4), int.zero()), || {
            self.tree.reduction.clear(builder, self.own);
            walk::emit_run(frame, self.entry, frame.thread, builder.i64(BLOCK.into()), |visit| self.accumulate(visit));
            self.join_block();
        });
    }

    /// It uses the shared memory of this warp.
    pub fn append_to_initial_value(&self, warp: Value) {
        let (builder, own, other) = (self.builder, self.own, self.other);
        builder.memcpy(other.address, own.address, own.size, own.align);
        self.tree.reduction.initialize(builder, own);
        // The back end must not see the constants. It turns `v < 0 ? v : 0` into a minimum, which prefers -0 to +0.
        let slot = self.slot(self.of_warps, warp);
        self.put(slot);
        self.fill(own.address, |word| self.load_word(slot, word, true));
        builder.call(self.tree.combiner, &[own.address, other.address]);
    }

    /// Leaves the warp's result in its first thread.
    pub fn join_warp(&self) {
        let builder = self.builder;
        builder.for_range("exchange", builder.i32(0), builder.i32(WARP.ilog2()), |step| {
            let partner = builder.shl(builder.i32(1), step);
            self.join(|word| (self.entry.gpu.exchange)(builder, self.own_word(word), partner));
        });
    }

    /// Leaves the block's result in its first thread.
    fn join_block(&self) {
        let (frame, builder) = (self.frame, self.builder);
        self.join_warp();
        let warp = builder.i64(WARP.into());
        let leads = builder.icmp(IntPredicate::EQ, builder.urem(frame.thread, warp), builder.i64(0));
        builder.if_then("leader", leads, || self.put(self.slot(self.of_warps, builder.udiv(frame.thread, warp))));
        frame.barrier();
        frame.in_first_thread(|| {
            let (second, end) = (builder.i64(1), builder.i64(WARPS.into()));
            builder.for_range("warp", second, end, |warp| self.take(self.slot(self.of_warps, warp), false));
        });
    }

    fn slot(&self, array: Value, index: Value) -> Value {
        self.builder.gep_inbounds(self.builder.context().bytes(self.tree.bytes()), array, &[index])
    }

    fn word_at(&self, base: Value, word: Value) -> Value {
        self.builder.gep_inbounds(self.builder.context().i32(), base, &[word])
    }

    /// Padding may be undefined.
    fn own_word(&self, word: Value) -> Value {
        self.builder.freeze(self.builder.load(self.builder.context().i32(), self.word_at(self.own.address, word), 4))
    }

    fn fill(&self, to: Value, value_of: impl Fn(Value) -> Value) {
        let (builder, words) = (self.builder, self.tree.words);
        let store = |word| {
            builder.store(value_of(word), self.word_at(to, word), 4);
        };
        if words <= MAX_UNROLLED_WORDS {
            for word in 0..words {
                store(builder.i64(word));
            }
        } else {
            builder.for_range("word", builder.i64(0), builder.i64(words), store).keep_scalar();
        }
    }

    fn put(&self, slot: Value) {
        self.fill(slot, |word| self.own_word(word));
    }

    fn take(&self, slot: Value, is_volatile: bool) {
        self.join(|word| self.load_word(slot, word, is_volatile));
    }

    /// A volatile load reads past the cache.
    fn load_word(&self, slot: Value, word: Value, is_volatile: bool) -> Value {
        let value = self.builder.load(self.builder.context().i32(), self.word_at(slot, word), 4);
        value.as_load().expect("a load").set_volatile(is_volatile);
        value
    }

    fn join(&self, word_of_other: impl Fn(Value) -> Value) {
        self.fill(self.other.address, word_of_other);
        let merge = self.tree.reduction.parts().and_then(|parts| parts.merge);
        self.builder.call(merge.unwrap_or(self.tree.combiner), &[self.own.address, self.other.address]);
    }
}
