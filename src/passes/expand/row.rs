//! The row that an `.expand` function works on, as RenderScript's driver info describes it.

use crate::kernel::element::{Element, Kernel, MAX_INPUTS, Memory, SECOND_HALF, Size, SpecialValues};
use crate::llvm::{Builder, Function, IntPredicate, Loop, Type, Value};
use crate::target::cpu::Cpu;

/// A tuned loop over much memory works on this many distant parts of the row in turn. The processor prefetches each
/// separately, which keeps more of the bus busy: on Zen 3, a sum of 256 MiB takes a quarter less time with two.
pub const STREAMS: u64 = 2;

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
}

/// The part of one buffer that starts at element `x1`.
#[derive(Clone, Copy)]
pub struct RowSlice {
    pub start: Value,
    /// Bytes from one element to the next.
    pub step: Value,
    /// Bytes of one element.
    size: Value,
    pub align: u64,
}

impl RowSlice {
    pub fn packed(start: Value, step: Value, align: u64) -> RowSlice {
        RowSlice { start, step, size: step, align }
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
        Row { builder, function, index_type, count }
    }

    pub fn index(&self, value: u64) -> Value {
        self.index_type.const_int(value)
    }

    /// Loads a field of the driver info: `item` picks a buffer, or an axis.
    ///
    /// RenderScript marked these loads invariant, which stops being true once the function is inlined into a launcher
    /// that moves through the rows. They all come before the loops, so the mark would gain nothing.
    pub fn info(&self, field: Info, item: usize) -> Value {
        let (builder, context) = (&self.builder, self.builder.context());
        let (ptr, int, buffers) = (context.ptr(), context.i32(), MAX_INPUTS as u64);
        let (pointers, strides, dimensions) = (ptr.array(buffers), int.array(buffers), int.array(9));
        let fields = [pointers, strides, int, pointers, strides, int, dimensions, dimensions, ptr, int];
        let ty = if matches!(field, Info::InputPointer | Info::OutputPointer | Info::User) { ptr } else { int };
        let layout = self.function.module().data_layout();
        let offset = layout.field_offset(context.struct_of(&fields, false), field as usize)
            + item as u64 * layout.alloc_size(ty);
        builder.load(ty, builder.offset(self.function.param(0).value(), offset), layout.align(ty))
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

    pub fn inputs(&self, kernel: &Kernel) -> Vec<RowSlice> {
        let buffer =
            |(at, input)| self.buffer(input, self.info(Info::InputPointer, at), || self.info(Info::InputStride, at));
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

    pub fn output(&self, element: &Element) -> RowSlice {
        self.buffer(element, self.info(Info::OutputPointer, 0), || self.function.param(3).value())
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
    first: SpecialValues,
}

impl<'a> KernelRow<'a> {
    pub fn new(row: &'a Row, kernel: &'a Kernel) -> KernelRow<'a> {
        KernelRow { row, kernel, inputs: row.inputs(kernel), first: row.specials(kernel.mark().is_some()) }
    }

    pub fn specials(&self, index: Value) -> SpecialValues {
        self.row.advance(self.first, index)
    }

    pub fn input_addresses(&self, index: Value) -> Vec<Value> {
        self.inputs.iter().map(|input| input.element(&self.row.builder, index).address).collect()
    }

    /// The loop that defines what every other form must do.
    pub fn plain_loop(&self, start: Value, end: Value, target: impl Fn(Value) -> Option<Memory>) -> Loop {
        let builder = &self.row.builder;
        builder.for_range("plain", start, end, |index| {
            let inputs: Vec<_> = self.inputs.iter().map(|input| input.element(builder, index)).collect();
            self.kernel.call(builder, target(index), &inputs, self.specials(index));
        })
    }

    /// Whether each element has the largest size that its type allows, which is the size that a body is built for.
    pub fn has_full_elements(&self, output: Option<RowSlice>) -> Value {
        let (row, builder) = (self.row, &self.row.builder);
        let buffers = self.inputs.iter().zip(&self.kernel.inputs).chain(output.iter().zip(self.kernel.output()));
        let is_full = |(buffer, element): (&RowSlice, &Element)| {
            builder.icmp(IntPredicate::EQ, buffer.step, row.index(element.size.most().unwrap_or(0)))
        };
        builder.all(buffers.map(is_full))
    }
}
