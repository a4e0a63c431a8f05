//! Where a kernel's arguments lie in the block that the host fills, and which ids its images have.

use std::collections::{HashMap, HashSet};

use crate::analysis::origin::{Usage, Usages};
use crate::kernel::grid::amdil::Image;
use crate::kernel::grid::{Argument, ArgumentKind, GridKernel, Section, Space, Subject};
use crate::kernel::promotion::Promotion;
use crate::llvm::graph::reach;
use crate::llvm::{Attr, Attribute, Function, Opcode, Result, Shape, Value};

pub struct ArgumentLayout {
    pub argument: Argument,
    pub offset: u64,
    pub shape: Shape,
    /// Of a buffer or a local pointer. It is an upper bound.
    pub usage: Option<Usage>,
}

/// Each argument at its alignment, in order, and the end of the last.
pub fn place(arguments: Vec<Argument>) -> (Vec<ArgumentLayout>, u64) {
    let mut end = 0;
    let place = |argument: Argument| {
        let shape = shape_of(&argument);
        ArgumentLayout { argument, offset: shape.append(&mut end), shape, usage: None }
    };
    (arguments.into_iter().map(place).collect(), end)
}

fn shape_of(argument: &Argument) -> Shape {
    let (param, layout) = (argument.param, argument.param.function().module().data_layout());
    match argument.kind {
        // On any other pointer, `align` is about what it points to.
        ArgumentKind::Value(pointee) if param.ty().is_pointer() => {
            let natural = Shape::of_type(layout, pointee);
            Shape {
                align: param.attribute(Attr::Align).and_then(Attribute::int_value).unwrap_or(natural.align),
                ..natural
            }
        }
        _ => Shape::of_type(layout, param.ty()),
    }
}

pub fn find_usages(kernel: Function, arguments: &mut [ArgumentLayout], usages: &Usages) -> Result<()> {
    // An access that `kerf-stateful` promoted names a slot or a handle, and no longer the pointer.
    let promoted = Promotion::read(Subject::Kernel(kernel))?.map(|promotion| promotion.buffers).unwrap_or_default();
    let promoted: HashMap<_, _> = (promoted.into_iter())
        .map(|it| (it.arg, Usage { read: it.read, written: it.written, atomic: it.atomic, escapes: false }))
        .collect();
    for (index, layout) in arguments.iter_mut().enumerate() {
        let param = layout.argument.param.value();
        let is_offset = layout.argument.kind == ArgumentKind::Local && !param.ty().is_pointer();
        let own = if is_offset { through_offset(param, usages) } else { usages.through(param) };
        let usage = own | promoted.get(&index).copied().unwrap_or_default();
        layout.usage = match layout.argument.kind {
            ArgumentKind::Buffer(Space::Constant) => Some(Usage { written: false, ..usage }),
            ArgumentKind::Buffer(_) | ArgumentKind::Local => {
                Some(Usage { atomic: usage.atomic || usage.escapes, ..usage })
            }
            _ => None,
        };
    }
    Ok(())
}

/// What is done through the addresses that are computed from an integer.
fn through_offset(offset: Value, usages: &Usages) -> Usage {
    let computes = |user: &Value| user.ty().is_int() && user.as_call().is_none() && !user.is(Opcode::AtomicRMW);
    let numbers = reach([offset], |number| number.users().filter(computes).filter(|user| !user.is(Opcode::ICmp)));
    let mut ends = numbers.into_iter().flat_map(Value::users).filter(|user| !computes(user));
    let is_address = |user: Value| user.is(Opcode::GetElementPtr) && user.ty().is_pointer();
    let usage = ends.try_fold(Usage::default(), |usage, end| is_address(end).then(|| usage | usages.through(end)));
    usage.unwrap_or(Usage::UNKNOWN)
}

/// An image's id is its index here: the annotated ones in the order of their records, then the rest.
pub fn images(kernel: &GridKernel, arguments: &[Argument]) -> Vec<Image> {
    let annotated: HashSet<_> = kernel.amdil.images.iter().filter_map(|image| image.argument).collect();
    let rest = arguments.iter().enumerate().filter_map(|(index, argument)| match argument.kind {
        ArgumentKind::Image(access) if !annotated.contains(&index) => {
            Some(Image { name: argument.name.clone(), argument: Some(index), access })
        }
        _ => None,
    });
    kernel.amdil.images.iter().cloned().chain(rest).collect()
}
