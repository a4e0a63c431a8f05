//! Addressing and filtering, by the formulas of the OpenCL specification's chapter on images.
//!
//! Vulkan's samplers cannot take unnormalised coordinates on arrays and 3D images, need not filter 32-bit floats, and
//! round their weights. Computing the texels' places here has none of those limits. The flags are constants, to LLVM or
//! to the driver, so only the code for one mode remains.

use super::texels::Image;
use crate::builtins::{Builtin, BuiltinKind};
use crate::llvm::{Builder, IntPredicate, Opcode, Value};
use crate::target::vulkan::image::Texel;
use crate::target::vulkan::{Operation, Setting};

/// clang's `CLK_` flags.
const NORMALIZED: u32 = 1;
const ADDRESSING: u32 = 0xE;
const CLAMP_TO_BORDER: u32 = 4;
const REPEAT: u32 = 6;
const MIRRORED_REPEAT: u32 = 8;
const LINEAR: u32 = 0x20;

#[derive(Clone, Copy)]
pub enum Sampler {
    Literal(Value),
    Argument(u32),
}

impl Sampler {
    pub fn of(sampler: Value) -> Option<Sampler> {
        if let Some(param) = sampler.as_param() {
            return (param.ty().name()? == "spirv.Sampler").then(|| Sampler::Argument(param.index() as u32));
        }
        let call = sampler.as_call().filter(|&call| Builtin::kind_of(call) == Some(BuiltinKind::MakeSampler))?;
        call.args().first().copied().filter(|flags| flags.ty() == flags.context().i32()).map(Sampler::Literal)
    }

    pub fn sample(self, image: &Image, texel: Texel, at: &[Value]) -> Value {
        let builder = image.builder;
        let flags = match self {
            Sampler::Literal(flags) => flags,
            Sampler::Argument(index) => {
                Operation::Setting(Setting::Argument(index)).emit(builder, builder.context().i32(), &[])
            }
        };
        let (place, layer) = at.split_at(image.shape.axes() as usize);
        let sampling = Sampling { builder, image, texel, flags, layer: layer.first().map(|&it| layer_of(builder, it)) };
        // OpenCL defines integer coordinates only for the nearest texel, unnormalised.
        if place[0].ty().is_int() {
            return sampling.texel_at(place);
        }
        let place: Vec<_> = (0..).zip(place).map(|(axis, &at)| sampling.in_texels(at, axis)).collect();
        let nearest = || {
            let index = |(axis, &at)| sampling.wrap(whole(builder, unary(builder, "llvm.floor", at)), axis);
            sampling.texel_at(&(0..).zip(&place).map(index).collect::<Vec<_>>())
        };
        let is_linear = sampling.has(LINEAR, LINEAR);
        if texel != Texel::Float || is_linear.is_zero() {
            return nearest();
        }
        let ty = image.colour_type(texel);
        let result = builder.alloca(ty, 16);
        let keep = |colour| {
            builder.store(colour, result, 16);
        };
        builder.if_else("linear", is_linear, || keep(sampling.blend(&place)), || keep(nearest()));
        builder.load(ty, result, 16)
    }
}

fn unary(builder: &Builder, name: &str, value: Value) -> Value {
    builder.intrinsic(name, &[value.ty()], &[value])
}

/// Of a float that is a whole number. One that is beyond every image, or a NaN, gives some integer beyond them.
fn whole(builder: &Builder, value: Value) -> Value {
    let bound =
        |name, value: Value, limit| builder.intrinsic(name, &[value.ty()], &[value, value.ty().const_float(limit)]);
    builder.cast(Opcode::FPToSI, bound("llvm.minnum", bound("llvm.maxnum", value, -2.0), 1e9), builder.context().i32())
}

fn layer_of(builder: &Builder, layer: Value) -> Value {
    if layer.ty().is_int() { layer } else { whole(builder, unary(builder, "llvm.rint", layer)) }
}

struct Sampling<'a> {
    builder: &'a Builder,
    image: &'a Image<'a>,
    texel: Texel,
    flags: Value,
    layer: Option<Value>,
}

impl Sampling<'_> {
    fn has(&self, mask: u32, flag: u32) -> Value {
        let builder = self.builder;
        builder.icmp(IntPredicate::EQ, builder.and(self.flags, builder.i32(mask)), builder.i32(flag))
    }

    /// `changed()` if the flag is set, and otherwise `value`.
    fn change_if(&self, mask: u32, flag: u32, value: Value, changed: impl FnOnce() -> Value) -> Value {
        let is_set = self.has(mask, flag);
        if is_set.is_zero() { value } else { self.builder.select(is_set, changed(), value) }
    }

    /// A coordinate, counted in texels.
    fn in_texels(&self, at: Value, axis: u32) -> Value {
        let (builder, ty) = (self.builder, at.ty());
        let at = self.change_if(ADDRESSING, REPEAT, at, || builder.fsub(at, unary(builder, "llvm.floor", at)));
        let at = self.change_if(ADDRESSING, MIRRORED_REPEAT, at, || {
            let turns = unary(builder, "llvm.rint", builder.fmul(at, ty.const_float(0.5)));
            unary(builder, "llvm.fabs", builder.fsub(at, builder.fadd(turns, turns)))
        });
        self.change_if(NORMALIZED, NORMALIZED, at, || {
            builder.fmul(at, builder.cast(Opcode::SIToFP, self.image.size(axis), ty))
        })
    }

    /// Under `REPEAT`, an index is at most one beyond either end.
    fn wrap(&self, index: Value, axis: u32) -> Value {
        self.change_if(ADDRESSING, REPEAT, index, || {
            let (builder, size) = (self.builder, self.image.size(axis));
            let below =
                builder.select(builder.icmp(IntPredicate::SLT, index, builder.i32(0)), builder.add(index, size), index);
            builder.select(builder.icmp(IntPredicate::SGE, index, size), builder.sub(index, size), below)
        })
    }

    /// Every mode clamps, so that nothing outside the image is read.
    fn texel_at(&self, place: &[Value]) -> Value {
        let (builder, image) = (self.builder, self.image);
        let clamped: Vec<_> = (0..).zip(place).map(|(axis, &at)| image.clamp(at, axis)).chain(self.layer).collect();
        let colour = image.read(self.texel, &clamped);
        self.change_if(ADDRESSING, CLAMP_TO_BORDER, colour, || {
            let is_inside =
                builder.all(place.iter().zip(&clamped).map(|(&at, &near)| builder.icmp(IntPredicate::EQ, at, near)));
            builder.select(is_inside, colour, image.border(self.texel))
        })
    }

    /// The weighted sum of the two, four or eight texels around a place.
    fn blend(&self, place: &[Value]) -> Value {
        let (builder, real) = (self.builder, place[0].ty());
        let sides = |(axis, &at): (u32, &Value)| {
            let from_centre = builder.fsub(at, real.const_float(0.5));
            let floor = unary(builder, "llvm.floor", from_centre);
            let (first, share) = (whole(builder, floor), builder.fsub(from_centre, floor));
            let [first, second] = [first, builder.add(first, builder.i32(1))].map(|index| self.wrap(index, axis));
            [(first, builder.fsub(real.const_float(1.0), share)), (second, share)]
        };
        let sides: Vec<_> = (0..).zip(place).map(sides).collect();
        let corner = |number: usize| {
            let (indices, shares): (Vec<_>, Vec<_>) =
                sides.iter().enumerate().map(|(axis, pair)| pair[number >> axis & 1]).unzip();
            let weight = shares.into_iter().reduce(|a, b| builder.fmul(a, b)).expect("an axis");
            builder.fmul(builder.vector(real.vector(4), |_| weight), self.texel_at(&indices))
        };
        (0..1 << place.len()).map(corner).reduce(|a, b| builder.fadd(a, b)).expect("a corner")
    }
}
