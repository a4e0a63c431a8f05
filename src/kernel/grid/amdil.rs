//! Reads the annotations of AMD's AMDIL front end.
//!
//! ```text
//! @llvm.global.annotations          = [{kernel, attribute string, file name, local arrays, [region arrays,] unused}]
//! @llvm.image.annotations.K         = [{argument name, 1 if read-only or 2 if write-only}]
//! @llvm.constpointer.annotations.K  = [{argument name, bytes}]
//! ```
//!
//! A string or list is found by following a record's pointer, so neither its name nor its place in the module matters.

use std::collections::HashMap;

use indexmap::IndexSet;

use super::amdil_sizes::{size_in_features, tagged_size};
use super::argument::{ImageAccess, Space};
use crate::llvm::{Attr, Error, Function, Global, Linkage, Module, Result, TypeKind, Value};
use crate::target::opencl::KERNEL_BODY;

const KERNELS: &str = "llvm.global.annotations";
const IMAGES: &str = "llvm.image.annotations.";
const CONSTANT_POINTERS: &str = "llvm.constpointer.annotations.";

/// What the annotations say of one kernel.
#[derive(Clone, Default)]
pub struct Record {
    /// Whether AMDIL's conventions are what makes the function a kernel.
    pub is_present: bool,
    pub group_size: Option<[u32; 3]>,
    pub region_size: Option<[u32; 3]>,
    /// Local and region arrays, in the order listed.
    pub arrays: IndexSet<Global>,
    /// An image's id is its index here.
    pub images: Vec<Image>,
    pub constant_pointers: Vec<ConstantPointer>,
}

#[derive(Clone)]
pub struct Image {
    pub name: Option<String>,
    /// `None` if an annotation gives a name that no parameter has.
    pub argument: Option<usize>,
    pub access: ImageAccess,
}

#[derive(Clone)]
pub struct ConstantPointer {
    pub name: String,
    pub argument: Option<usize>,
    pub bytes: u64,
}

type Records = HashMap<Function, Record>;

/// Takes the kernel that the table is named after, and the fields of one row.
type RowReader = fn(&mut Records, Option<Function>, &[Value]) -> Result<()>;

pub fn read(module: Module) -> Result<Records> {
    let mut records = Records::new();
    for function in module.functions().filter(|&function| has_kernel_name(function)) {
        record_of(&mut records, function);
    }
    for table in module.globals() {
        let name = table.name();
        let (read_row, kernel): (RowReader, _) = if name == KERNELS {
            (|records, _, fields| read_kernel(records, fields), None)
        } else if let Some(kernel) = name.strip_prefix(IMAGES) {
            (read_image, module.function(kernel))
        } else if let Some(kernel) = name.strip_prefix(CONSTANT_POINTERS) {
            (read_constant_pointer, module.function(kernel))
        } else {
            continue;
        };
        let rows = elements(table).ok_or_else(|| Error::new(format!("@{name} is not an array of records")))?;
        for (index, row) in rows.enumerate() {
            let fields: Vec<_> = if row.ty().kind() == TypeKind::Struct { row.members().collect() } else { Vec::new() };
            read_row(&mut records, kernel, &fields).map_err(|error| {
                let error = error.context(format!("record {index} of @{name} is malformed"));
                error.at(kernel.map_or(table.value(), |kernel| kernel.value()))
            })?;
        }
    }
    Ok(records)
}

/// Makes the records of these kernels list these arrays. The annotations must have been [`read`] without error.
pub fn replace_array_lists(module: Module, lists: &HashMap<Function, Vec<Global>>) {
    let Some((table, rows)) = module.global(KERNELS).and_then(|table| Some((table, elements(table)?))) else { return };
    let (pointer, mut stale) = (module.context().ptr(), IndexSet::new());
    let rewrite = |row: Value| {
        let mut fields: Vec<_> = row.members().collect();
        let kernel = fields[0].strip_casts().as_function().filter(|_| !is_annotate_record(&fields));
        let Some(arrays) = kernel.and_then(|kernel| lists.get(&kernel)) else { return row };
        let entries: Vec<_> = arrays.iter().map(|array| array.const_pointer_cast(pointer)).collect();
        let entries = pointer.array(entries.len() as u64).const_aggregate(&entries);
        let list = module.add_constant("lvgv", entries, Linkage::Internal);
        let last = fields.len() - 1;
        for field in &mut fields[3..last] {
            stale.extend(field.strip_casts().as_global());
            *field = field.ty().zero();
        }
        fields[3] = list.const_pointer_cast(fields[3].ty());
        row.ty().const_aggregate(&fields)
    };
    table.set_initializer(table.value_type().const_aggregate(&rows.map(rewrite).collect::<Vec<_>>()));
    for list in stale.into_iter().filter(|list| list.is_local() && !list.is_referenced()) {
        list.erase();
    }
}

/// The space of a variable. AMDIL also marks a region array by its name, which a user's constant may share.
pub fn space_of(global: Global) -> Space {
    let is_named_as_region = || !global.is_read_only() && global.name().contains("clregion");
    match Space::of(global.module(), global.address_space()) {
        Space::Local => Space::Local,
        _ if crate::target::of(global.module()).is_none() && is_named_as_region() => Space::Region,
        space => space,
    }
}

/// The size of a group or region that the kernel does not fix.
pub fn default_size(function: Function) -> Result<[u32; 3]> {
    size_in_features(&function.setting(Attr::TargetFeatures).unwrap_or_default()).map_err(|feature| {
        let message = format!("kernel '{}' has the feature '+mwgs-{feature}': expected +mwgs-N-X-Y-Z", function.name());
        Error::new(message).at(function.value())
    })
}

fn has_kernel_name(function: Function) -> bool {
    let name = function.name();
    // Neither clang's body function of a kernel so named nor an internal copy of it is a second kernel.
    let is_body = function.is_local() || name.starts_with(KERNEL_BODY);
    name.contains("__OpenCL") && name.contains("_kernel") && !is_body
}

fn record_of(records: &mut Records, function: Function) -> &mut Record {
    records.entry(function).or_insert_with(|| Record { is_present: true, ..Record::default() })
}

fn elements(array: Global) -> Option<impl Iterator<Item = Value>> {
    array.initializer().filter(|value| matches!(value.ty().kind(), TypeKind::Array { .. })).map(Value::members)
}

/// The `annotate` attribute fills the same table, with a line number in the place of the list.
fn is_annotate_record(fields: &[Value]) -> bool {
    fields.get(3).is_some_and(|line| line.ty().is_int())
}

fn read_kernel(records: &mut Records, fields: &[Value]) -> Result<()> {
    let (function, attributes, lists) = match fields {
        _ if is_annotate_record(fields) => return Ok(()),
        [function, attributes, _, lists @ .., _] if matches!(lists.len(), 1 | 2) => (function, attributes, lists),
        _ => return Err(Error::new(format!("it has {} fields, not 5 or 6", fields.len()))),
    };
    let function = function.strip_casts().as_function().ok_or(Error::new("its first field is not a function"))?;
    let fill = |record: &mut Record| {
        let text = if attributes.is_zero() { Some(String::new()) } else { string(*attributes) };
        let text = text.ok_or(Error::new("its second field is not a string"))?;
        record.group_size = tagged_size(&text, "RWG", default_size(function)?)?.or(record.group_size);
        record.region_size = tagged_size(&text, "RWR", default_size(function)?)?.or(record.region_size);
        for &list in lists {
            read_arrays(list, &mut record.arrays)?;
        }
        Ok(())
    };
    fill(record_of(records, function))
        .map_err(|error: Error| error.context(format!("kernel '{}'", function.name())).at(function.value()))
}

/// The text of a byte array, which the front end does not always declare `constant`.
fn string(pointer: Value) -> Option<String> {
    let bytes = elements(pointer.strip_casts().as_global()?)?;
    let bytes = bytes.map(|byte| byte.as_u64().filter(|_| byte.ty().int_bits() == Some(8)).map(|byte| byte as u8));
    let text = bytes.take_while(|&byte| byte != Some(0)).collect::<Option<Vec<_>>>()?;
    Some(String::from_utf8_lossy(&text).into_owned())
}

fn read_arrays(list: Value, arrays: &mut IndexSet<Global>) -> Result<()> {
    if list.is_zero() && list.ty().is_pointer() {
        return Ok(());
    }
    let entries = list.strip_casts().as_global().and_then(elements);
    let entries = entries.ok_or_else(|| Error::new(format!("{list} is not a list of arrays")))?;
    for entry in entries.filter(|entry| !entry.is_zero()) {
        let array = entry.strip_casts().as_global();
        let array = array.filter(|&array| matches!(space_of(array), Space::Local | Space::Region));
        arrays.insert(array.ok_or_else(|| Error::new(format!("{entry} is not a local or region array")))?);
    }
    Ok(())
}

/// A row about one argument of the kernel that the table is named after.
struct ArgumentRow {
    kernel: Function,
    name: String,
    argument: Option<usize>,
    number: i64,
}

impl ArgumentRow {
    fn parse(kernel: Option<Function>, fields: &[Value]) -> Result<ArgumentRow> {
        let kernel = kernel.ok_or(Error::new("the module has no function of that name"))?;
        let parsed = if let [name, number] = fields { string(*name).zip(number.as_i64()) } else { None };
        let (name, number) = parsed.ok_or(Error::new("expected an argument's name and a number"))?;
        let argument = kernel.params().position(|param| param.name() == name);
        if argument.is_none() && kernel.params().any(|param| param.ty().is_pointer() && param.name().is_empty()) {
            return Err(Error::new(format!("cannot tell which argument is '{name}'; keep the names of values")));
        }
        Ok(ArgumentRow { kernel, name, argument, number })
    }
}

fn read_image(records: &mut Records, kernel: Option<Function>, fields: &[Value]) -> Result<()> {
    let ArgumentRow { kernel, name, argument, number } = ArgumentRow::parse(kernel, fields)?;
    let access = match number {
        1 => ImageAccess::ReadOnly,
        2 => ImageAccess::WriteOnly,
        _ => return Err(Error::new(format!("image '{name}' has kind {number}, not 1 (read-only) or 2 (write-only)"))),
    };
    record_of(records, kernel).images.push(Image { name: Some(name), argument, access });
    Ok(())
}

fn read_constant_pointer(records: &mut Records, kernel: Option<Function>, fields: &[Value]) -> Result<()> {
    let ArgumentRow { kernel, name, argument, number } = ArgumentRow::parse(kernel, fields)?;
    let pointers = &mut record_of(records, kernel).constant_pointers;
    let fault = if argument.is_some_and(|index| !kernel.param(index).ty().is_pointer()) {
        "is not a pointer"
    } else if pointers.iter().any(|earlier| earlier.name == name) {
        "is listed twice"
    } else if let Ok(bytes) = u64::try_from(number) {
        pointers.push(ConstantPointer { name, argument, bytes });
        return Ok(());
    } else {
        "has a negative size"
    };
    Err(Error::new(format!("argument '{name}' {fault}")))
}
