//! The loop of a kernel that maps elements.
//!
//! ```text
//! if in every row each input is the output itself or apart from it, and so are the globals that the kernel uses:
//!     if the launch's output is large: single elements up to a cache line, then tiles with streaming stores
//!     the rest in a vector loop; or, for a kernel that can have none, in an ordinary loop around its body
//! else:
//!     the plain loop
//! ```

use indexmap::IndexSet;

use super::cost;
use super::outside::{self, Separation};
use super::row::{CACHE_LINE, KernelRow, RowSlice};
use super::setting::Setting;
use super::tuning::{self, Obstacle, Template};
use super::vector_loop::{self, LaneRequest, VectorLoop};
use crate::analysis::body::{self, ElementBody};
use crate::analysis::effects::{self, Effects, Witness};
use crate::kernel::element::Kernel;
use crate::llvm::{Call, Function, Global, IntPredicate, Loop, Opcode, Value};
use crate::rewrite::lanes::Shape;
use crate::target::cpu::{self, Cpu};

/// Kernels on larger vector elements, such as `float4`, are better left as the vector code that they are.
const MAX_SCALARIZED_BYTES: u64 = 8;

/// From so many instructions for each element, a loop is limited by arithmetic, and wider vectors pay for a lower clock.
const MIN_HEAVY_INSTRUCTIONS: usize = 32;

/// Rows shorter than this are done in groups, since LLVM's loop would leave much of each to scalar code.
const MAX_SHORT_ROW: u64 = 256;
const GROUP: u64 = 16;

struct TunedMap {
    // Declared first, so that it goes before the body that it may call.
    form: Result<VectorLoop, Obstacle>,
    body: ElementBody,
    globals: IndexSet<Global>,
    _template: Template,
}

pub fn define(function: Function, kernel: &Kernel, setting: &Setting) {
    let row = setting.enter(function, "arg_outstep");
    let (builder, mut walk) = (&row.builder, KernelRow::new(&row, kernel));
    let tuned = match tune(kernel, setting) {
        Ok(tuned) => tuned,
        Err(obstacle) => {
            walk.for_each_row(|walk| {
                walk.plain_loop(row.index(0), row.count, None);
            });
            builder.ret_void();
            setting.record_work(|| cost::work(kernel, kernel.function, 1));
            return obstacle.report(&kernel.name, function, kernel.location());
        }
    };
    if tuned.form.is_ok() && is_heavy(tuned.body) {
        cpu::allow_widest_vectors(function);
    }
    if matches!(tuned.form, Ok(VectorLoop::Lockstep(_))) && !setting.launcher.restricted.is_empty() {
        cpu::avoid_slow_gathers(function);
    }
    let fall_back = KernelRow::new(&row, kernel);
    walk.copy_parameters(tuned.body);
    let map = Map::new(&walk, &tuned);
    let plain_rows = || {
        fall_back.for_each_row(|walk| {
            walk.plain_loop(row.index(0), row.count, None).keep_scalar();
        });
    };
    builder.if_else("tuned", map.is_safe(), || map.emit(setting.stream_bytes), plain_rows);
    builder.ret_void();
    tuning::inline_templates(function, &[tuned.form.as_ref().map_or(tuned.body.function, VectorLoop::template)]);

    let speedup = tuned.form.as_ref().map_or(1, VectorLoop::speedup);
    setting.record_work(|| cost::work(kernel, tuned.body.function, speedup));
    match tuned.form {
        Ok(ref form @ VectorLoop::Lockstep(_)) => {
            tuning::report_tuned(kernel, function, "gets a vector loop", form.scalar_part())
        }
        Ok(ref form @ VectorLoop::Lanes { count, .. }) => {
            tuning::report_tuned(kernel, function, &format!("runs in {count} vector lanes"), form.scalar_part());
        }
        Err(obstacle) => obstacle.report(&kernel.name, function, kernel.location()),
    }
}

fn is_heavy(body: ElementBody) -> bool {
    body.function.instructions().count() >= MIN_HEAVY_INSTRUCTIONS
}

fn tune(kernel: &Kernel, setting: &Setting) -> Result<TunedMap, Obstacle> {
    if kernel.output().is_none() {
        return Err(Obstacle::new("it has no output"));
    }
    tuning::check_vector_registers(kernel)?;
    let (body, template) = tuning::body_of(kernel, setting.model)?;
    let effects = body.effects();
    let form = match vector_form(kernel, body, &effects, setting) {
        Err(obstacle) if kernel.mark().is_none() || tuning::has_large_element(kernel) => return Err(obstacle),
        form => form,
    };
    Separation::of(body.function, &setting.launcher.restricted).annotate();
    Ok(TunedMap { form, body, globals: outside::sized_globals(&effects), _template: template })
}

fn vector_form(
    kernel: &Kernel,
    body: ElementBody,
    effects: &Effects,
    setting: &Setting,
) -> Result<VectorLoop, Obstacle> {
    tuning::check_reorderable(effects, 1)?;
    let restricted = &setting.launcher.restricted;
    let output = Shape::of_stride(kernel.output().and_then(|it| it.size.most()).unwrap_or(0) as i64);
    let shapes = &[vec![output], vector_loop::element_shapes(kernel)].concat();
    let open_loads = &|function| Separation::of(function, restricted).open_loads();
    let request = LaneRequest { function: body.function, shapes, fixed_count: None, open_loads };
    let lockstep =
        VectorLoop::in_lockstep(body.function).and_then(|form| check_reads(kernel, body, restricted).and(Ok(form)));
    let mut refusal = None;
    if vector_loop::needs_lanes(body.function, tuning::uses_math(kernel), setting) {
        match VectorLoop::in_lanes(&request, setting) {
            Ok(form) => return Ok(form),
            Err(obstacle) => refusal = Some(obstacle),
        }
    } else if lockstep.is_err()
        && let Some(form) = VectorLoop::for_open_gathers(&request, setting)
    {
        return Ok(form);
    }
    if lockstep.is_ok() && tuning::largest_element(kernel) <= MAX_SCALARIZED_BYTES {
        body::scalarize(body.function, &setting.model.optimizer);
    }
    lockstep.map_err(|obstacle| refusal.unwrap_or(obstacle))
}

/// Fails if an element may read another's output.
fn check_reads(kernel: &Kernel, body: ElementBody, restricted: &[u64]) -> Result<(), Obstacle> {
    let mut open = Separation::of(body.function, restricted).open_reads();
    open.extend(body.function.calls().filter(|&call| reads_in_secret(call)).map(|call| call.inst()));
    let Some(witness) = open.first().map(|&inst| Witness::of(inst)) else { return Ok(()) };
    let has_parameters = kernel.mark().is_some_and(|mark| mark.parameters.is_some());
    let way_out =
        if has_parameters { "; if it is not, make that pointer a restrict member of the parameters" } else { "" };
    Err(Obstacle::at(&witness, format!("it reads memory that may be its output{way_out}")))
}

/// Whether an intrinsic reads memory in a way that is not followed, as a gather does.
fn reads_in_secret(call: Call) -> bool {
    call.may_read_memory() && !call.is_memory_intrinsic() && !effects::is_hint(call)
}

pub struct Map<'a> {
    pub walk: &'a KernelRow<'a>,
    pub output: RowSlice,
    tuned: &'a TunedMap,
}

impl<'a> Map<'a> {
    fn new(walk: &'a KernelRow<'a>, tuned: &'a TunedMap) -> Map<'a> {
        Map { walk, output: walk.output.expect("a tuned map has an output"), tuned }
    }

    pub fn address(&self, pointer: Value) -> Value {
        self.walk.row.builder.cast(Opcode::PtrToInt, pointer, self.walk.row.index_type)
    }

    pub fn element_size(&self) -> u64 {
        self.walk.kernel.output().and_then(|output| output.size.most()).expect("a tuned map has a sized output")
    }

    pub fn is_in_place(&self, input: RowSlice) -> Value {
        let builder = &self.walk.row.builder;
        let parts =
            [(input.start, self.output.start), (input.step, self.output.step), (input.pitch, self.output.pitch)];
        builder.all(parts.map(|(left, right)| builder.icmp(IntPredicate::EQ, left, right)))
    }

    /// Whether no element's result can reach another element of its row. The rows are done one after another.
    fn is_safe(&self) -> Value {
        let (row, builder) = (self.walk.row, &self.walk.row.builder);
        let last_row = row.rows.map(|rows| builder.sub(rows, row.index(1)));
        // Of the first row and of the last. What lies on one side of the output in both does so in all between them.
        let extents = |buffer: RowSlice, bytes: Value| {
            let ends = [Some(buffer), last_row.map(|last| buffer.in_row(builder, last))].into_iter().flatten();
            ends.map(|it| (self.address(it.start), builder.add(self.address(it.start), bytes))).collect::<Vec<_>>()
        };
        let output = extents(self.output, builder.mul(row.count, self.output.step));
        let is_below = |lower: &[(Value, Value)], upper: &[(Value, Value)]| {
            builder.all(
                lower.iter().zip(upper).map(|(&(_, end), &(start, _))| builder.icmp(IntPredicate::ULE, end, start)),
            )
        };
        let is_apart = |other: Vec<(Value, Value)>| builder.or(is_below(&other, &output), is_below(&output, &other));
        let inputs = self.walk.inputs.iter().map(|&input| {
            builder.or(
                self.is_in_place(input),
                is_apart(extents(
                    input,
                    if input.step.is_zero() { input.size } else { builder.mul(row.count, input.step) },
                )),
            )
        });
        let globals = self.tuned.globals.iter().map(|&global| {
            let size = row.index(builder.module().data_layout().alloc_size(global.value_type()));
            is_apart(extents(RowSlice::packed(builder.address_of(global), size, 1), size))
        });
        let fits_int = |at| builder.icmp(IntPredicate::SGE, row.function.param(at).value(), builder.i32(0));
        let fits_int = self.counts_in_int().then(|| builder.and(fits_int(1), fits_int(2)));
        builder.all(inputs.chain(globals).chain([self.walk.has_full_elements()]).chain(fits_int))
    }

    /// Whether the loop counts `x` as an `int`, like a user's own. LLVM needs that to follow an `int` index made from it.
    fn counts_in_int(&self) -> bool {
        self.tuned.form.is_err() && self.tuned.body.uses_coordinate(0)
    }

    fn emit(&self, stream_bytes: u64) {
        let (row, builder) = (self.walk.row, &self.walk.row.builder);
        let cpu = Cpu::of(builder.module());
        let each_row = |emit: &dyn Fn(&Map)| self.walk.for_each_row(|walk| emit(&Map::new(walk, self.tuned)));
        let rest = |map: &Map, start| drop(map.vector_loop("vector", start, row.count, row.index(0), map.output));
        let cached = || each_row(&|map| rest(map, row.index(0)));
        let streamed = || {
            each_row(&|map| rest(map, map.stream()));
            cpu.fence_streaming_stores(builder);
        };
        let long = || {
            if cpu.gains_from_streaming_stores() && self.element_size() <= CACHE_LINE {
                builder.if_else("large", self.gains_from_streaming(stream_bytes), streamed, cached);
            } else {
                cached();
            }
        };
        match self.tuned.form {
            Ok(VectorLoop::Lockstep(_)) if row.rows.is_some() && self.is_scalarized() => {
                builder.if_else("short", self.has_short_rows(), || each_row(&|map| map.short_row()), long);
            }
            Ok(VectorLoop::Lockstep(_)) => long(),
            Ok(VectorLoop::Lanes { .. }) => cached(),
            Err(_) => each_row(&|map| map.inlined_row()),
        }
    }

    fn is_scalarized(&self) -> bool {
        !self.tuned.body.function.instructions().any(|inst| inst.ty().is_vector())
    }

    fn has_short_rows(&self) -> Value {
        let (row, builder) = (self.walk.row, &self.walk.row.builder);
        let is_short =
            builder.icmp(IntPredicate::ULT, builder.sub(row.count, row.index(GROUP)), row.index(MAX_SHORT_ROW - GROUP));
        builder.all(self.walk.inputs.iter().map(|&input| builder.not(self.is_in_place(input))).chain([is_short]))
    }

    /// The last group overlaps the one before it, so that no element is left for a scalar loop.
    fn short_row(&self) {
        let (row, builder) = (self.walk.row, &self.walk.row.builder);
        let group = |first| {
            let to = RowSlice::packed(self.output.element(builder, first).address, self.output.step, self.output.align);
            let fill = self.vector_loop("group.fill", row.index(0), row.index(GROUP), first, to);
            fill.hint_count("interleave.count", 1).hint("unroll.disable", &[]);
        };
        let last = builder.sub_nuw(row.count, row.index(GROUP));
        if is_heavy(self.tuned.body) {
            builder
                .for_step("group", row.index(0), row.count, row.index(GROUP), |next| group(builder.umin(next, last)))
                .keep_scalar();
        } else {
            builder.for_step("group", row.index(0), last, row.index(GROUP), group).keep_scalar();
            group(last);
        }
    }

    fn inlined_row(&self) {
        let (row, builder) = (self.walk.row, &self.walk.row.builder);
        let element = |index| {
            let target = self.output.element(builder, index).address;
            builder.call(self.tuned.body.function, &[vec![target], self.walk.element_arguments(index)].concat());
        };
        if self.counts_in_int() {
            let [x1, x2] = [1, 2].map(|at| row.function.param(at).value());
            builder.for_signed_range("inlined", x1, x2, |x| element(row.widen(builder.sub_nuw(x, x1))));
        } else {
            builder.for_range("inlined", row.index(0), row.count, element);
        }
    }

    /// Maps the elements `first + index`, for each index from `start` to `end`, into `to[index]`.
    pub fn vector_loop(&self, name: &str, start: Value, end: Value, first: Value, to: RowSlice) -> Loop {
        let builder = &self.walk.row.builder;
        let arguments = |index| {
            [vec![to.element(builder, index).address], self.walk.element_arguments(builder.add_nuw(first, index))]
                .concat()
        };
        let Ok(form) = &self.tuned.form else { unreachable!("an inlined row has a loop of its own") };
        form.emit(builder, name, start, end, arguments)
    }
}
