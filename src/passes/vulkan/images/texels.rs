//! One image argument: its texels, its sizes and its format.

use rspirv::spirv::Dim;

use crate::llvm::{Attributed, Builder, FloatPredicate, IntPredicate, Opcode, Type, Value};
use crate::passes::vulkan::prepare::REORDER_BGRA_BUFFERS;
use crate::target::vulkan::image::{ImageAction, ImageShape, Texel};
use crate::target::vulkan::{Operation, Setting};

/// `CL_R`, `CL_RG`, `CL_RGB`, `CL_LUMINANCE` and `CL_sRGB`, whose border is opaque.
const ORDERS_WITHOUT_ALPHA: [u32; 5] = [0x10B0, 0x10B2, 0x10B4, 0x10B9, 0x10BF];

const BGRA: u32 = 0x10B6;

/// `CL_SIGNED_INT8` and `CL_UNSIGNED_INT8`. Each is followed by its type of 16 bits, and the normalised types come first.
const SIGNED_BYTES: u32 = 0x10D7;
const UNSIGNED_BYTES: u32 = 0x10DA;

pub struct Image<'a> {
    pub builder: &'a Builder,
    /// Of the argument.
    pub index: u32,
    pub shape: ImageShape,
}

impl Image<'_> {
    fn emit(&self, action: ImageAction, result: Type, operands: &[Value]) -> Value {
        Operation::Image(action, self.index).emit(self.builder, result, operands)
    }

    fn words(&self) -> Type {
        self.builder.context().i32().vector(4)
    }

    pub fn colour_type(&self, texel: Texel) -> Type {
        if texel == Texel::Float { self.builder.context().f32().vector(4) } else { self.words() }
    }

    /// The number of layers comes after the sizes.
    pub fn size(&self, axis: u32) -> Value {
        self.emit(ImageAction::Size(axis), self.builder.context().i32(), &[])
    }

    fn format(&self) -> Value {
        Operation::Setting(Setting::Argument(self.index)).emit(self.builder, self.builder.context().i32(), &[])
    }

    pub fn order(&self) -> Value {
        self.builder.lshr(self.format(), self.builder.i32(16))
    }

    pub fn data_type(&self) -> Value {
        self.builder.and(self.format(), self.builder.i32(0xFFFF))
    }

    pub fn border(&self, texel: Texel) -> Value {
        let (builder, ty, order) = (self.builder, self.colour_type(texel), self.order());
        let has_alpha =
            builder.all(ORDERS_WITHOUT_ALPHA.map(|it| builder.icmp(IntPredicate::NE, order, builder.i32(it))));
        let one = if texel == Texel::Float { ty.scalar().const_float(1.0) } else { builder.i32(1) };
        builder.insert_element(ty.zero(), builder.select(has_alpha, ty.scalar().zero(), one), builder.i32(3))
    }

    pub fn clamp(&self, at: Value, axis: u32) -> Value {
        let builder = self.builder;
        builder.smin(builder.smax(at, builder.i32(0)), builder.sub(self.size(axis), builder.i32(1)))
    }

    /// OpenCL clamps a layer in every access.
    fn with_layer_clamped(&self, at: &[Value]) -> Vec<Value> {
        (0..).zip(at).map(|(axis, &at)| if axis == self.shape.axes() { self.clamp(at, axis) } else { at }).collect()
    }

    pub fn read(&self, texel: Texel, at: &[Value]) -> Value {
        let action = if self.shape.is_written { ImageAction::Read(texel) } else { ImageAction::Fetch(texel) };
        let mut words = self.emit(action, self.words(), &self.with_layer_clamped(at));
        if self.shape.dim == Dim::DimBuffer && self.builder.function().has(REORDER_BGRA_BUFFERS) {
            words = self.reorder_bgra(words);
        }
        self.builder.bitcast(words, self.colour_type(texel))
    }

    fn reorder_bgra(&self, words: Value) -> Value {
        let builder = self.builder;
        let [blue, red] = [0, 2].map(|lane| builder.extract_element(words, builder.i32(lane)));
        let swapped = builder.insert_element(builder.insert_element(words, red, builder.i32(0)), blue, builder.i32(2));
        builder.select(builder.icmp(IntPredicate::EQ, self.order(), builder.i32(BGRA)), swapped, words)
    }

    pub fn write(&self, texel: Texel, at: &[Value], colour: Value) -> Value {
        let builder = self.builder;
        let words = match texel {
            Texel::Float => builder
                .bitcast(self.settle_nans(builder.cast(Opcode::FPExt, colour, self.colour_type(texel))), self.words()),
            _ => self.saturate(texel == Texel::Signed, colour),
        };
        self.emit(
            ImageAction::Write(texel),
            builder.context().void(),
            &[self.with_layer_clamped(at), vec![words]].concat(),
        )
    }

    /// A NaN becomes 0 in a normalised format, where Vulkan leaves it undefined.
    fn settle_nans(&self, colour: Value) -> Value {
        let builder = self.builder;
        let is_normalized = builder.icmp(IntPredicate::ULT, self.data_type(), builder.i32(SIGNED_BYTES));
        let settled = builder.select(builder.fcmp(FloatPredicate::UNO, colour, colour), colour.ty().zero(), colour);
        builder.select(is_normalized, settled, colour)
    }

    /// OpenCL saturates an integer that the format cannot hold, and Vulkan leaves it undefined.
    fn saturate(&self, is_signed: bool, colour: Value) -> Value {
        let (builder, data_type) = (self.builder, self.data_type());
        let is = |number: u32| builder.icmp(IntPredicate::EQ, data_type, builder.i32(number));
        let bytes = if is_signed { SIGNED_BYTES } else { UNSIGNED_BYTES };
        let [byte, short, word] = [0xFF, 0xFFFF, u32::MAX].map(|most| builder.i32(most >> u32::from(is_signed)));
        let most = builder.select(is(bytes), byte, builder.select(is(bytes + 1), short, word));
        builder.vector(colour.ty(), |lane| {
            let value = builder.extract_element(colour, lane);
            if is_signed {
                builder.smax(builder.smin(value, most), builder.not(most))
            } else {
                builder.umin(value, most)
            }
        })
    }
}
