//! The layout JSON, which docs/schema/layout.json describes. A report is plain data, so it outlives changes to the IR.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Serialize, Serializer};
use serde_json::{Map, Value as Json};

use super::{Arena, ArgumentLayout, Binding, Constants, KernelLayout, Layout, Placement, Slot, Source, placement_of};
use crate::analysis::origin::Usage;
use crate::kernel::grid::section::{self, RawSection};
use crate::kernel::grid::{ArgumentKind, ImageAccess, Space};
use crate::llvm::Result;
use crate::llvm::output::write_atomically;
use crate::target::amdgpu::KernargSegment;
use crate::target::limits::{Limits, Resource};

/// Goes up when a key is removed or changes its meaning, and not when one is added.
const VERSION: u32 = 1;

#[derive(Clone, Serialize)]
pub struct Report {
    version: u32,
    kernels: Vec<Kernel>,
    profile: &'static str,
    constants: Vec<Constant>,
    constant_buffers: Vec<BufferSize>,
    reserved_constant_buffers: u32,
    constant_pool: Vec<PoolEntry>,
    constant_pool_bytes: u64,
    functions: Vec<FunctionId>,
    /// The version of each section that appears.
    sections: BTreeMap<String, u32>,
}

#[derive(Clone, Serialize)]
struct Kernel {
    name: String,
    id: Option<usize>,
    required_group_size: Option<[u32; 3]>,
    group_size: Option<[u32; 3]>,
    max_group_size: Option<u64>,
    required_region_size: Option<[u32; 3]>,
    region_size: Option<[u32; 3]>,
    max_region_size: Option<u64>,
    local_bytes: u64,
    software_local_bytes: u64,
    local_arrays: Vec<Array>,
    dynamic_local: Option<Dynamic>,
    region_bytes: u64,
    software_region_bytes: u64,
    region_arrays: Vec<Array>,
    constant_bytes: u64,
    constants: Vec<Constant>,
    constant_buffers: Vec<BufferSize>,
    argument_bytes: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    kernarg_segment: Option<KernargSegment>,
    args: Vec<Argument>,
    images: Vec<Image>,
    write_image_slots: u64,
    byte_stores: Vec<Space>,
    upper_bound: bool,
    external_calls: Vec<String>,
    #[serde(serialize_with = "limits_by_name")]
    limits: Limits,
    #[serde(flatten)]
    sections: Map<String, Json>,
}

#[derive(Clone, Serialize)]
struct Array {
    name: String,
    offset: u64,
    size: u64,
    align: u64,
    placement: Placement,
}

#[derive(Clone, Serialize)]
struct Dynamic {
    offset: u64,
    align: u64,
    names: Vec<String>,
}

#[derive(Clone, Serialize)]
struct Constant {
    name: Option<String>,
    size: u64,
    placement: Placement,
    buffer: Option<u32>,
    offset: Option<u64>,
    #[serde(flatten)]
    role: Option<Role>,
}

/// What a constant is to one kernel.
#[derive(Clone, Serialize)]
#[serde(tag = "source", rename_all = "snake_case")]
enum Role {
    Argument { arg: Option<usize> },
    Module { reached: bool },
}

#[derive(Clone, Serialize)]
struct BufferSize {
    number: u32,
    size: u64,
}

#[derive(Clone, Serialize)]
struct PoolEntry {
    function: Option<usize>,
    offset: u64,
    size: u64,
}

#[derive(Clone, Serialize)]
struct FunctionId {
    name: String,
    id: Option<usize>,
}

#[derive(Clone, Serialize)]
struct Argument {
    index: usize,
    kind: String,
    name: Option<String>,
    #[serde(rename = "type")]
    type_name: Option<String>,
    offset: u64,
    size: u64,
    align: u64,
    #[serde(flatten)]
    details: Option<Details>,
    #[serde(flatten)]
    sections: Map<String, Json>,
}

#[derive(Clone, Serialize)]
#[serde(untagged)]
enum Details {
    Pointer {
        address_space: Space,
        #[serde(flatten)]
        usage: Usage,
    },
    Image {
        access: ImageAccess,
    },
}

#[derive(Clone, Serialize)]
struct Image {
    id: usize,
    name: Option<String>,
    arg: Option<usize>,
    access: ImageAccess,
}

impl Report {
    /// With the sections that are recorded on each kernel.
    pub fn new(layout: &Layout) -> Result<Report> {
        let Constants { all, buffers, reserved, pool, pool_bytes } = &layout.constants;
        let id = |function| layout.function_id(function);
        let mut report = Report {
            version: VERSION,
            kernels: Vec::with_capacity(layout.kernels.len()),
            profile: layout.profile.name,
            constants: all.values().map(|it| Constant::new(Some(it.variable.name()), it.shape.size, it.slot)).collect(),
            constant_buffers: buffers
                .iter()
                .map(|(&number, buffer)| BufferSize { number, size: buffer.bytes })
                .collect(),
            reserved_constant_buffers: *reserved,
            constant_pool: (pool.iter())
                .map(|entry| PoolEntry { function: id(entry.function), offset: entry.offset, size: entry.size })
                .collect(),
            constant_pool_bytes: *pool_bytes,
            functions: layout.functions.iter().map(|&it| FunctionId { name: it.name(), id: id(it) }).collect(),
            sections: BTreeMap::new(),
        };
        for (&function, placed) in &layout.kernels {
            let mut kernel = Kernel::new(placed, id(function));
            for entry in RawSection::all(function)? {
                if *report.sections.entry(entry.key.clone()).or_insert(entry.version) != entry.version {
                    return Err(section::unreadable(function, &format!("'{}' has two versions", entry.key)));
                }
                kernel.add(entry).map_err(|key| section::unreadable(function, &format!("the key '{key}' is taken")))?;
            }
            report.kernels.push(kernel);
        }
        Ok(report)
    }

    pub fn to_text(&self) -> String {
        serde_json::to_string_pretty(self).expect("a report is plain data") + "\n"
    }

    pub fn write(&self, path: impl AsRef<Path>) -> Result<()> {
        write_atomically(path, self.to_text().as_bytes())
    }
}

impl Kernel {
    fn new(layout: &KernelLayout, id: Option<usize>) -> Kernel {
        let KernelLayout { kernel, local, region, constants, reach, .. } = layout;
        let dynamic_names = || local.dynamic.iter().map(|array| array.name()).collect();
        Kernel {
            name: kernel.function.name(),
            id,
            required_group_size: kernel.required_group_size,
            group_size: layout.group_size(),
            max_group_size: layout.max_group_size(),
            required_region_size: kernel.amdil.region_size,
            region_size: layout.region_size(),
            max_region_size: layout.max_region_size(),
            local_bytes: local.hardware_bytes,
            software_local_bytes: local.software_bytes,
            local_arrays: Array::all(local),
            dynamic_local: local.dynamic_start().map(|(offset, align)| Dynamic {
                offset,
                align,
                names: dynamic_names(),
            }),
            region_bytes: region.hardware_bytes,
            software_region_bytes: region.software_bytes,
            region_arrays: Array::all(region),
            constant_bytes: constants.constant_bytes,
            constants: constants.entries.iter().map(Constant::bound).collect(),
            constant_buffers: constants.buffers.iter().map(|(&number, &size)| BufferSize { number, size }).collect(),
            argument_bytes: layout.argument_bytes,
            kernarg_segment: layout.kernarg_segment(),
            args: layout.arguments.iter().map(Argument::new).collect(),
            images: (layout.images.iter().enumerate())
                .map(|(id, image)| Image { id, name: image.name.clone(), arg: image.argument, access: image.access })
                .collect(),
            write_image_slots: layout.write_image_slots(),
            byte_stores: reach.byte_stores.clone(),
            upper_bound: reach.calls_indirectly,
            external_calls: reach.external.iter().map(|function| function.name()).collect(),
            limits: layout.limits.clone(),
            sections: Map::new(),
        }
    }

    /// Returns the key if its subject has it already.
    fn add(&mut self, RawSection { key, value, argument, .. }: RawSection) -> Result<(), String> {
        let (present, sections) = match argument.map(|index| &mut self.args[index]) {
            Some(argument) => (serde_json::to_value(&argument), &mut argument.sections),
            None => (serde_json::to_value(&self), &mut self.sections),
        };
        if present.is_ok_and(|present| present.get(&key).is_some()) {
            return Err(key);
        }
        sections.insert(key, value);
        Ok(())
    }
}

impl Array {
    fn all(arena: &Arena) -> Vec<Array> {
        let describe = |array: &crate::analysis::layout::Array| Array {
            name: array.variable.name(),
            offset: array.offset,
            size: array.shape.size,
            align: array.shape.align,
            placement: array.placement,
        };
        arena.arrays.iter().map(describe).collect()
    }
}

impl Constant {
    fn new(name: Option<String>, size: u64, slot: Option<Slot>) -> Constant {
        let (buffer, offset) = slot.map(|slot| (slot.buffer, slot.offset)).unzip();
        Constant { name, size, placement: placement_of(slot), buffer, offset, role: None }
    }

    fn bound(binding: &Binding) -> Constant {
        let (name, role) = match binding.source.clone() {
            Source::Argument { name, index } => (name, Role::Argument { arg: index }),
            Source::Variable { variable, is_reached } => (Some(variable.name()), Role::Module { reached: is_reached }),
        };
        Constant { role: Some(role), ..Constant::new(name, binding.size, binding.slot) }
    }
}

impl Argument {
    fn new(ArgumentLayout { argument, offset, shape, usage }: &ArgumentLayout) -> Argument {
        let pointer = |address_space| usage.map(|usage| Details::Pointer { address_space, usage });
        Argument {
            index: argument.param.index(),
            kind: argument.kind_name(),
            name: argument.name.clone(),
            type_name: argument.type_name.clone(),
            offset: *offset,
            size: shape.size,
            align: shape.align,
            details: match argument.kind {
                ArgumentKind::Buffer(space) => pointer(space),
                ArgumentKind::Local => pointer(Space::Local),
                ArgumentKind::Image(access) => Some(Details::Image { access }),
                _ => None,
            },
            sections: Map::new(),
        }
    }
}

fn limits_by_name<S: Serializer>(limits: &Limits, serializer: S) -> Result<S::Ok, S::Error> {
    let named = |resource: Resource| Some((resource.option().replace('-', "_"), limits.get(resource)?));
    serializer.collect_map(Resource::ALL.into_iter().filter_map(named))
}
