//! Plain loops for two early kinds of RenderScript kernel.

use super::row::{Info, Row, RowSlice};
use super::tuning::Obstacle;
use crate::kernel::element::{OldStyleKernel, Signature};
use crate::llvm::{Builder, Function, IntPredicate};

/// The kernel gets pointers into the buffers, which are stepped by the run-time strides.
pub fn define_old_style(function: Function, kernel: &OldStyleKernel) {
    let row = Row::enter(function, "arg_outstep");
    let (builder, signature) = (&row.builder, kernel.signature);
    let buffer = |start, stride| RowSlice::packed(start, row.widen(stride), 1);
    let input =
        signature.has(Signature::IN).then(|| buffer(row.info(Info::InputPointer, 0), row.info(Info::InputStride, 0)));
    let output =
        signature.has(Signature::OUT).then(|| buffer(row.info(Info::OutputPointer, 0), function.param(3).value()));
    let user = signature.has(Signature::USER).then(|| row.info(Info::User, 0));
    let first = row.specials(false);
    builder.for_range("plain", row.index(0), row.count, |index| {
        let pointers = input.into_iter().chain(output).map(|buffer| buffer.element(builder, index).address);
        let mut args: Vec<_> = pointers.chain(user).collect();
        args.extend(row.advance(first, index).select(signature.specials()));
        builder.call(kernel.function, &args);
    });
    builder.ret_void();
    let obstacle = Obstacle::new("an old-style kernel's elements have no known size; pass them by value");
    obstacle.report(&kernel.function.name(), function, kernel.function.location());
}

/// `void(ptr in, ptr out, i32 len)`: a left fold that starts from element 0.
pub fn define_fold(function: Function, fold: Function) {
    let [input, output, length] = [(0, "in"), (1, "out"), (2, "len")].map(|(at, name)| function.param(at).named(name));
    let (builder, ty) = (Builder::define(function), fold.return_type());
    let layout = function.module().data_layout();
    let length = builder.zext_or_trunc(length, layout.int_ptr(function.context(), 0));
    builder.if_then("fold", builder.icmp(IntPredicate::NE, length, length.ty().zero()), || {
        let (total, align) = (builder.alloca(ty, layout.align(ty)), layout.align(ty));
        builder.store(builder.load(ty, input, 1), total, align);
        builder.for_range("plain", length.ty().const_int(1), length, |index| {
            let element = builder.load(ty, builder.gep_inbounds(ty, input, &[index]), 1);
            builder.store(builder.call(fold, &[builder.load(ty, total, align), element]).value(), total, align);
        });
        builder.store(builder.load(ty, total, align), output, 1);
    });
    builder.ret_void();
    Obstacle::new("a simple reduction is a left fold, whose order is fixed").report(
        &fold.name(),
        function,
        fold.location(),
    );
}
