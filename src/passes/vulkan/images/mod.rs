//! Lowers the image functions to reads and writes of single texels.
//!
//! ```text
//! before:  %v = call <4 x float> @read_imagef(%image, %sampler, <2 x float> %at)
//! after:   ; the sampler's arithmetic, which gives %x and %y
//!          %words = call <4 x i32> @kerf.vulkan.imageFetchFloat_0(i32 %x, i32 %y)
//! ```
//!
//! No Vulkan sampler is used, since those have other rules than OpenCL's: see [`sampling`]. A sampler is only its flags,
//! and the host gives those of an argument, like an image's format, in a specialization constant.
//!
//! Leaves: for [`super::supported`] to refuse, a call whose image or sampler is not known, and depth, multisampled and
//!         mipmapped images.

mod sampling;
mod texels;

use crate::builtins::{Builtin, BuiltinKind};
use crate::llvm::{Builder, Call, Function, Opcode, Value};
use crate::target::vulkan::image::{ImageShape, Texel};
use sampling::Sampler;
use texels::Image;

/// Returns whether there was a call to lower.
pub fn lower(function: Function) -> bool {
    let mut has_changed = false;
    // From the end, so that a call which splits its block has little to move.
    for call in function.calls().collect::<Vec<_>>().into_iter().rev() {
        let Some(request) = Request::of(call) else { continue };
        let result = call.insert_blocks(|builder| request.build(builder, call));
        if !call.ty().is_void() {
            call.replace_uses_with(result);
        }
        call.erase();
        has_changed = true;
    }
    let makes_sampler = |call: &Call| Builtin::kind_of(*call) == Some(BuiltinKind::MakeSampler) && !call.is_used();
    for call in function.calls().filter(makes_sampler) {
        call.erase();
    }
    has_changed
}

enum Action {
    Read(Texel, Option<Sampler>),
    Write(Texel),
    Size(u32),
    Sizes,
    Order,
    DataType,
}

struct Request {
    index: u32,
    shape: ImageShape,
    action: Action,
}

impl Request {
    fn of(call: Call) -> Option<Request> {
        let builtin = Builtin::of(call).filter(|it| matches!(it.kind, BuiltinKind::ImageRead | BuiltinKind::Image))?;
        let (args, context) = (call.args(), call.context());
        let image = args.first()?.as_param()?;
        let shape = ImageShape::of(image.ty())?;
        let lanes = [None, Some(2), Some(4)][shape.coordinates() as usize - 1];
        let is_place = |at: Value, may_be_real: bool| {
            at.ty().lanes() == lanes
                && (at.ty().scalar() == context.i32() || may_be_real && at.ty().scalar() == context.f32())
        };
        let texel = |suffix: &str, value: Value| {
            let (texel, lane) = match suffix {
                "f" => (Texel::Float, context.f32()),
                "h" => (Texel::Float, context.f16()),
                "i" => (Texel::Signed, context.i32()),
                _ => (Texel::Unsigned, context.i32()),
            };
            (value.ty() == lane.vector(4)).then_some(texel)
        };
        let action = match (builtin.name.split_once("_image")?, &args[1..]) {
            (("read", suffix), &[at]) if is_place(at, false) => Action::Read(texel(suffix, call.value())?, None),
            (("read", suffix), &[sampler, at]) if is_place(at, true) => {
                Action::Read(texel(suffix, call.value())?, Some(Sampler::of(sampler)?))
            }
            (("write", suffix), &[at, colour]) if is_place(at, false) => Action::Write(texel(suffix, colour)?),
            (("get", "_dim"), []) if call.ty() == context.i32().vector(shape.axes().next_power_of_two().max(2)) => {
                Action::Sizes
            }
            (("get", query), []) if call.ty().is_int() => match query {
                "_width" => Action::Size(0),
                "_height" if shape.axes() > 1 => Action::Size(1),
                "_depth" if shape.axes() > 2 => Action::Size(2),
                "_array_size" if shape.is_array => Action::Size(shape.axes()),
                "_channel_order" => Action::Order,
                "_channel_data_type" => Action::DataType,
                _ => return None,
            },
            _ => return None,
        };
        Some(Request { index: image.index() as u32, shape, action })
    }

    fn build(&self, builder: &Builder, call: Call) -> Value {
        let image = Image { builder, index: self.index, shape: self.shape };
        let coordinates = |at: Value| -> Vec<Value> {
            let lane = |axis| if at.ty().is_vector() { builder.extract_element(at, builder.i32(axis)) } else { at };
            (0..self.shape.coordinates()).map(lane).collect()
        };
        let number = match self.action {
            Action::Read(texel, sampler) => {
                let at = coordinates(call.arg(call.args().len() - 1));
                let colour = sampler.map_or_else(|| image.read(texel, &at), |it| it.sample(&image, texel, &at));
                return builder.cast(Opcode::FPTrunc, colour, call.ty());
            }
            Action::Write(texel) => return image.write(texel, &coordinates(call.arg(1)), call.arg(2)),
            Action::Sizes => {
                let size = |lane: Value| {
                    let axis = lane.as_u64().expect("a constant") as u32;
                    if axis < self.shape.axes() { image.size(axis) } else { builder.i32(0) }
                };
                return builder.vector(call.ty(), size);
            }
            Action::Size(axis) => image.size(axis),
            Action::Order => image.order(),
            Action::DataType => image.data_type(),
        };
        builder.zext_or_trunc(number, call.ty())
    }
}
