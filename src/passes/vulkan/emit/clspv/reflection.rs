//! Spells an [`Interface`] as the records of `NonSemantic.ClspvReflection`.

use indexmap::IndexSet;
use rspirv::binary::Assemble;
use rspirv::dr::Instruction;
use rspirv::spirv::{Dim, NonsemanticClspvreflectionOp as Record, Op, Word};

use super::argument_info;
use super::printing::Printing;
use crate::kernel::grid::{Argument, GridKernel};
use crate::passes::vulkan::emit::editor::{Editor, ids};
use crate::passes::vulkan::emit::interface::{Delivery, Interface, LaunchSlot, Parameter, Source};
use crate::passes::vulkan::print::Text;
use crate::target::vulkan::LaunchValue;

const SET: &str = "NonSemantic.ClspvReflection.5";

/// The records stand after the last function, where rspirv's modules have no place for them.
pub struct Reflection<'a> {
    editor: &'a mut Editor,
    records: Vec<Instruction>,
}

impl<'a> Reflection<'a> {
    pub fn new(editor: &'a mut Editor) -> Self {
        Reflection { editor, records: Vec::new() }
    }

    pub fn into_bytes(self) -> Vec<u8> {
        self.records.iter().flat_map(Instruction::assemble).flat_map(u32::to_le_bytes).collect()
    }

    /// Its operands are the ids `before`, the `numbers` as constants, and the ids `after`.
    fn add(&mut self, record: Record, before: &[Word], numbers: &[u32], after: &[Word]) -> Word {
        let numbers: Vec<_> = numbers.iter().map(|&number| self.editor.word(number)).collect();
        let operands = [self.editor.extended(SET, record as u32), ids(&[before, &numbers, after].concat())].concat();
        let void = self.editor.shared(Op::TypeVoid, None, Vec::new());
        self.editor.append(&mut self.records, void, (Op::ExtInst, operands))
    }

    pub fn add_launch_values(&mut self, slots: &[LaunchSlot]) {
        for slot in slots {
            let record = match slot.name {
                LaunchValue::GroupSize => Record::SpecConstantWorkgroupSize,
                LaunchValue::WorkDim => Record::SpecConstantWorkDim,
                LaunchValue::GlobalOffset => Record::PushConstantGlobalOffset,
                LaunchValue::EnqueuedLocalSize => Record::PushConstantEnqueuedLocalSize,
                LaunchValue::GlobalSize => Record::PushConstantGlobalSize,
                LaunchValue::RegionOffset => Record::PushConstantRegionOffset,
                LaunchValue::NumWorkgroups => Record::PushConstantNumWorkgroups,
                LaunchValue::RegionGroupOffset => Record::PushConstantRegionGroupOffset,
            };
            match slot.delivery {
                Delivery::Offset(offset) => self.add(record, &[], &[offset, 12], &[]),
                Delivery::SpecIds([only, ..]) if slot.name == LaunchValue::WorkDim => {
                    self.add(record, &[], &[only], &[])
                }
                Delivery::SpecIds(spec_ids) => self.add(record, &[], &spec_ids, &[]),
            };
        }
    }

    /// clvk binds the buffer of `printf` for every kernel of a module that `prints`.
    pub fn add_kernel(&mut self, kernel: &GridKernel, interface: &Interface, function: Word, prints: bool) {
        let name = self.editor.string(&interface.entry_point);
        let attributes = self.editor.string(&argument_info::attributes(kernel));
        let numbers = [interface.args.len() as u32, prints.into()];
        let record = self.add(Record::Kernel, &[function, name], &numbers, &[attributes]);
        if let Some(size) = kernel.required_group_size {
            self.add(Record::PropertyRequiredWorkgroupSize, &[record], &size, &[]);
        }
        for (argument, &parameter) in kernel.arguments().iter().zip(&interface.args) {
            self.add_argument(record, argument, parameter, interface);
        }
    }

    fn add_argument(&mut self, kernel: Word, argument: &Argument, parameter: Parameter, interface: &Interface) {
        let texts =
            [&argument.name, &argument.type_name].map(|it| self.editor.string(it.as_deref().unwrap_or_default()));
        let info = self.add(Record::ArgumentInfo, &texts, &argument_info::qualifiers(argument), &[]);
        let ordinal = argument.param.index() as u32;
        let (record, numbers) = place(parameter, interface);
        self.add(record, &[kernel], &[&[ordinal], &numbers[..]].concat(), &[info]);

        let mut add_word = |record, offset| self.add(record, &[kernel], &[ordinal, offset, 4], &[]);
        match parameter {
            Parameter::Sampler { flags: Source::Pushed(offset), .. } => {
                add_word(Record::NormalizedSamplerMaskPushConstant, offset);
            }
            Parameter::Image(image) if let Source::PushedHalves(offset) = image.format => {
                add_word(Record::ImageArgumentInfoChannelOrderPushConstant, offset);
                add_word(Record::ImageArgumentInfoChannelDataTypePushConstant, offset + 4);
            }
            _ => {}
        }
    }

    pub fn add_local_variables(&mut self, variables: &[(Word, u32)]) {
        for &(variable, bytes) in variables {
            self.add(Record::WorkgroupVariableSize, &[variable], &[bytes], &[]);
        }
    }

    pub fn add_printing(&mut self, printing: &Printing, bytes: u32, texts: &IndexSet<Text>) {
        if printing.needs_constants {
            let one_word = self.editor.string("00000000");
            self.add(Record::ConstantDataStorageBuffer, &[], &[printing.set, 0], &[one_word]);
        }
        self.add(Record::PrintfBufferStorageBuffer, &[], &[printing.set, 0, bytes], &[]);
        for (number, Text { text, sizes }) in (1..).zip(texts) {
            let start = [self.editor.word(number), self.editor.string(text)];
            self.add(Record::PrintfInfo, &start, &Vec::from_iter(sizes.iter().map(|&size| size as u32)), &[]);
        }
    }
}

/// The record of an argument, with its numbers after the ordinal. All descriptors are in set 0.
fn place(parameter: Parameter, interface: &Interface) -> (Record, Vec<u32>) {
    let value = |offset, size, [pushed, uniform]: [Record; 2]| match &interface.argument_buffer {
        None => (pushed, vec![offset, size]),
        Some(buffer) => (
            if buffer.is_uniform { uniform } else { Record::ArgumentPodStorageBuffer },
            vec![0, buffer.binding, offset, size],
        ),
    };
    match parameter {
        Parameter::Buffer { binding, .. } => (Record::ArgumentStorageBuffer, vec![0, binding]),
        Parameter::Value { offset, size } => {
            value(offset, size, [Record::ArgumentPodPushConstant, Record::ArgumentPodUniform])
        }
        Parameter::Address { offset } => {
            value(offset, 8, [Record::ArgumentPointerPushConstant, Record::ArgumentPointerUniform])
        }
        Parameter::Local { spec_id, element_bytes } => (Record::ArgumentWorkgroup, vec![spec_id, element_bytes as u32]),
        Parameter::Sampler { binding, .. } => (Record::ArgumentSampler, vec![0, binding.expect("clvk binds samplers")]),
        Parameter::Image(image) => {
            let record = match (image.shape.dim == Dim::DimBuffer, image.shape.is_written) {
                (true, true) => Record::ArgumentStorageTexelBuffer,
                (true, false) => Record::ArgumentUniformTexelBuffer,
                (false, true) => Record::ArgumentStorageImage,
                (false, false) => Record::ArgumentSampledImage,
            };
            (record, vec![0, image.binding])
        }
    }
}
