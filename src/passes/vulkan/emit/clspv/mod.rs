//! The form that the clspv compiler writes, and that the clvk runtime loads: one module with all kernels, and with
//! [`reflection`] records in place of `layout.json`.

mod argument_info;
mod printing;
mod reflection;

use rspirv::spirv::{Capability, ExecutionMode};

use super::editor::Editor;
use super::features::{FloatWidths, Needs};
use super::interface::Interface;
use super::objects::{self, Objects, element_of};
use super::placement::{self, Clvk, PUSH_CONSTANT_BYTES};
use super::translate;
use crate::kernel::grid::GridKernel;
use crate::llvm::{Attributed, Error, Function, Module, Result};
use crate::passes::options::{OptionValue, options};
use crate::passes::vulkan::step::{in_kernel, refuse};
use crate::passes::vulkan::{bits, prepare, print};
use crate::target::vulkan::{Grouping, Operation, is_sub_group_input};
use printing::Printing;
use reflection::Reflection;

options! {
    pub struct Options {
        /// Write one module with clspv's ABI and reflection, for the clvk runtime
        file: Option<String> = "clspv=FILE",
        /// With clspv=: the latest SPIR-V that the device takes; 1.5 by default
        version: Version = "spirv-version=1.N",
        /// With clspv=: the device's maxPushConstantsSize; 128 by default
        push_constant_bytes: Option<u64> = "push-constant-bytes=N",
        /// With clspv=: the device's maxUniformBufferRange; 16384 by default
        uniform_bytes: Option<u64> = "uniform-bytes=N",
        /// With clspv=: the size of the buffer for printf; 1048576 by default
        print_bytes: Option<u64> = "printf-bytes=N",
        /// With clspv=: require the device to round floats of these widths to the nearest even
        round_to_even: FloatWidths = "round-to-even=16+32+64",
        /// With clspv=: require the device to flush subnormal numbers of these widths to zero
        flush_subnormals: FloatWidths = "flush-subnormals=16+32+64",
    }
}

/// The minor version of SPIR-V 1.
#[derive(Default)]
pub struct Version(Option<u8>);

impl OptionValue for Version {
    fn parse(text: Option<&str>) -> Option<Version> {
        text?.strip_prefix("1.")?.parse().ok().filter(|&minor| minor <= 6).map(|minor| Version(Some(minor)))
    }
}

impl Options {
    pub fn check(&self) -> Result<()> {
        let has_size = self.push_constant_bytes.or(self.uniform_bytes).or(self.print_bytes).is_some();
        let has_mode = !self.round_to_even.0.is_empty() || !self.flush_subnormals.0.is_empty();
        if self.file.is_none() && (has_size || has_mode || self.version.0.is_some()) {
            return Err(Error::new("an option describes the device to clspv=, which is not given; add clspv=FILE"));
        }
        Ok(())
    }
}

/// A block of words is a struct, which has at most 16,383 members.
const LARGEST_BLOCK: u64 = 4 * 16383;

pub fn compile(module: Module, kernels: &[GridKernel], options: &Options, subnormals: &FloatWidths) -> Result<Vec<u8>> {
    let block = |given: Option<u64>, default: u32| given.map_or(default, |bytes| bytes.min(LARGEST_BLOCK) as u32);
    let clvk = Clvk {
        launch_values: placement::shared_launch_values(kernels),
        push_constant_bytes: block(options.push_constant_bytes, PUSH_CONSTANT_BYTES),
        uniform_bytes: block(options.uniform_bytes, 16384),
        print_bytes: options.print_bytes.map_or(1 << 20, |bytes| bytes.min(u32::MAX.into()) as u32),
    };
    let mut editor = Editor::new(options.version.0.unwrap_or(5).min(5));
    let plan = |kernel: &GridKernel| {
        check(kernel.function, &editor)?;
        let objects = objects::of(kernel.function)?;
        Ok((placement::plan(kernel, &objects, Some(&clvk))?, objects))
    };
    let plans = kernels.iter().map(|kernel| plan(kernel).map_err(|error| in_kernel(error, kernel.function)));
    let mut plans: Vec<(Interface, Objects)> = plans.collect::<Result<_>>()?;
    let printing = Printing::of(&plans);
    for records in plans.iter_mut().filter_map(|(interface, _)| interface.printf.as_mut()) {
        records.set = printing.as_ref().expect("a kernel prints").set;
    }

    translate::leave_group_size_to_host(&mut editor);
    let mut entries = Vec::new();
    for (kernel, (interface, objects)) in kernels.iter().zip(&plans) {
        let entry = translate::add_kernel(&mut editor, kernel.function, objects, interface);
        entries.push(entry.map_err(|error| in_kernel(error, kernel.function))?);
    }
    if kernels.is_empty() {
        translate::add_placeholder(&mut editor);
    }
    declare_needs(&mut editor, options, subnormals);

    let mut reflection = Reflection::new(&mut editor);
    reflection.add_launch_values(&clvk.launch_values);
    for ((kernel, (interface, _)), entry) in kernels.iter().zip(&plans).zip(&entries) {
        reflection.add_kernel(kernel, interface, entry.function, printing.is_some());
    }
    // clvk charges every kernel with all of these records, so the hungriest kernel alone gives the closest bound.
    let locals = entries.iter().map(|entry| &entry.local);
    if let Some(largest) = locals.max_by_key(|local| local.iter().map(|&(_, bytes)| u64::from(bytes)).sum::<u64>()) {
        reflection.add_local_variables(largest);
    }
    if let Some(printing) = printing {
        reflection.add_printing(&printing, clvk.print_bytes, &print::texts(module));
    }
    let records = reflection.into_bytes();
    Ok([editor.to_bytes(), records].concat())
}

/// clvk would fail the whole program for a capability that it does not know, without naming the kernel.
fn check(kernel: Function, editor: &Editor) -> Result<()> {
    if !kernel.has(prepare::FOR_CLVK) {
        return Err(Error::new("it was lowered without clspv=; compile it again from source"));
    }
    for call in kernel.calls() {
        let problem = match Operation::of(call) {
            Some(Operation::Atomic(_)) if bits::width(element_of(call)) == 64 => {
                "clvk allows no 64-bit atomics; use 32 bits"
            }
            Some(Operation::SubGroup(_, Some(Grouping::Clusters(_)))) => {
                "clvk allows no clustered reductions; use shuffles"
            }
            Some(operation) if !editor.has_version(3) && is_of_sub_groups(operation) => {
                "sub-groups need SPIR-V 1.3, which the device lacks; use local memory"
            }
            _ => continue,
        };
        return refuse(call.value(), problem);
    }
    Ok(())
}

fn is_of_sub_groups(operation: Operation) -> bool {
    match operation {
        Operation::Input(input, _) => is_sub_group_input(input),
        _ => matches!(operation, Operation::SubGroup(..) | Operation::SubGroupBarrier(_)),
    }
}

fn declare_needs(editor: &mut Editor, options: &Options, subnormals: &FloatWidths) {
    let mut needs = Needs::of(&editor.module);
    // clvk turns these features on, but knows them only by Int8 and Int16.
    needs.capabilities.remove(&Capability::StorageBuffer8BitAccess);
    needs.capabilities.remove(&Capability::StorageBuffer16BitAccess);
    needs.extensions.insert("SPV_KHR_non_semantic_info");
    for bits in needs.float_widths.clone() {
        if options.round_to_even.0.contains(&bits) {
            needs.add_float_mode(bits, Capability::RoundingModeRTE, ExecutionMode::RoundingModeRTE);
        }
        if subnormals.0.contains(&bits) {
            needs.add_float_mode(bits, Capability::DenormPreserve, ExecutionMode::DenormPreserve);
        } else if options.flush_subnormals.0.contains(&bits) {
            needs.add_float_mode(bits, Capability::DenormFlushToZero, ExecutionMode::DenormFlushToZero);
        }
    }
    needs.declare(&mut editor.module);
}
