//! Works out from a finished module what it asks of the device, and declares that.

use std::collections::{BTreeSet, HashMap};

use rspirv::dr::{Instruction, Module, Operand};
use rspirv::spirv::{AddressingModel, Capability, ExecutionMode, MemoryModel, Op, StorageClass, Word};
use serde::Serialize;

use super::{images, sub_groups};
use crate::passes::options::OptionValue;
use crate::target::vulkan::{PACKED_DOTS, is_sub_group_input};

const RECONVERGENCE: &str = "shaderMaximalReconvergence";

/// The least `denormBehaviorIndependence` that lets a device keep subnormal numbers of some widths and not of others.
#[derive(Clone, Copy, Serialize)]
pub enum Independence {
    #[serde(rename = "32_bit_only")]
    Only32,
    #[serde(rename = "all")]
    All,
}

/// The value of an option such as `subnormals=16+32`.
#[derive(Default)]
pub struct FloatWidths(pub Vec<u32>);

impl OptionValue for FloatWidths {
    fn parse(text: Option<&str>) -> Option<FloatWidths> {
        let width = |text: &str| text.parse().ok().filter(|bits| matches!(bits, 16 | 32 | 64));
        text?.split('+').map(width).collect::<Option<_>>().map(FloatWidths)
    }
}

/// What came into SPIR-V 1.x with the minor version beside it, and needs its extension before that.
const PROMOTED: &[(Capability, u8, &str)] = &[
    (Capability::Shader, 3, "SPV_KHR_storage_buffer_storage_class"),
    (Capability::DenormPreserve, 4, "SPV_KHR_float_controls"),
    (Capability::DenormFlushToZero, 4, "SPV_KHR_float_controls"),
    (Capability::RoundingModeRTE, 4, "SPV_KHR_float_controls"),
    (Capability::PhysicalStorageBufferAddresses, 5, "SPV_KHR_physical_storage_buffer"),
    (Capability::DotProduct, 6, "SPV_KHR_integer_dot_product"),
];

#[derive(Default)]
pub struct Needs {
    pub capabilities: BTreeSet<Capability>,
    pub extensions: BTreeSet<&'static str>,
    /// The members of Vulkan's feature and property structures that must be true.
    pub features: BTreeSet<String>,
    /// Of the floats that the module has.
    pub float_widths: BTreeSet<u32>,
    float_modes: BTreeSet<(u32, ExecutionMode)>,
    /// Whether it relies on lanes that have parted ways to come together again.
    reconverges: bool,
}

impl Needs {
    pub fn of(module: &Module) -> Needs {
        let mut needs = Needs::default();
        needs.capabilities.insert(Capability::Shader);
        let widths = integer_widths(module);
        needs.add_types(module, &widths);
        needs.add_atomics(module, &widths);
        needs.add_sub_groups(module, &widths);
        needs.add_dot_products(module);
        needs.capabilities.extend(module.all_inst_iter().filter_map(images::capability));
        let mut annotations = module.annotations.iter().flat_map(|annotation| &annotation.operands);
        if annotations.any(|operand| matches!(operand, Operand::BuiltIn(input) if is_sub_group_input(*input))) {
            needs.capabilities.insert(Capability::GroupNonUniform);
        }
        needs
    }

    /// Asks for what holds a driver to OpenCL's rules. Without that it may assume that there are no NaNs, infinities or
    /// negative zeros, and may keep the lanes of a sub-group apart.
    pub fn add_guarantees(&mut self) {
        for bits in self.float_widths.clone() {
            self.add_float_mode(bits, Capability::SignedZeroInfNanPreserve, ExecutionMode::SignedZeroInfNanPreserve);
        }
        if self.reconverges {
            self.extensions.insert("SPV_KHR_maximal_reconvergence");
            self.features.insert(RECONVERGENCE.into());
        }
    }

    pub fn add_float_mode(&mut self, bits: u32, capability: Capability, mode: ExecutionMode) {
        self.add(capability, format!("shader{capability:?}Float{bits}"));
        self.float_modes.insert((bits, mode));
    }

    pub fn declare(&self, module: &mut Module) {
        let instruction = |op, operands| Instruction::new(op, None, None, operands);
        let (_, minor) = module.header.as_ref().expect("a header").version();
        let early = PROMOTED.iter().filter(|row| minor < row.1 && self.capabilities.contains(&row.0));
        let extensions: BTreeSet<_> = early.map(|row| row.2).chain(self.extensions.iter().copied()).collect();
        module.capabilities =
            self.capabilities.iter().map(|&it| instruction(Op::Capability, vec![it.into()])).collect();
        module.extensions = extensions.into_iter().map(|it| instruction(Op::Extension, vec![it.into()])).collect();

        let is_physical = self.capabilities.contains(&Capability::PhysicalStorageBufferAddresses);
        let addressing = if is_physical { AddressingModel::PhysicalStorageBuffer64 } else { AddressingModel::Logical };
        module.memory_model = Some(instruction(Op::MemoryModel, vec![addressing.into(), MemoryModel::GLSL450.into()]));

        let float_modes = self.float_modes.iter().map(|&(bits, mode)| vec![mode.into(), bits.into()]);
        let reconvergence = vec![ExecutionMode::MaximallyReconvergesKHR.into()];
        for mode in self.features.contains(RECONVERGENCE).then_some(reconvergence).into_iter().chain(float_modes) {
            for entry in &module.entry_points {
                module.execution_modes.push(instruction(Op::ExecutionMode, [&entry.operands[1..2], &mode].concat()));
            }
        }
    }

    fn add(&mut self, capability: Capability, feature: impl Into<String>) {
        self.capabilities.insert(capability);
        self.features.insert(feature.into());
    }

    fn add_types(&mut self, module: &Module, widths: &HashMap<Word, u32>) {
        use {Capability::*, Operand::LiteralBit32 as Literal};
        for ty in &module.types_global_values {
            match (ty.class.opcode, &ty.operands[..]) {
                (Op::TypeInt, [Literal(8), ..]) => self.add(Int8, "shaderInt8"),
                (Op::TypeInt, [Literal(16), ..]) => self.add(Int16, "shaderInt16"),
                (Op::TypeInt, [Literal(64), ..]) => self.add(Int64, "shaderInt64"),
                (Op::TypeFloat, &[Literal(bits), ..]) => self.add_float(bits),
                (Op::TypePointer, [Operand::StorageClass(StorageClass::PhysicalStorageBuffer), _]) => {
                    self.add(PhysicalStorageBufferAddresses, "bufferDeviceAddress")
                }
                // A struct of one integer is an element of the device's memory.
                (Op::TypeRuntimeArray | Op::TypeStruct, [Operand::IdRef(element)]) => match widths.get(element) {
                    Some(8) => self.add(StorageBuffer8BitAccess, "storageBuffer8BitAccess"),
                    Some(16) => self.add(StorageBuffer16BitAccess, "storageBuffer16BitAccess"),
                    _ => {}
                },
                _ => {}
            }
        }
    }

    fn add_float(&mut self, bits: u32) {
        match bits {
            16 => self.add(Capability::Float16, "shaderFloat16"),
            64 => self.add(Capability::Float64, "shaderFloat64"),
            _ => {}
        }
        self.float_widths.insert(bits);
    }

    /// Floats of the `wanted` widths may not be flushed to zero. Returns any independence that this needs.
    pub fn add_subnormals(&mut self, wanted: &[u32]) -> Option<Independence> {
        let used = &self.float_widths;
        // Some devices have one mode for `half` and `double` (VUID-RuntimeSpirv-denormBehaviorIndependence-06289). The
        // converse would ask for subnormal doubles, which fewer devices promise.
        let follows_double = |bits| bits == 16 && used.contains(&64) && wanted.contains(&64);
        let (kept, free): (Vec<u32>, Vec<u32>) =
            used.iter().partition(|&&bits| wanted.contains(&bits) || follows_double(bits));
        for &bits in &kept {
            self.add_float_mode(bits, Capability::DenormPreserve, ExecutionMode::DenormPreserve);
        }
        if kept.is_empty() || free.is_empty() {
            return None;
        }
        Some(if kept.contains(&16) && free.contains(&64) { Independence::All } else { Independence::Only32 })
    }

    fn add_sub_groups(&mut self, module: &Module, widths: &HashMap<Word, u32>) {
        for (capability, feature) in module.all_inst_iter().filter_map(sub_groups::requirement) {
            self.add(capability, feature);
        }
        if sub_groups::has_extended_types(module, widths) {
            self.features.insert("shaderSubgroupExtendedTypes".into());
        }
        self.reconverges = sub_groups::needs_reconvergence(module);
    }

    fn add_dot_products(&mut self, module: &Module) {
        if module.all_inst_iter().any(|inst| PACKED_DOTS.contains(&inst.class.opcode)) {
            self.capabilities.insert(Capability::DotProduct);
            self.add(Capability::DotProductInput4x8BitPacked, "shaderIntegerDotProduct");
        }
    }

    fn add_atomics(&mut self, module: &Module, widths: &HashMap<Word, u32>) {
        let is_pointer = |inst: &&Instruction| matches!(inst.class.opcode, Op::AccessChain | Op::TypePointer);
        let definitions: HashMap<_, _> =
            module.all_inst_iter().filter(is_pointer).filter_map(|inst| Some((inst.result_id?, inst))).collect();
        let pointer_type =
            |atomic: &Instruction| definitions.get(&definitions.get(&atomic.operands[0].id_ref_any()?)?.result_type?);
        for ty in module.all_inst_iter().filter(|inst| inst.class.opname.starts_with("Atomic")).filter_map(pointer_type)
        {
            if let [Operand::StorageClass(class), Operand::IdRef(pointee)] = &ty.operands[..]
                && widths.get(pointee) == Some(&64)
            {
                let is_local = *class == StorageClass::Workgroup;
                let feature = if is_local { "shaderSharedInt64Atomics" } else { "shaderBufferInt64Atomics" };
                self.add(Capability::Int64Atomics, feature);
            }
        }
    }
}

fn integer_widths(module: &Module) -> HashMap<Word, u32> {
    let integers = module.types_global_values.iter().filter(|ty| ty.class.opcode == Op::TypeInt);
    integers.filter_map(|ty| Some((ty.result_id?, ty.operands[0].unwrap_literal_bit32()))).collect()
}
