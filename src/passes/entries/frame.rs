//! An entry point under construction: its arguments, and the thread's place in the grid.

use std::rc::Rc;

use super::tiling::BLOCK;
use crate::kernel::element::Reach;
use crate::kernel::launch::{Argument, Launch};
use crate::llvm::{
    AtomicOrdering, AtomicRMWBinOp, Attr, Builder, Function, GlobalVisibility, IntPredicate, Linkage, Type, Value,
};
use crate::target::Target;
use crate::target::gpu::Gpu;

/// A reduction's scratch memory starts with the count of finished blocks, alone in its cache line.
pub const SCRATCH_HEADER: u64 = 128;

/// An input or an output, with its pitches filled in.
#[derive(Clone, Copy)]
pub struct Pitched {
    pub start: Value,
    /// The bytes from one element of a row to the next.
    pub step: u64,
    pub row: Value,
    pub plane: Value,
}

impl Pitched {
    pub fn element(&self, builder: &Builder, [x, y, z]: [Value; 3]) -> Value {
        let row = builder.add(builder.mul(y, self.row), builder.mul(z, self.plane));
        builder.gep(builder.context().i8(), self.start, &[builder.add(row, builder.mul(x, builder.i64(self.step)))])
    }
}

#[derive(Clone)]
pub struct Frame {
    pub function: Function,
    pub builder: Rc<Builder>,
    target: &'static Target,
    gpu: &'static Gpu,
    arguments: Vec<(Argument, Value)>,
    /// In its block. This and the next two are `i64`.
    pub thread: Value,
    pub block: Value,
    pub blocks: Value,
}

impl Frame {
    /// The entry point is compiled like `model`.
    pub fn enter(model: Function, target: &'static Target, gpu: &'static Gpu, launch: &Launch) -> Frame {
        let function = declare(model, target, gpu, launch);
        let builder = Builder::define(function);
        let widen = |id: Value, name| builder.zext_or_trunc(id, builder.context().i64()).named(name);
        let thread = widen(target.local_id(&builder, 0), "thread");
        let block = widen(target.group_id(&builder, 0), "block");
        let blocks = widen(builder.umin(target.group_count(&builder, 0), builder.i32(launch.max_blocks)), "blocks");

        // Surplus blocks would have no place in the scratch memory.
        let [work, surplus] = ["work", "surplus"].map(|name| builder.new_block(name));
        builder.cond_br(builder.icmp(IntPredicate::ULT, block, blocks), work, surplus);
        builder.move_to_end(surplus);
        builder.ret_void();
        builder.move_to_end(work);
        let arguments = launch.arguments.iter().copied().zip(function.param_values()).collect();
        Frame { function, builder: Rc::new(builder), target, gpu, arguments, thread, block, blocks }
    }

    /// The same thread, as it looks to one of a graph's reductions, which has no arrays.
    pub fn for_reduction(&self, result: Value, scratch: Value, parameters: Value) -> Frame {
        let own = [
            (Argument::Result { bytes: None }, result),
            (Argument::Scratch, scratch),
            (Argument::Parameters { bytes: 0, align: 0 }, parameters),
        ];
        let sizes = self.arguments.iter().copied().filter(|(role, _)| matches!(role, Argument::Size { .. }));
        Frame { arguments: own.into_iter().chain(sizes).collect(), ..self.clone() }
    }

    /// The arguments that have such a role, each with its index.
    pub fn arguments(&self, has_role: impl Fn(Argument) -> bool) -> impl Iterator<Item = (usize, Value)> {
        self.arguments
            .iter()
            .enumerate()
            .filter(move |(_, (role, _))| has_role(*role))
            .map(|(index, &(_, value))| (index, value))
    }

    /// The inputs, or the outputs, of a launch in which each has an element for each of the range's.
    pub fn arrays(&self, has_role: impl Fn(Argument) -> bool) -> Vec<Pitched> {
        self.arguments(has_role).map(|(array, _)| self.pitched(array, Reach::Own)).collect()
    }

    pub fn inputs(&self, reaches: &[Reach]) -> Vec<Pitched> {
        let inputs = self.arguments(|role| matches!(role, Argument::Input { .. }));
        inputs.zip(reaches).map(|((array, _), &reach)| self.pitched(array, reach)).collect()
    }

    /// The output of a reduction of rows or of columns.
    pub fn line_results(&self, by_columns: bool) -> Pitched {
        self.pitched(0, if by_columns { Reach::PerColumn } else { Reach::PerRow })
    }

    /// `array` is the index of its argument.
    pub fn pitched(&self, array: usize, reach: Reach) -> Pitched {
        let (builder, [x, y, _], (role, start)) = (&self.builder, self.size(), self.arguments[array]);
        let (Argument::Input { element_bytes } | Argument::Output { element_bytes }) = role else {
            unreachable!("an array")
        };
        let pitch = |role, natural| {
            builder.select(
                builder.icmp(IntPredicate::EQ, self.argument(role), builder.i64(0)),
                natural,
                self.argument(role),
            )
        };
        let width = if reach == Reach::PerRow { builder.i64(1) } else { x };
        let row = pitch(Argument::RowPitch { array }, builder.mul(width, builder.i64(element_bytes)));
        let plane =
            pitch(Argument::PlanePitch { array }, if reach == Reach::PerColumn { row } else { builder.mul(row, y) });
        let step = if reach == Reach::PerRow { 0 } else { element_bytes };
        Pitched { start, step, row: if reach == Reach::PerColumn { builder.i64(0) } else { row }, plane }
    }

    pub fn argument(&self, role: Argument) -> Value {
        self.arguments(|each| each == role).next().expect("an argument in that role").1
    }

    pub fn size(&self) -> [Value; 3] {
        [0, 1, 2].map(|axis| self.argument(Argument::Size { axis }))
    }

    /// The user's parameters, or null.
    pub fn context(&self) -> Value {
        let parameters = self.arguments(|role| matches!(role, Argument::Parameters { .. })).next();
        parameters.map_or(self.builder.context().ptr().zero(), |(_, pointer)| self.builder.to_generic(pointer))
    }

    pub fn result(&self) -> Value {
        self.arguments[0].1
    }

    /// What follows the header.
    pub fn scratch(&self) -> Value {
        self.builder.offset(self.argument(Argument::Scratch), SCRATCH_HEADER)
    }

    /// A new variable that the threads of a block share.
    pub fn shared(&self, name: &str, ty: Type) -> Value {
        let (module, name) = (self.function.module(), format!("{}_{name}", self.function.name()));
        let variable = module.add_global(&name, ty, self.target.spaces.local, Linkage::Internal);
        variable.set_initializer(ty.undef());
        variable.set_align(16);
        variable.value()
    }

    pub fn barrier(&self) {
        self.target.barrier(&self.builder);
    }

    pub fn in_first_thread(&self, work: impl FnOnce()) {
        self.builder.if_then("first", self.builder.icmp(IntPredicate::EQ, self.thread, self.builder.i64(0)), work);
    }

    /// Deals the indices below `count` out to the block's threads.
    pub fn share_out(&self, name: &str, count: Value, work: impl FnOnce(Value)) {
        self.builder.for_step(name, self.thread, count, self.builder.i64(BLOCK.into()), work);
    }

    /// Runs `work` in the block that gets here last, which then sees what all the others wrote to scratch memory, if it
    /// reads past its cache. No block waits for another, so they need not all fit on the device at once.
    ///
    /// It needs one word of shared memory, and takes `spare` for that if there is some.
    pub fn in_last_block(&self, spare: Option<Value>, work: impl FnOnce()) {
        let (builder, int) = (&self.builder, self.builder.context().i32());
        let (finished, shared) =
            (self.argument(Argument::Scratch), spare.unwrap_or_else(|| self.shared("ticket", int)));
        self.barrier();
        self.in_first_thread(|| {
            (self.gpu.fence)(builder);
            let ticket = builder.atomic_rmw(AtomicRMWBinOp::Add, finished, builder.i32(1), AtomicOrdering::Monotonic);
            (self.gpu.fence)(builder);
            builder.store(ticket.value(), shared, 4);
        });
        self.barrier();
        let count = builder.add(builder.load(int, shared, 4), builder.i32(1));
        builder.if_then("last", builder.icmp(IntPredicate::EQ, count, builder.zext_or_trunc(self.blocks, int)), || {
            self.in_first_thread(|| {
                builder.store(builder.i32(0), finished, 4);
            });
            work();
        });
    }
}

fn declare(model: Function, target: &Target, gpu: &Gpu, launch: &Launch) -> Function {
    let (struct_attribute, struct_space) = gpu.struct_argument;
    let context = model.context();
    let buffer = context.ptr_in(target.spaces.global);
    let describe = |argument: &Argument| match *argument {
        Argument::Output { .. } => ("out", buffer),
        Argument::Result { .. } => ("result", buffer),
        Argument::Input { .. } => ("in", buffer),
        Argument::Scratch => ("scratch", buffer),
        Argument::Parameters { .. } => ("params", context.ptr_in(struct_space)),
        Argument::Size { axis } => (["x", "y", "z"][axis], context.i64()),
        Argument::RowPitch { .. } => ("row", context.i64()),
        Argument::PlanePitch { .. } => ("plane", context.i64()),
    };
    let (names, types): (Vec<_>, Vec<_>) = launch.arguments.iter().map(describe).unzip();
    let function = model.module().add_function(&launch.entry, context.void().function(&types), Linkage::External);
    for ((param, name), argument) in function.params().zip(names).zip(&launch.arguments) {
        param.set_name(name);
        if let Argument::Parameters { bytes, align } = *argument {
            param.add_attribute(context.type_attribute(struct_attribute, context.bytes(bytes)));
            param.add_attribute(context.int_attribute(Attr::Align, align));
        }
    }
    function.set_calling_convention(target.kernel_convention);
    function.set_visibility(GlobalVisibility::Protected);
    function.compile_like(model);
    function.describe_like(model);
    function.add_flag(Attr::NoUnwind);
    function.set_metadata("reqd_work_group_size", context.md_tuple(&[BLOCK, 1, 1].map(|size| context.md_i32(size))));
    (gpu.fix_block_size)(function, BLOCK);
    function
}
