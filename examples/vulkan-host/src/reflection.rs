//! Reads a kernel's description from a module in clspv's form, and holds the module to the rules of the clvk runtime.

use std::collections::HashMap;
use std::fs::File;
use std::num::NonZeroU32;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use spirv::{Capability, NonsemanticClspvreflectionOp as Kind, Op};

use crate::layout::{Access, ArgumentBuffer, Clvk, Delivery, Fact, Kernel, LaunchValue, Parameter, PrintBuffer};
use crate::layout::{Quantity, Shader, Shape, Text};

/// clvk rejects a module with any other.
#[rustfmt::skip]
const CAPABILITIES: &[Capability] = {
    use Capability::*;
    &[
        Shader, Sampled1D, Image1D, SampledBuffer, ImageBuffer, ImageQuery, StorageImageReadWithoutFormat,
        StorageImageWriteWithoutFormat, Int8, Int16, Int64, Float16, Float64, VariablePointers,
        VariablePointersStorageBuffer, GroupNonUniform, GroupNonUniformVote, GroupNonUniformArithmetic,
        GroupNonUniformBallot, GroupNonUniformShuffle, GroupNonUniformRotateKHR, VulkanMemoryModel, ShaderNonUniform,
        PhysicalStorageBufferAddresses, RoundingModeRTE, DenormPreserve, DenormFlushToZero, DotProduct,
        DotProductInput4x8Bit, DotProductInput4x8BitPacked, DotProductInputAll,
    ]
};

/// The operands of a record are ids, which [`Module`] resolves.
struct Record {
    kind: Kind,
    operands: Vec<u32>,
}

#[derive(Default)]
struct Module {
    numbers: HashMap<u32, u32>,
    strings: HashMap<u32, String>,
    /// With their ids.
    records: Vec<(u32, Record)>,
}

pub fn read(path: &Path, name: &str) -> Result<Kernel> {
    let words = File::open(path).and_then(|mut file| ash::util::read_spv(&mut file));
    let module = words.map_err(Into::into).and_then(|words| Module::parse(&words));
    let module = module.with_context(|| format!("cannot read {}", path.display()))?;
    let is_wanted = |it: &Record| it.kind == Kind::Kernel && module.string(it, 1).is_ok_and(|found| found == name);
    let found = module.records.iter().find(|(_, record)| is_wanted(record));
    let (id, record) = found.with_context(|| format!("{} has no kernel '{name}'", path.display()))?;

    let required_size = module.string(record, 4)?.split_once("intel_reqd_sub_group_size(");
    let shader = Shader {
        module: path.into(),
        entry_point: name.into(),
        non_uniform: true,
        global_offset: true,
        required_sub_group_size: required_size.and_then(|(_, rest)| rest.split(')').next()?.parse().ok()),
        ..Shader::default()
    };
    let mut reader = Reader {
        module: &module,
        kernel: Kernel { name: name.into(), vulkan: shader, ..Kernel::default() },
        clvk: Clvk::default(),
        texts: Vec::new(),
    };
    for (_, record) in &module.records {
        if record.operands.first() == Some(id) { reader.add_own(record)? } else { reader.add_shared(record)? }
    }
    let Reader { mut kernel, clvk, texts, .. } = reader;
    ensure!(kernel.vulkan.args.len() as u32 == module.number(record, 2)?, "an argument has no record");
    if let Some(buffer) = &mut kernel.vulkan.printf {
        ensure!(module.number(record, 3)? & 1 == 1, "clvk binds the buffer of printf for every kernel");
        buffer.texts = texts;
    }
    kernel.vulkan.clvk = Some(clvk);
    Ok(kernel)
}

impl Module {
    fn parse(words: &[u32]) -> Result<Module> {
        let (mut module, mut set) = (Module::default(), None);
        let mut rest = words.get(5..).context("it has no header")?;
        while let Some(&first) = rest.first() {
            let (instruction, after) =
                rest.split_at_checked((first >> 16).max(1) as usize).context("it is cut short")?;
            rest = after;
            match (Op::from_u32(first & 0xFFFF), &instruction[1..]) {
                (Some(Op::Capability), &[number]) => {
                    let capability = Capability::from_u32(number).context("it has an unknown capability")?;
                    ensure!(CAPABILITIES.contains(&capability), "clvk does not allow the capability {capability:?}");
                }
                (Some(Op::ExtInstImport), [id, name @ ..])
                    if text(name).starts_with("NonSemantic.ClspvReflection.") =>
                {
                    set = Some(*id)
                }
                (Some(Op::String), [id, words @ ..]) => _ = module.strings.insert(*id, text(words)),
                (Some(Op::Constant), &[_, id, number]) => _ = module.numbers.insert(id, number),
                (Some(Op::ExtInst), [_, id, from, kind, operands @ ..]) if Some(*from) == set => {
                    let kind = Kind::from_u32(*kind).context("it has an unknown record")?;
                    module.records.push((*id, Record { kind, operands: operands.into() }));
                }
                _ => {}
            }
        }
        Ok(module)
    }

    fn number(&self, record: &Record, index: usize) -> Result<u32> {
        let found = record.operands.get(index).and_then(|id| self.numbers.get(id));
        found.copied().with_context(|| format!("operand {index} of {:?} is no number", record.kind))
    }

    fn string(&self, record: &Record, index: usize) -> Result<&str> {
        let found = record.operands.get(index).and_then(|id| self.strings.get(id));
        found.map(String::as_str).with_context(|| format!("operand {index} of {:?} is no string", record.kind))
    }

    /// From the ArgumentInfo that an image's record ends with.
    fn image(&self, record: &Record) -> Result<(Shape, Access)> {
        let info = self.records.iter().find(|(id, _)| Some(id) == record.operands.last());
        let (_, info) = info.context("an image has no ArgumentInfo")?;
        let shape = self.string(info, 1)?.trim_start_matches("image").trim_end_matches("_t");
        let access = match self.number(info, 3)? {
            0x11A1 => Access::WriteOnly,
            0x11A2 => Access::ReadWrite,
            _ => Access::ReadOnly,
        };
        Ok((serde_json::from_value(shape.into())?, access))
    }
}

fn text(words: &[u32]) -> String {
    let bytes: Vec<_> = words.iter().flat_map(|word| word.to_le_bytes()).take_while(|&byte| byte != 0).collect();
    String::from_utf8_lossy(&bytes).into()
}

struct Reader<'a> {
    module: &'a Module,
    kernel: Kernel,
    clvk: Clvk,
    texts: Vec<Text>,
}

impl Reader<'_> {
    /// A record whose first operand is this kernel.
    fn add_own(&mut self, record: &Record) -> Result<()> {
        use Kind::*;
        let module = self.module;
        let number = |index| module.number(record, index);
        let positive = |index| NonZeroU32::new(number(index)?).context("a size is zero");
        let binding = || {
            ensure!(number(2)? == 0, "the arguments are not in the first descriptor set");
            number(3)
        };
        let parameter = match record.kind {
            PropertyRequiredWorkgroupSize => {
                self.kernel.required_group_size = Some([positive(1)?, positive(2)?, positive(3)?]);
                return Ok(());
            }
            ImageArgumentInfoChannelOrderPushConstant => return self.add_fact(record, Fact::Order),
            ImageArgumentInfoChannelDataTypePushConstant => return self.add_fact(record, Fact::DataType),
            NormalizedSamplerMaskPushConstant => return self.add_fact(record, Fact::SamplerFlags),
            ArgumentStorageBuffer => Parameter::Buffer { binding: binding()?, present_spec_id: None },
            ArgumentWorkgroup => Parameter::Local { spec_id: number(2)?, element_bytes: positive(3)? },
            ArgumentSampler => Parameter::Sampler { spec_id: None, binding: Some(binding()?) },
            ArgumentSampledImage | ArgumentStorageImage | ArgumentStorageTexelBuffer | ArgumentUniformTexelBuffer => {
                let (shape, access) = module.image(record)?;
                Parameter::Image { binding: binding()?, shape, access, format_spec_id: None, size_spec_ids: None }
            }
            ArgumentPodPushConstant | ArgumentPointerPushConstant => {
                self.push(number(2)?, number(3)?);
                value(record, number(2)?, number(3)?)
            }
            ArgumentPodStorageBuffer | ArgumentPodUniform | ArgumentPointerUniform => {
                let (offset, size) = (number(4)?, number(5)?);
                let (bytes, is_uniform) =
                    ((offset + size).next_multiple_of(4) as usize, record.kind != ArgumentPodStorageBuffer);
                self.kernel.vulkan.argument_buffer = Some(ArgumentBuffer { binding: binding()?, bytes, is_uniform });
                value(record, offset, size)
            }
            other => bail!("the record {other:?} is not supported"),
        };
        ensure!(number(1)? as usize == self.kernel.vulkan.args.len(), "the arguments' records are out of order");
        self.kernel.vulkan.args.push(parameter);
        Ok(())
    }

    fn add_fact(&mut self, record: &Record, fact: Fact) -> Result<()> {
        let (argument, offset) = (self.module.number(record, 1)?, self.module.number(record, 2)?);
        self.clvk.facts.push((argument as usize, fact, offset as usize));
        self.push(offset, 4);
        Ok(())
    }

    /// A record of the whole module, or of another kernel.
    fn add_shared(&mut self, record: &Record) -> Result<()> {
        use Kind::*;
        let module = self.module;
        let number = |index| module.number(record, index);
        let numbers_from = |first| (first..record.operands.len()).map(number).collect::<Result<Vec<_>>>();
        let name = match record.kind {
            SpecConstantWorkgroupSize => Quantity::GroupSize,
            SpecConstantWorkDim => Quantity::WorkDim,
            PushConstantGlobalOffset => Quantity::GlobalOffset,
            PushConstantEnqueuedLocalSize => Quantity::EnqueuedLocalSize,
            PushConstantGlobalSize => Quantity::GlobalSize,
            PushConstantRegionOffset => Quantity::RegionOffset,
            PushConstantNumWorkgroups => Quantity::NumWorkgroups,
            PushConstantRegionGroupOffset => Quantity::RegionGroupOffset,
            WorkgroupVariableSize => {
                self.kernel.local_bytes += u64::from(number(1)?);
                return Ok(());
            }
            ConstantDataStorageBuffer => {
                let digits = module.string(record, 2)?.as_bytes().chunks(2);
                let bytes = digits.map(|pair| Ok(u8::from_str_radix(str::from_utf8(pair)?, 16)?));
                self.clvk.constants = Some((number(0)?, number(1)?, bytes.collect::<Result<_>>()?));
                return Ok(());
            }
            PrintfBufferStorageBuffer => {
                let (set, binding, bytes) = (number(0)?, number(1)?, Some(number(2)?));
                self.kernel.vulkan.printf = Some(PrintBuffer { set, binding, bytes, ..PrintBuffer::default() });
                return Ok(());
            }
            PrintfInfo => {
                ensure!(number(0)? as usize == self.texts.len() + 1, "the formats are not numbered from 1");
                let sizes = numbers_from(2)?.into_iter().map(|size| size as usize).collect();
                self.texts.push(Text { text: module.string(record, 1)?.into(), sizes });
                return Ok(());
            }
            LiteralSampler
            | SpecConstantGlobalOffset
            | SpecConstantSubgroupMaxSize
            | ConstantDataPointerPushConstant
            | PrintfBufferPointerPushConstant => bail!("the record {:?} is not supported", record.kind),
            _ => return Ok(()),
        };
        let delivery = if matches!(name, Quantity::GroupSize | Quantity::WorkDim) {
            Delivery::SpecIds(numbers_from(0)?)
        } else {
            self.push(number(0)?, number(1)?);
            Delivery::Offset(number(0)? as usize)
        };
        self.kernel.vulkan.launch_values.push(LaunchValue { name, delivery });
        Ok(())
    }

    /// Makes room in the push constants.
    fn push(&mut self, offset: u32, size: u32) {
        let bytes = &mut self.kernel.vulkan.push_constant_bytes;
        *bytes = (offset + size).next_multiple_of(4).max(*bytes);
    }
}

fn value(record: &Record, offset: u32, size: u32) -> Parameter {
    let (offset, size) = (offset as usize, size as usize);
    let is_address = matches!(record.kind, Kind::ArgumentPointerPushConstant | Kind::ArgumentPointerUniform);
    if is_address { Parameter::Address { offset } } else { Parameter::Value { offset, size } }
}
