//! A *stage* is a kernel's element body in which each read of a window has become a *tap*: a call that gives the address
//! of one neighbour.

use crate::analysis::body::windows::{self, Sum, Tap};
use crate::analysis::body::{self, ElementBody, Purpose};
use crate::kernel::element::{Kernel, Memory, Window};
use crate::llvm::{Builder, Call, Function, Module, Optimizer, Param, Shape, Value};

/// `ptr(i32 input, i32 dy, i32 dx)`
const TAP: &str = "kerf.tap";

pub fn is_tap(call: Call) -> bool {
    call.called_value().name() == TAP
}

pub fn erase_declaration(module: Module) {
    if let Some(declaration) = module.function(TAP).filter(|it| !it.is_referenced()) {
        declaration.erase();
    }
}

pub fn stage_of(kernel: &Kernel, optimizer: &Optimizer) -> Function {
    let stage = ElementBody::new(kernel, Purpose::Code, optimizer, |element| element.align).function;
    body::remove_loops(stage, optimizer);
    for (input, element) in kernel.inputs.iter().enumerate() {
        let Some(window) = element.reach.window().filter(|window| window.radius() != [0, 0]) else { continue };
        let shape = Shape { size: element.size.most().expect("an element of known size"), align: element.align };
        let tapped = TappedWindow { input, window, shape, param: stage.param(1 + input) };
        match windows::taps(tapped.param, window, shape.size) {
            Some(taps) => taps.iter().for_each(|tap| tapped.redirect(tap)),
            None => tapped.build_copy(),
        }
    }
    optimizer.run_on(stage, "dce");
    stage
}

struct TappedWindow {
    input: usize,
    window: Window,
    shape: Shape,
    param: Param,
}

impl TappedWindow {
    /// `row` and `column` count from the window's corner.
    fn tap(&self, builder: &Builder, row: Value, column: Value) -> Value {
        let context = builder.context();
        let tap = builder.module().declare(TAP, context.ptr().function(&[context.i32(); 3]), |_| {});
        let [dx, dy] = [(column, 0), (row, 1)]
            .map(|(at, axis)| builder.sub_nsw(at, builder.i32(self.window.radius()[axis] as u32)));
        builder.call(tap, &[builder.i32(self.input as u32), dy, dx]).value()
    }

    fn redirect(&self, tap: &Tap) {
        let (builder, Window { width, height, .. }) = (Builder::before(*tap.load), self.window);
        // An unrolled loop may have iterations that its own condition rules out.
        if tap.constant_index(self.window).is_some_and(|index| !(0..(width * height) as i64).contains(&index)) {
            return tap.load.replace_with(tap.load.ty().zero());
        }
        let value_of = |sum: &Sum| {
            let terms = sum.terms.iter().map(|term| {
                builder.mul(builder.sext_or_trunc(term.index, builder.context().i32()), builder.i32(term.scale as u32))
            });
            terms.fold(builder.i32(sum.constant as u32), |total, term| builder.add(total, term))
        };
        let (mut row, mut column, width) = (value_of(&tap.row), value_of(&tap.column), builder.i32(width as u32));
        if !tap.stays_in_row {
            let index = builder.add(builder.mul(row, width), column);
            (row, column) = (builder.udiv(index, width), builder.urem(index, width));
        }
        tap.load.set_address(builder.gep_inbounds(
            builder.context().i8(),
            self.tap(&builder, row, column),
            &[value_of(&tap.inner)],
        ));
        tap.load.set_align(tap.load.align().min(self.shape.align));
    }

    fn build_copy(&self) {
        let (Window { width, height, .. }, Shape { size, align }) = (self.window, self.shape);
        let first = self.param.function().entry().instructions().find(|inst| inst.as_alloca().is_none());
        let copy = first.expect("a block ends with a terminator").insert_blocks(|builder| {
            let copy = Memory::on_stack(builder, width * height * size, align).address;
            builder.for_range("window", builder.i32(0), builder.i32((width * height) as u32), |index| {
                let element = self.tap(
                    builder,
                    builder.udiv(index, builder.i32(width as u32)),
                    builder.urem(index, builder.i32(width as u32)),
                );
                builder.memcpy(
                    builder.gep_inbounds(builder.context().bytes(size), copy, &[index]),
                    element,
                    builder.i64(size),
                    align,
                );
            });
            copy
        });
        self.param.replace_uses_with(copy);
    }
}
