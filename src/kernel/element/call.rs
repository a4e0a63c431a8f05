//! Calling a kernel on elements that lie in memory.

use super::kernel::{Kernel, LARGE_ELEMENT_BYTES, Reduction, Specials, Yield};
use super::passing::{Element, Passing, SECOND_HALF};
use super::split::{Parts, Split};
use crate::llvm::{Builder, Context, Function, Param, Shape, Type, Value};

/// Where one element is.
#[derive(Clone, Copy)]
pub struct Memory {
    pub address: Value,
    /// In bytes. No more is read or written, whatever type the ABI passes the element as.
    pub size: Value,
    pub align: u64,
}

impl Memory {
    pub fn at(address: Value, size: u64, align: u64) -> Memory {
        Memory { address, size: address.context().i64().const_int(size), align }
    }

    pub fn on_stack(builder: &Builder, size: u64, align: u64) -> Memory {
        Memory::at(builder.stack_slot(size, align), size, align)
    }

    /// The alignment of the address this many bytes in.
    pub fn align_at(self, offset: u64) -> u64 {
        1 << (self.align | offset).trailing_zeros()
    }

    pub fn load(self, builder: &Builder, ty: Type, offset: u64) -> Value {
        // A C bool is a whole byte in memory.
        let stored = if ty.int_bits() == Some(1) { builder.context().i8() } else { ty };
        let value = builder.load(stored, builder.offset(self.address, offset), self.align_at(offset));
        if stored == ty { value } else { builder.zext_or_trunc(value, ty) }
    }

    pub fn store(self, builder: &Builder, value: Value, offset: u64) {
        let is_bool = value.ty().int_bits() == Some(1);
        let value = if is_bool { builder.zext_or_trunc(value, builder.context().i8()) } else { value };
        builder.store(value, builder.offset(self.address, offset), self.align_at(offset));
    }

    /// An element of up to four bytes moves as one integer, and this returns its load. A pixel then vectorises with shifts
    /// and masks, which is much cheaper than shuffling its bytes apart.
    pub fn copy_from(self, builder: &Builder, from: Memory) -> Option<Value> {
        let Some(size) = self.size.as_u64().filter(|size| [1, 2, 4].contains(size)) else {
            builder.memcpy(self.address, from.address, self.size, self.align.min(from.align));
            return None;
        };
        let word = from.load(builder, builder.context().int(8 * size as u32), 0);
        self.store(builder, word, 0);
        Some(word)
    }

    fn holds(self, bytes: u64) -> bool {
        self.size.as_u64().is_some_and(|size| size >= bytes)
    }

    /// A copy on the stack, in a slot of at least `room` bytes.
    fn copy(self, builder: &Builder, room: Option<u64>, align: u64) -> Memory {
        let address = match room.or(self.size.as_u64()) {
            Some(room) => builder.stack_slot(room, align),
            None => builder.dynamic_stack_slot(self.size, align),
        };
        builder.memcpy(address, self.address, self.size, self.align.min(align));
        Memory { address, size: self.size, align }
    }
}

impl Element {
    /// The bytes that the passed values cover.
    fn passed_bytes(&self, builder: &Builder) -> u64 {
        let layout = builder.module().data_layout();
        match self.passing {
            Passing::Direct(ty) => layout.store_size(ty),
            Passing::Split(_, second) => SECOND_HALF + layout.store_size(second),
            Passing::Indirect => 0,
        }
    }

    /// Whether yielding the element writes all of so many bytes.
    pub fn fills(&self, builder: &Builder, bytes: u64) -> bool {
        let written =
            if self.passing == Passing::Indirect { self.size.most() } else { Some(self.passed_bytes(builder)) };
        written >= Some(bytes)
    }

    /// The arguments that pass the element at `from`, which stays unchanged whatever the callee does.
    pub fn arguments(&self, builder: &Builder, from: Memory) -> Vec<Value> {
        let needed = self.passed_bytes(builder);
        let whole = || {
            if from.holds(needed) { from } else { from.copy(builder, self.size.most().max(Some(needed)), self.align) }
        };
        match self.passing {
            Passing::Direct(ty) => vec![whole().load(builder, ty, 0)],
            Passing::Split(first, second) => {
                let whole = whole();
                vec![whole.load(builder, first, 0), whole.load(builder, second, SECOND_HALF)]
            }
            Passing::Indirect => vec![from.copy(builder, self.size.most(), self.align).address],
        }
    }

    /// Stores a value that was returned directly.
    pub fn store(&self, builder: &Builder, value: Value, to: Memory) {
        let needed = self.passed_bytes(builder);
        if to.holds(needed) {
            return to.store(builder, value, 0);
        }
        let whole = Memory::on_stack(builder, needed, self.align);
        whole.store(builder, value, 0);
        builder.memcpy(to.address, whole.address, to.size, to.align.min(whole.align));
    }
}

/// The context and the coordinates of one element.
#[derive(Clone, Copy)]
pub struct SpecialValues {
    pub context: Value,
    pub coordinates: [Value; 3],
}

impl SpecialValues {
    /// Those that `function` takes as its last parameters, which get their usual names; the others are poison.
    pub fn of(function: Function, declared: Specials) -> SpecialValues {
        let mut params = function.params().skip(function.param_count() - declared.count());
        let mut next = |is_declared: bool, ty: Type, name| {
            is_declared.then(|| params.next()).flatten().map_or(ty.poison(), |param| param.named(name))
        };
        let types = function.context();
        let context = next(declared.context, types.ptr(), "context");
        let coordinates = [0, 1, 2].map(|axis| next(declared.coordinates[axis], types.i32(), ["x", "y", "z"][axis]));
        SpecialValues { context, coordinates }
    }

    /// For a kernel that ignores them.
    pub fn zero(context: Context) -> SpecialValues {
        SpecialValues { context: context.ptr().zero(), coordinates: [context.i32().zero(); 3] }
    }

    pub fn with_x(mut self, x: Value) -> SpecialValues {
        self.coordinates[0] = x;
        self
    }

    /// The arguments for a kernel that declares these.
    pub fn select(self, declared: Specials) -> Vec<Value> {
        declared.pick(self.context, self.coordinates)
    }
}

impl Specials {
    /// The declared ones, in parameter order.
    pub fn pick<T>(self, context: T, coordinates: [T; 3]) -> Vec<T> {
        let all = [(self.context, context)].into_iter().chain(self.coordinates.into_iter().zip(coordinates));
        all.filter(|(declared, _)| *declared).map(|(_, item)| item).collect()
    }

    pub fn types(self, context: Context) -> Vec<Type> {
        self.pick(context.ptr(), [context.i32(); 3])
    }
}

impl Kernel {
    pub fn input_params(&self) -> Vec<Param> {
        let count = self.inputs.iter().map(Element::param_count).sum();
        self.function.params().skip(self.yields_through_pointer().into()).take(count).collect()
    }

    /// Passes one element to an accumulator that looks at nothing else. Another part's result may stand in for it.
    pub fn accumulate(&self, builder: &Builder, data: Memory, element: Memory) {
        self.call(builder, Some(data), &[element], SpecialValues::zero(builder.context()));
    }

    /// Runs the kernel once: loads the inputs, calls, stores. `target` is the output element or the accumulator.
    pub fn call(&self, builder: &Builder, target: Option<Memory>, inputs: &[Memory], specials: SpecialValues) {
        let grows_stack =
            inputs.iter().zip(&self.inputs).any(|(from, input)| input.size.most().or(from.size.as_u64()).is_none());
        let stack = grows_stack.then(|| builder.intrinsic("llvm.stacksave", &[builder.context().ptr()], &[]));
        let mut args = Vec::from_iter(target.filter(|_| self.yields_through_pointer()).map(|target| target.address));
        for (input, &from) in self.inputs.iter().zip(inputs) {
            // A thunk of kerf.h only reads its inputs, and does so before it writes its result.
            if input.reach.window().is_some()
                || (self.mark().is_some() && input.size.most() >= Some(LARGE_ELEMENT_BYTES))
            {
                args.push(from.address);
            } else {
                args.extend(input.arguments(builder, from));
            }
        }
        args.extend(specials.select(self.specials));
        let result = builder.call(self.function, &args);
        if let (Yield::Element(output), Some(target), false) = (&self.yields, target, self.yields_through_pointer()) {
            output.store(builder, result.value(), target);
        }
        if let Some(stack) = stack {
            builder.intrinsic("llvm.stackrestore", &[stack.ty()], &[stack]);
        }
    }
}

impl Reduction {
    /// A new accumulator on the stack, holding the initial value.
    pub fn fresh(&self, builder: &Builder) -> Memory {
        let data = Memory::on_stack(builder, self.size, self.align);
        self.initialize(builder, data);
        data
    }

    pub fn initialize(&self, builder: &Builder, data: Memory) {
        builder.memset_zero(data.address, data.size, data.align);
        if let Some(initializer) = self.initializer {
            builder.call(initializer, &[data.address]);
        }
    }

    pub fn parts(&self) -> Option<&Parts> {
        if let Split::Derived(parts) = &self.split { Some(parts) } else { None }
    }

    /// Of what a thread or a lane accumulates in.
    pub fn part_shape(&self) -> Shape {
        match self.parts() {
            Some(parts) => Shape { size: parts.size, align: self.align.max(Parts::ALIGN) },
            None => Shape { size: self.size, align: self.align },
        }
    }

    /// A new part on the stack, which has taken no elements.
    pub fn empty_part(&self, builder: &Builder) -> Memory {
        let Shape { size, align } = self.part_shape();
        let part = Memory::on_stack(builder, size, align);
        self.clear(builder, part);
        part
    }

    pub fn clear(&self, builder: &Builder, part: Memory) {
        match self.parts() {
            Some(parts) => {
                builder.call(parts.clear, &[part.address]);
            }
            None => self.initialize(builder, part),
        }
    }
}
