//! The loop of a kernel that maps elements.
//!
//! ```text
//! if each input is the output itself or apart from it, and so are the globals that the kernel reads:
//!     if the launch's output is large: single elements up to a cache line, then tiles with streaming stores
//!     the rest in a lock-step loop, for the vectoriser
//! else:
//!     the plain loop
//! ```

use super::row::{Info, KernelRow, Row, RowSlice, STREAMS};
use super::tuning::{self, Obstacle, Template};
use crate::analysis::body::{self, ElementBody};
use crate::analysis::effects::{Effects, Storage};
use crate::analysis::origin::{Origins, Root};
use crate::kernel::element::{Kernel, Memory, Model};
use crate::llvm::{Function, Global, IntPredicate, Loop, Opcode, Type, TypeKind, Value};
use crate::target::cpu::{self, Cpu};

const CACHE_LINE: u64 = 64;

/// Enough elements to fill a vector of the narrowest type, and few enough to stay in registers.
const TILE_ELEMENTS: u64 = 32;

/// Kernels on larger vector elements, such as `float4`, are better left as the vector code that they are.
const MAX_SCALARIZED_BYTES: u64 = 8;

/// From so many instructions for each element, a loop is limited by arithmetic, and wider vectors pay for a lower clock.
const MIN_HEAVY_INSTRUCTIONS: usize = 32;

struct TunedMap {
    body: ElementBody,
    /// The variables that the kernel reads, and their sizes.
    globals: Vec<(Global, u64)>,
    _template: Template,
}

pub fn define(function: Function, kernel: &Kernel, model: &Model, stream_bytes: u64) {
    let row = Row::enter(function, "arg_outstep");
    let (builder, walk) = (&row.builder, KernelRow::new(&row, kernel));
    let output = kernel.output().map(|element| row.output(element));
    let plain_loop = |start, end| walk.plain_loop(start, end, |index| Some(output?.element(builder, index)));
    let tuned =
        output.ok_or_else(|| Obstacle::new("it has no output")).and_then(|output| Ok((tune(kernel, model)?, output)));
    match tuned {
        Ok((tuned, output)) => {
            if tuned.body.function.instructions().count() >= MIN_HEAVY_INSTRUCTIONS {
                cpu::allow_widest_vectors(function);
            }
            let map = Map { walk: &walk, output, tuned: &tuned };
            let fall_back = || {
                plain_loop(row.index(0), row.count).keep_scalar();
            };
            builder.if_else("tuned", map.is_safe(), || map.emit(stream_bytes), fall_back);
            builder.ret_void();
            tuning::inline_templates(function, &[tuned.body.function]);
            tuning::report_tuned(kernel, function, "gets a vector loop");
        }
        Err(obstacle) => {
            plain_loop(row.index(0), row.count);
            builder.ret_void();
            obstacle.report(&kernel.name, function, kernel.location());
        }
    }
}

fn tune(kernel: &Kernel, model: &Model) -> Result<TunedMap, Obstacle> {
    tuning::check_vector_registers(kernel)?;
    let (body, template) = tuning::body_of(kernel, model)?;
    if kernel.inputs.iter().chain(kernel.output()).all(|element| element.size.most() <= Some(MAX_SCALARIZED_BYTES)) {
        body::scalarize(body.function, &model.optimizer);
    }
    let effects = body.effects();
    tuning::check_inlined(body.function)?;
    tuning::check_reorderable(&effects, 1)?;
    tuning::check_lockstep(body.function)?;
    let globals = globals_read(&effects)?;
    separate_output(body);
    Ok(TunedMap { body, globals, _template: template })
}

fn globals_read(effects: &Effects) -> Result<Vec<(Global, u64)>, Obstacle> {
    let sized = |global: Global| {
        let ty = global.value_type();
        (ty.is_sized() && !is_open_ended(ty)).then(|| (global, global.module().data_layout().alloc_size(ty)))
    };
    let reads = effects.reads.iter().filter(|(place, _)| !matches!(place, Storage::Param(_)));
    let extent = |(&place, witness): (&Storage, _)| {
        let global = if let Storage::Global(global) = place { sized(global) } else { None };
        global.ok_or_else(|| {
            Obstacle::at(witness, format!("it reads {}, which may be its output", place.describe(witness)))
        })
    };
    reads.map(extent).collect()
}

/// Whether the type is, or ends in, an array of no declared length.
fn is_open_ended(ty: Type) -> bool {
    let tails = std::iter::successors(Some(ty), |ty| ty.fields().into_iter().rfind(|field| field.is_aggregate()));
    tails.last().is_some_and(|tail| matches!(tail.kind(), TypeKind::Array { length: 0, .. }))
}

/// Tells LLVM that the output is not the context or a global, so that their loads can leave the loop.
fn separate_output(body: ElementBody) {
    let context = body.function.context();
    let scopes = context.md_tuple(&[context.md_identity(&[context.md_identity(&[])])]);
    let origins = Origins::of(body.function);
    for access in origins.accesses().iter().filter(|access| access.inst.as_call().is_none()) {
        match origins.root(access.address) {
            Some(Root::Argument(param)) if param.index() == 0 => access.inst.set_metadata("alias.scope", scopes),
            Some(Root::Argument(param)) if Storage::Param(param.index()) != body.context() => {}
            Some(Root::Argument(_) | Root::Global(_)) => access.inst.set_metadata("noalias", scopes),
            _ => {}
        }
    }
}

struct Map<'a> {
    walk: &'a KernelRow<'a>,
    output: RowSlice,
    tuned: &'a TunedMap,
}

impl Map<'_> {
    fn address(&self, pointer: Value) -> Value {
        self.walk.row.builder.cast(Opcode::PtrToInt, pointer, self.walk.row.index_type)
    }

    fn element_size(&self) -> u64 {
        self.walk.kernel.output().and_then(|output| output.size.most()).expect("a tuned map has a sized output")
    }

    fn is_in_place(&self, input: RowSlice) -> Value {
        let builder = &self.walk.row.builder;
        let same = |left, right| builder.icmp(IntPredicate::EQ, left, right);
        builder.and(same(input.start, self.output.start), same(input.step, self.output.step))
    }

    /// Whether no element's result can reach another element.
    fn is_safe(&self) -> Value {
        let (row, builder) = (self.walk.row, &self.walk.row.builder);
        let extent = |start: Value, bytes: Value| (self.address(start), builder.add(self.address(start), bytes));
        let (output_start, output_end) = extent(self.output.start, builder.mul(row.count, self.output.step));
        let is_apart = |(start, end): (Value, Value)| {
            builder.or(
                builder.icmp(IntPredicate::ULE, end, output_start),
                builder.icmp(IntPredicate::ULE, output_end, start),
            )
        };
        let inputs = self.walk.inputs.iter().map(|&input| {
            builder.or(self.is_in_place(input), is_apart(extent(input.start, builder.mul(row.count, input.step))))
        });
        let globals = self
            .tuned
            .globals
            .iter()
            .map(|&(global, size)| is_apart(extent(builder.address_of(global), row.index(size))));
        builder.all(inputs.chain(globals).chain([self.walk.has_full_elements(Some(self.output))]))
    }

    fn emit(&self, stream_bytes: u64) {
        let (row, builder) = (self.walk.row, &self.walk.row.builder);
        let can_stream = Cpu::of(builder.module()).gains_from_streaming_stores() && self.element_size() <= CACHE_LINE;
        let start = if can_stream { self.stream(stream_bytes) } else { row.index(0) };
        self.vector_loop("vector", start, row.count, row.index(0), self.output);
    }

    /// Maps the elements `first + index`, for each index from `start` to `end`, into `to[index]`.
    fn vector_loop(&self, name: &str, start: Value, end: Value, first: Value, to: RowSlice) -> Loop {
        let (walk, builder) = (self.walk, &self.walk.row.builder);
        let specials = walk.specials(first);
        tuning::lockstep(builder, name, start, end, |index| {
            let element = builder.add_nuw(first, index);
            let target = to.element(builder, index).address;
            self.tuned.body.call(builder, target, &walk.input_addresses(element), walk.row.advance(specials, index))
        })
    }

    /// Does what it can of the row with streaming stores, if they pay, and returns how many elements that was.
    fn stream(&self, stream_bytes: u64) -> Value {
        let (row, builder) = (self.walk.row, &self.walk.row.builder);
        let size = self.element_size();
        let tile = TILE_ELEMENTS.max(CACHE_LINE >> size.trailing_zeros());
        let (can_align, head) = self.elements_before_line();
        let has_room = builder.icmp(IntPredicate::UGE, row.count, builder.add(head, row.index(STREAMS * tile)));
        // In place, the line is in the cache already and a streaming store would only evict it.
        let not_in_place = self.walk.inputs.iter().map(|&input| builder.not(self.is_in_place(input)));
        let streams = builder.all(not_in_place.chain([self.is_large(stream_bytes), can_align, has_room]));
        let tiled = builder.and(builder.sub(row.count, head), row.index(!(STREAMS * tile - 1)));
        let end = builder.add(head, tiled);
        builder.if_then("stream", streams, || {
            self.walk.plain_loop(row.index(0), head, |index| Some(self.output.element(builder, index))).keep_scalar();
            let length = builder.udiv(tiled, row.index(STREAMS));
            let tiles = builder.for_step("tile", head, builder.add(head, length), row.index(tile), |first| {
                for stream in 0..STREAMS {
                    let bypasses = stream == 0 || !cpu::prefers_mixed_stores(builder.function());
                    self.stream_tile(
                        builder.add_nuw(first, builder.mul_nuw(length, row.index(stream))),
                        tile,
                        bypasses,
                    );
                }
            });
            tiles.hint("unroll.disable", &[]);
            Cpu::of(builder.module()).fence_streaming_stores(builder);
        });
        builder.select(streams, end, row.index(0))
    }

    /// Computes a tile on the stack, where it becomes registers, and sends it out in whole cache lines.
    fn stream_tile(&self, first: Value, elements: u64, bypasses_cache: bool) {
        let (row, builder) = (self.walk.row, &self.walk.row.builder);
        let (context, bytes) = (builder.context(), elements * self.element_size());
        let tile = Memory::on_stack(builder, bytes, CACHE_LINE);
        let buffer = RowSlice::packed(tile.address, row.index(self.element_size()), 1);
        // Unrolling the loop before the vectoriser sees it would leave the work to the weaker SLP vectoriser.
        self.vector_loop("tile.fill", row.index(0), row.index(elements), first, buffer).hint("unroll.disable", &[]);
        let (line, destination) =
            (context.i32().vector(CACHE_LINE as u32 / 4), self.output.element(builder, first).address);
        for offset in (0..bytes).step_by(CACHE_LINE as usize) {
            let store =
                builder.store(tile.load(builder, line, offset), builder.offset(destination, offset), CACHE_LINE);
            if bypasses_cache {
                store.set_metadata("nontemporal", context.md_tuple(&[context.md_i32(1)]));
            }
        }
    }

    /// Judges by the whole launch, of which this row may be a small part.
    fn is_large(&self, stream_bytes: u64) -> Value {
        let (row, builder) = (self.walk.row, &self.walk.row.builder);
        let sizes = (0..3).map(|axis| builder.umax(row.widen(row.info(Info::LaunchSize, axis)), row.index(1)));
        let elements = sizes.fold(row.index(1), |product, size| builder.mul(product, size));
        let threshold = row.index(stream_bytes.div_ceil(self.element_size()));
        builder.icmp(IntPredicate::UGE, builder.umax(elements, row.count), threshold)
    }

    /// Solves `start + head * size = 0` modulo a cache line, and says whether that has a solution.
    fn elements_before_line(&self) -> (Value, Value) {
        let (row, builder) = (self.walk.row, &self.walk.row.builder);
        let shift = self.element_size().trailing_zeros();
        let (odd, period) = (self.element_size() >> shift, CACHE_LINE >> shift);
        let inverse = (0..period).find(|candidate| candidate * odd % period == 1).unwrap_or(0);
        let missing = builder.sub(row.index(0), self.address(self.output.start));
        let solvable = builder.icmp(IntPredicate::EQ, builder.and(missing, row.index((1 << shift) - 1)), row.index(0));
        let head = builder.mul(builder.lshr(missing, row.index(shift.into())), row.index(inverse));
        (solvable, builder.and(head, row.index(period - 1)))
    }
}
