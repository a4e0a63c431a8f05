//! The memory that a lowered kernel reaches, and what the driver must be told about each piece of it.

use indexmap::IndexMap;

use crate::kernel::grid::{Space, is_restrict};
use crate::llvm::{Call, Function, Global, Result, Type, Value};
use crate::passes::vulkan::{bits, refuse};
use crate::target::vulkan::{Operation, Reach};

pub enum Storage {
    /// The argument with this index.
    Buffer(usize),
    LocalArgument(usize),
    Local {
        length: u32,
    },
    Private {
        length: u32,
    },
    /// The contents: one number for each element, or for each lane of a vector.
    Table(Vec<u64>),
}

pub struct Object {
    pub storage: Storage,
    /// Of its first access. Only a buffer may have others.
    pub element: Type,
    pub element_bytes: u64,
    pub has_several_views: bool,
    pub is_written: bool,
    /// Nothing else reaches its bytes while they may change: it is `restrict` or `constant`.
    pub is_exclusive: bool,
    /// What other work-items write must become visible during the launch.
    pub is_shared: bool,
}

/// In order of first access.
pub struct Objects(IndexMap<Value, Object>);

/// The element that an access moves.
pub fn element_of(access: Call) -> Type {
    if access.ty().is_void() { access.operand(2).ty() } else { access.ty() }
}

impl Objects {
    pub fn of(function: Function) -> Result<Objects> {
        let operations: Vec<_> = function.calls().filter_map(|call| Some((call, Operation::of(call)?))).collect();
        let mut objects = IndexMap::new();
        for &(call, operation) in operations.iter().filter(|(_, operation)| operation.is_access()) {
            let object = match objects.entry(call.operand(0)) {
                indexmap::map::Entry::Occupied(known) => known.into_mut(),
                indexmap::map::Entry::Vacant(place) => place.insert(Object::first_reached_by(call)?),
            };
            object.has_several_views |= object.element != element_of(call);
            object.is_written |= !matches!(operation, Operation::Load { .. });
            object.is_shared |=
                !matches!(operation, Operation::Load { volatile: false } | Operation::Store { volatile: false });
        }
        let orders_buffers =
            |op| matches!(op, Operation::Barrier(reach) | Operation::Fence(reach) if reach != Reach::Local);
        if operations.iter().any(|&(_, operation)| orders_buffers(operation)) {
            objects.values_mut().for_each(|object| object.is_shared |= object.is_written || !object.is_exclusive);
        }
        Ok(Objects(objects))
    }

    pub fn get(&self, root: Value) -> Option<&Object> {
        self.0.get(&root)
    }

    pub fn number_of(&self, root: Value) -> usize {
        self.0.get_index_of(&root).expect("an object that is accessed")
    }

    pub fn at(&self, number: usize) -> &Object {
        &self.0[number]
    }
}

impl Object {
    fn first_reached_by(access: Call) -> Result<Object> {
        let (root, element, module) = (access.operand(0), element_of(access), access.function().module());
        let (layout, element_bytes) = (module.data_layout(), bits::width(element) / 8);
        let space = root.ty().address_space().map(|number| Space::of(module, number));
        let length = |ty: Type, count: u64| match layout.alloc_size(ty).saturating_mul(count) {
            bytes if bytes <= u32::MAX.into() => Ok(bytes.div_ceil(element_bytes).max(1) as u32),
            _ => refuse(access.value(), "this array is too large for a shader; pass a buffer instead"),
        };
        let slot = root.as_inst().and_then(|inst| Some((inst.allocated_type()?, inst.operand(0).as_u64()?)));
        let storage = match (root.as_param(), root.as_global(), slot) {
            (Some(param), ..) if space == Some(Space::Local) => Storage::LocalArgument(param.index()),
            (Some(param), ..) => Storage::Buffer(param.index()),
            (_, Some(array), _) if space == Some(Space::Local) => {
                Storage::Local { length: length(array.value_type(), 1)? }
            }
            (_, Some(table), _) => Storage::Table(contents(access, table, length(table.value_type(), 1)?)?),
            (.., Some((ty, count))) => Storage::Private { length: length(ty, count)? },
            _ => return refuse(access.value(), "this access names no argument, variable or stack slot"),
        };
        let is_exclusive = space == Some(Space::Constant) || root.as_param().is_some_and(is_restrict);
        Ok(Object {
            storage,
            element,
            element_bytes,
            has_several_views: false,
            is_written: false,
            is_exclusive,
            is_shared: false,
        })
    }
}

/// An instruction has at most 65,535 words, and three of them open an `OpConstantComposite`.
const LONGEST_TABLE: u32 = 65532;

fn contents(access: Call, table: Global, length: u32) -> Result<Vec<u64>> {
    let (name, element) = (table.name(), element_of(access));
    if length > LONGEST_TABLE {
        return refuse(
            access.value(),
            format!("the table '{name}' has over {LONGEST_TABLE} words; pass it in a buffer"),
        );
    }
    let (lane, count) = (element.scalar(), length * element.lanes().unwrap_or(1));
    let lanes = (0..count.into()).map(|index: u64| table.read_initializer(lane, index * bits::width(lane) / 8));
    let refusal = || refuse(access.value(), format!("the table '{name}' holds addresses; keep indices instead"));
    lanes.collect::<Option<_>>().map_or_else(refusal, Ok)
}
