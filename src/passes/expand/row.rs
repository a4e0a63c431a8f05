//! The row that an `.expand` function works on, as RenderScript's driver info describes it.
//!
//! The launches of `kerf.h` add to that info, so that one call can do the same stretch of several rows.

use crate::analysis::body::ElementBody;
use crate::kernel::element::{Element, Kernel, MAX_INPUTS, Memory, Reach, SECOND_HALF, Size, SpecialValues, Specials};
use crate::llvm::{Builder, Function, IntPredicate, Loop, Type, Value};
use crate::target::cpu::Cpu;

/// A tuned loop over much memory works on this many distant parts of the row in turn. The processor prefetches each
/// separately, which keeps more of the bus busy: on Zen 3, a sum of 256 MiB takes a quarter less time with two.
pub const STREAMS: u64 = 2;

pub const CACHE_LINE: u64 = 64;

const MAX_COPIED_PARAMETERS: u64 = 512;

/// The fields of the driver info that compiled code reads. The runtime keeps more after them.
#[derive(Clone, Copy)]
pub enum Info {
    InputPointer = 0,
    InputStride = 1,
    InputCount = 2,
    OutputPointer = 3,
    LaunchSize = 6,
    Position = 7,
    User = 8,
    Rows = 10,
    /// The bytes from row to row.
    InputPitch = 11,
    OutputPitch = 12,
}

/// The part of one buffer that starts at element `x1`.
#[derive(Clone, Copy)]
pub struct RowSlice {
    pub start: Value,
    /// Bytes from one element to the next.
    pub step: Value,
    /// Bytes of one element.
    pub size: Value,
    pub align: u64,
    /// Bytes from one row to the next, modulo the address space.
    pub pitch: Value,
}

impl RowSlice {
    pub fn packed(start: Value, step: Value, align: u64) -> RowSlice {
        RowSlice { start, step, size: step, align, pitch: step.ty().zero() }
    }

    pub fn in_row(self, builder: &Builder, row: Value) -> RowSlice {
        RowSlice { start: builder.gep(builder.context().i8(), self.start, &[builder.mul(row, self.pitch)]), ..self }
    }

    pub fn element(self, builder: &Builder, index: Value) -> Memory {
        let context = builder.context();
        let address = match self.step.as_u64() {
            Some(size) => builder.gep_inbounds(context.bytes(size), self.start, &[index]),
            None => builder.gep_inbounds(context.i8(), self.start, &[builder.mul(index, self.step)]),
        };
        Memory { address, size: self.size, align: self.align }
    }
}

/// The alignment that generated code relies on. Where it costs nothing, that is none at all.
pub fn buffer_align(cpu: Cpu, element: &Element) -> u64 {
    if cpu.has_free_unaligned_access() { 1 } else { element.align.min(4) }
}

pub struct Row {
    pub builder: Builder,
    pub function: Function,
    /// The pointer-sized integer, which counts elements and bytes.
    pub index_type: Type,
    /// `x2 - x1`, or 0 for an empty range.
    pub count: Value,
    /// At least 1, if the launch says how many there are.
    pub rows: Option<Value>,
}

impl Row {
    /// Starts the body of `function`.
    pub fn enter(function: Function, last_param: &str) -> Row {
        let context = function.context();
        let [_, x1, x2, last] =
            [(0, "p"), (1, "x1"), (2, "x2"), (3, last_param)].map(|(at, name)| function.param(at).named(name));
        if last.ty().is_pointer() {
            function.param(3).add_attribute(context.no_capture_attribute());
            function.param(0).add_attribute(context.no_capture_attribute());
        }
        let builder = Builder::define(function);
        let index_type = function.module().data_layout().int_ptr(context, 0);
        let count = builder.intrinsic("llvm.usub.sat", &[context.i32()], &[x2, x1]);
        let count = builder.zext_or_trunc(count, index_type).named("count");
        Row { builder, function, index_type, count, rows: None }
    }

    /// For a launch that gives the number of rows, and their pitches.
    pub fn with_rows(self) -> Row {
        Row { rows: Some(self.info(Info::Rows, 0).named("rows")), ..self }
    }

    /// The elements of all rows.
    pub fn total(&self) -> Value {
        self.rows.map_or(self.count, |rows| self.builder.mul(rows, self.count))
    }

    fn pitched(&self, buffer: RowSlice, pitch: Info, number: usize) -> RowSlice {
        if self.rows.is_some() { RowSlice { pitch: self.info(pitch, number), ..buffer } } else { buffer }
    }

    pub fn index(&self, value: u64) -> Value {
        self.index_type.const_int(value)
    }

    /// Loads a field of the driver info: `item` picks a buffer, or an axis.
    ///
    /// RenderScript marked these loads invariant, which stops being true once the function is inlined into a launcher
    /// that moves through the rows. They all come before the loops, so the mark would gain nothing.
    pub fn info(&self, field: Info, item: usize) -> Value {
        let ((offset, ty), builder) = (self.field(field, item), &self.builder);
        builder.load(
            ty,
            builder.offset(self.function.param(0).value(), offset),
            builder.module().data_layout().align(ty),
        )
    }

    /// Its offset and its type.
    fn field(&self, field: Info, item: usize) -> (u64, Type) {
        let context = self.builder.context();
        let (ptr, int, buffers) = (context.ptr(), context.i32(), MAX_INPUTS as u64);
        let (pointers, strides, dimensions) = (ptr.array(buffers), int.array(buffers), int.array(9));
        let (size, pitches) = (self.index_type, self.index_type.array(buffers));
        let fields =
            [pointers, strides, int, pointers, strides, int, dimensions, dimensions, ptr, int, size, pitches, pitches];
        let ty = match field {
            Info::InputPointer | Info::OutputPointer | Info::User => ptr,
            Info::Rows | Info::InputPitch | Info::OutputPitch => size,
            Info::InputStride | Info::InputCount | Info::LaunchSize | Info::Position => int,
        };
        let layout = self.function.module().data_layout();
        let offset = layout.field_offset(context.struct_of(&fields, false), field as usize)
            + item as u64 * layout.alloc_size(ty);
        (offset, ty)
    }

    pub fn widen(&self, value: Value) -> Value {
        self.builder.zext_or_trunc(value, self.index_type)
    }

    /// Steps by the element's size, and turns to `stride` only for what the IR does not say.
    fn buffer(&self, element: &Element, start: Value, stride: impl FnOnce() -> Value) -> RowSlice {
        let builder = &self.builder;
        let step = match element.size {
            Size::Exact(size) => self.index(size),
            Size::Unknown => self.widen(stride()),
            Size::Between(least, most) => {
                let stride = self.widen(stride());
                let fits =
                    builder.icmp(IntPredicate::ULE, builder.sub(stride, self.index(least)), self.index(most - least));
                builder.select(fits, stride, self.index(most))
            }
        };
        let is_exact = matches!(element.size, Size::Exact(_));
        RowSlice::packed(start, step, if is_exact { buffer_align(Cpu::of(self.function.module()), element) } else { 1 })
    }

    fn inputs(&self, kernel: &Kernel) -> Vec<RowSlice> {
        let buffer = |(at, input): (usize, &Element)| {
            let buffer = self.buffer(input, self.info(Info::InputPointer, at), || self.info(Info::InputStride, at));
            let step = if input.reach == Reach::PerRow { self.index(0) } else { buffer.step };
            self.pitched(RowSlice { step, ..buffer }, Info::InputPitch, at)
        };
        let buffers: Vec<_> = kernel.inputs.iter().enumerate().map(buffer).collect();
        match (&buffers[..], &kernel.input_params()[..]) {
            (&[first, second], &[one, other])
                if kernel.mark().is_none() && Element::of_halves(one, other).is_some() =>
            {
                self.halves_or(first, second)
            }
            _ => buffers,
        }
    }

    /// Two parameters may be two inputs, or one struct that x86-64 split. Once clang has dropped their names, only the
    /// launch can tell: it has a single input then, too large for the first parameter.
    fn halves_or(&self, first: RowSlice, second: RowSlice) -> Vec<RowSlice> {
        let builder = &self.builder;
        let stride = self.widen(self.info(Info::InputStride, 0));
        let is_single = builder.icmp(IntPredicate::ULT, self.info(Info::InputCount, 0), builder.i32(2));
        let is_split = builder.and(is_single, builder.icmp(IntPredicate::UGT, stride, self.index(SECOND_HALF)));
        let pick = |buffer: RowSlice, half: Value| RowSlice {
            start: builder.select(is_split, half, buffer.start),
            step: builder.select(is_split, stride, buffer.step),
            ..buffer
        };
        vec![pick(first, first.start), pick(second, builder.offset(first.start, SECOND_HALF))]
    }

    fn output(&self, element: &Element) -> RowSlice {
        self.pitched(
            self.buffer(element, self.info(Info::OutputPointer, 0), || self.function.param(3).value()),
            Info::OutputPitch,
            0,
        )
    }

    /// Of the row's first element. A kernel from `kerf.h` gets the user's parameters as its context.
    pub fn specials(&self, is_marked: bool) -> SpecialValues {
        let context = if is_marked { self.info(Info::User, 0) } else { self.function.param(0).value() };
        let [y, z] = [(1, "y"), (2, "z")].map(|(axis, name)| self.info(Info::Position, axis).named(name));
        SpecialValues { context, coordinates: [self.function.param(1).value(), y, z] }
    }

    /// Moves `first`, the values for the row's first element, on to element `index`.
    pub fn advance(&self, first: SpecialValues, index: Value) -> SpecialValues {
        let x1 = first.coordinates[0];
        first.with_x(self.builder.add_nuw(x1, self.builder.zext_or_trunc(index, x1.ty())).named("x"))
    }
}

/// One kernel's view of a row.
pub struct KernelRow<'a> {
    pub row: &'a Row,
    pub kernel: &'a Kernel,
    pub inputs: Vec<RowSlice>,
    pub output: Option<RowSlice>,
    first: SpecialValues,
}

impl<'a> KernelRow<'a> {
    /// Of the first row.
    pub fn new(row: &'a Row, kernel: &'a Kernel) -> KernelRow<'a> {
        let (inputs, first) = (row.inputs(kernel), row.specials(kernel.mark().is_some()));
        KernelRow { row, kernel, inputs, output: kernel.output().map(|element| row.output(element)), first }
    }

    /// Takes a copy of small parameters, if the body only reads them. LLVM keeps that in registers, whereas it must
    /// load the launch's own again after every store that it cannot place.
    pub fn copy_parameters(&mut self, body: ElementBody) {
        let shape = self.kernel.mark().and_then(|mark| mark.parameters).filter(|it| it.size <= MAX_COPIED_PARAMETERS);
        if let Some(shape) = shape.filter(|_| body.uses_context() && body.only_reads_context()) {
            let copy = Memory::on_stack(&self.row.builder, shape.size, shape.align);
            self.row.builder.memcpy(copy.address, self.first.context, copy.size, 1);
            self.first.context = copy.address;
        }
    }

    /// The same view of a later row.
    pub fn in_row(&self, number: Value) -> KernelRow<'a> {
        let (builder, mut first) = (&self.row.builder, self.first);
        first.coordinates[1] =
            builder.add(first.coordinates[1], builder.zext_or_trunc(number, builder.context().i32()));
        let inputs = self.inputs.iter().map(|input| input.in_row(builder, number)).collect();
        KernelRow { inputs, output: self.output.map(|it| it.in_row(builder, number)), first, ..*self }
    }

    pub fn for_each_row(&self, visit: impl FnOnce(&KernelRow)) {
        self.for_each_numbered_row(|walk, _| visit(walk));
    }

    pub fn for_each_numbered_row(&self, visit: impl FnOnce(&KernelRow, Value)) {
        let Some(rows) = self.row.rows else { return visit(self, self.row.index(0)) };
        self.row
            .builder
            .for_range("row", self.row.index(0), rows, |number| visit(&self.in_row(number), number))
            .hint("unroll.disable", &[]);
    }

    /// Calls a loop of the same kernel with a driver info for just this row.
    pub fn call_on_this_row(&self, expansion: Function, accumulator: Value) {
        let (row, builder) = (self.row, &self.row.builder);
        let info = builder.stack_slot(row.field(Info::OutputPitch, MAX_INPUTS).0, 8);
        let inputs = self
            .inputs
            .iter()
            .enumerate()
            .flat_map(|(at, input)| [(Info::InputPointer, at, input.start), (Info::InputPitch, at, input.pitch)]);
        let [_, y, z] = self.first.coordinates;
        let others = [
            (Info::Position, 1, y),
            (Info::Position, 2, z),
            (Info::User, 0, self.first.context),
            (Info::Rows, 0, row.index(1)),
        ];
        for (field, item, value) in inputs.chain(others) {
            builder.store(value, builder.offset(info, row.field(field, item).0), 1);
        }
        builder.call(expansion, &[info, row.function.param(1).value(), row.function.param(2).value(), accumulator]);
    }

    pub fn specials(&self, index: Value) -> SpecialValues {
        self.row.advance(self.first, index)
    }

    /// What a body takes after its target.
    pub fn element_arguments(&self, index: Value) -> Vec<Value> {
        let inputs = self.inputs.iter().map(|input| input.element(&self.row.builder, index).address);
        inputs.chain(self.specials(index).select(Specials::ALL)).collect()
    }

    /// The loop that defines what every other form must do.
    pub fn plain_loop(&self, start: Value, end: Value, accumulator: Option<Memory>) -> Loop {
        self.row.builder.for_range("plain", start, end, |index| self.plain_element(index, accumulator))
    }

    pub fn plain_element(&self, index: Value, accumulator: Option<Memory>) {
        let builder = &self.row.builder;
        let inputs: Vec<_> = self.inputs.iter().map(|input| input.element(builder, index)).collect();
        let target = accumulator.or_else(|| Some(self.output?.element(builder, index)));
        self.kernel.call(builder, target, &inputs, self.specials(index));
    }

    /// Whether each element has the largest size that its type allows, which is the size that a body is built for.
    pub fn has_full_elements(&self) -> Value {
        let (row, builder) = (self.row, &self.row.builder);
        let buffers = self.inputs.iter().zip(&self.kernel.inputs).chain(self.output.iter().zip(self.kernel.output()));
        let is_full = |(buffer, element): (&RowSlice, &Element)| {
            builder.icmp(
                IntPredicate::EQ,
                if element.reach == Reach::PerRow { buffer.size } else { buffer.step },
                row.index(element.size.most().unwrap_or(0)),
            )
        };
        builder.all(buffers.map(is_full))
    }
}
