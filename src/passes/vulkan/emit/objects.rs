//! The memory that a lowered kernel reaches, and what the driver must be told about each piece of it.

use indexmap::IndexMap;

use crate::kernel::grid::{Space, is_restrict};
use crate::llvm::{Call, Error, Function, Global, Result, Type, Value};
use crate::passes::vulkan::step::refuse;
use crate::passes::vulkan::{bits, physical, print};
use crate::target::vulkan::{Operation, Reach};

pub enum Storage {
    /// The argument with this index.
    Buffer(usize),
    LocalArgument(usize),
    /// A buffer that the host keeps between launches.
    Variable(Global),
    Print,
    /// All buffers together, by their addresses.
    Device,
    /// A variable in local memory, with this many elements.
    Local(u32),
    /// A stack slot, likewise.
    Private(u32),
    /// The contents: one number for each element, or for each lane of a vector.
    Table(Vec<u64>),
}

pub struct Object {
    pub storage: Storage,
    /// Of its first access. Only a buffer may have others.
    pub element: Type,
    pub has_several_views: bool,
    pub is_written: bool,
    /// Nothing else reaches its bytes while they may change: it is `restrict`, `constant` or a variable.
    pub is_exclusive: bool,
    /// What other work-items write must become visible during the launch.
    pub is_shared: bool,
}

/// In order of first access. An object's position here is its number.
pub type Objects = IndexMap<Value, Object>;

/// The object that an access reaches. Its operands are the object, the index and, for a write, the element.
pub fn object_of(access: Call) -> Value {
    access.arg(0)
}

/// The element that an access moves.
pub fn element_of(access: Call) -> Type {
    if access.ty().is_void() { access.arg(2).ty() } else { access.ty() }
}

pub fn of(function: Function) -> Result<Objects> {
    let operations: Vec<_> = function.calls().filter_map(|call| Some((call, Operation::of(call)?))).collect();
    let mut objects = Objects::new();
    for &(call, operation) in operations.iter().filter(|(_, operation)| operation.is_access()) {
        if !objects.contains_key(&object_of(call)) {
            objects.insert(object_of(call), Object::first_reached_by(call)?);
        }
        let object = &mut objects[&object_of(call)];
        object.has_several_views |= object.element != element_of(call);
        object.is_written |= !matches!(operation, Operation::Load { .. });
        object.is_shared |=
            !matches!(operation, Operation::Load { volatile: false } | Operation::Store { volatile: false });
    }
    let orders_buffers = |operation| match operation {
        Operation::Barrier(reach) | Operation::SubGroupBarrier(reach) | Operation::Fence(reach) => {
            reach != Reach::Local
        }
        _ => false,
    };
    if operations.iter().any(|&(_, operation)| orders_buffers(operation)) {
        // Even a buffer that is only read may be written through another argument.
        for object in objects.values_mut() {
            object.is_shared |= object.is_written || !object.is_exclusive;
        }
    }
    Ok(objects)
}

impl Object {
    fn first_reached_by(access: Call) -> Result<Object> {
        let (root, element, module) = (object_of(access), element_of(access), access.function().module());
        let (layout, element_bytes) = (module.data_layout(), bits::width(element) / 8);
        let space = root.ty().address_space().map(|number| Space::of(module, number));
        let length = |ty: Type, count: u64| match layout.alloc_size(ty).saturating_mul(count) {
            bytes if bytes <= u32::MAX.into() => Ok(bytes.div_ceil(element_bytes).max(1) as u32),
            _ => refuse(access.value(), "this array is too large for a shader; pass a buffer instead"),
        };
        let slot = root.as_alloca().and_then(|slot| Some((slot.allocated_type()?, slot.count().as_u64()?)));
        let storage = match (root.as_param(), root.as_global(), slot) {
            (Some(param), ..) if space == Some(Space::Local) => Storage::LocalArgument(param.index()),
            (Some(param), ..) => Storage::Buffer(param.index()),
            (_, Some(array), _) if space == Some(Space::Local) => Storage::Local(length(array.value_type(), 1)?),
            _ if physical::is_device_object(root) => Storage::Device,
            (_, Some(global), _) if print::is_buffer(global) => Storage::Print,
            (_, Some(global), _) if !global.is_read_only() => Storage::Variable(global),
            (_, Some(table), _) => Storage::Table(contents(access, table, length(table.value_type(), 1)?)?),
            (.., Some((ty, count))) => Storage::Private(length(ty, count)?),
            _ => return refuse(access.value(), "this access names no argument, variable or stack slot"),
        };
        let is_exclusive =
            space == Some(Space::Constant) || root.as_global().is_some() || root.as_param().is_some_and(is_restrict);
        Ok(Object { storage, element, has_several_views: false, is_written: false, is_exclusive, is_shared: false })
    }
}

/// An instruction has at most 65,535 words, and three of them open an `OpConstantComposite`.
const LONGEST_TABLE: u32 = 65532;

fn contents(access: Call, table: Global, length: u32) -> Result<Vec<u64>> {
    let (name, element) = (table.name(), element_of(access));
    if length > LONGEST_TABLE {
        let problem = format!("the table '{name}' has over {LONGEST_TABLE} words; pass it in a buffer");
        return refuse(access.value(), problem);
    }
    let (lane, count) = (element.scalar(), length * element.lanes().unwrap_or(1));
    let lanes = (0..count.into()).map(|index: u64| table.read_initializer(lane, index * bits::width(lane) / 8));
    let holds_addresses = || Error::new(format!("the table '{name}' holds addresses; keep indices instead"));
    lanes.collect::<Option<_>>().ok_or_else(|| holds_addresses().at(access.value()))
}
