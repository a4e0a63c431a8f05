//! Works out from a finished module what it asks of the device, and declares that.

use std::collections::{BTreeSet, HashMap, HashSet};

use rspirv::dr::{Instruction, Module, Operand};
use rspirv::spirv::{Capability, ExecutionMode, Op, StorageClass, Word};
use serde::Serialize;

use super::{images, sub_groups};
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

/// Returns the members of Vulkan's feature and property structures that must be true, and any independence that is
/// needed. Floats of the widths in `subnormals` may not be flushed to zero.
pub fn declare(module: &mut Module, subnormals: &[u32]) -> (BTreeSet<String>, Option<Independence>) {
    drop_unused(module);
    let mut needs = Needs::default();
    needs.capabilities.insert(Capability::Shader);
    let widths = integer_widths(module);
    needs.add_types(module, &widths);
    needs.add_atomics(module, &widths);
    needs.add_sub_groups(module, &widths);
    needs.add_dot_products(module);
    needs.capabilities.extend(module.all_inst_iter().filter_map(images::capability));
    let independence = needs.add_subnormals(subnormals);
    let mut annotations = module.annotations.iter().flat_map(|annotation| &annotation.operands);
    if annotations.any(|operand| matches!(operand, Operand::BuiltIn(input) if is_sub_group_input(*input))) {
        needs.capabilities.insert(Capability::GroupNonUniform);
    }

    let instruction = |op, operands| Instruction::new(op, None, None, operands);
    module.capabilities =
        needs.capabilities.into_iter().map(|it| instruction(Op::Capability, vec![it.into()])).collect();
    module.extensions = needs.extensions.into_iter().map(|it| instruction(Op::Extension, vec![it.into()])).collect();
    if needs.features.contains(RECONVERGENCE) {
        let entry = module.entry_points[0].operands[1].clone();
        let mode = ExecutionMode::MaximallyReconvergesKHR;
        module.execution_modes.push(instruction(Op::ExecutionMode, vec![entry, mode.into()]));
    }
    for (bits, mode) in needs.float_modes {
        let entry = module.entry_points[0].operands[1].clone();
        module.execution_modes.push(instruction(Op::ExecutionMode, vec![entry, mode.into(), bits.into()]));
    }
    (needs.features, independence)
}

/// The back end declares types for the markers, and constants that it then folds. Unused, they would cost features.
fn drop_unused(module: &mut Module) {
    let mentions = |inst: &Instruction| {
        inst.operands.iter().filter_map(Operand::id_ref_any).chain(inst.result_type).collect::<Vec<_>>()
    };
    let code = module.functions.iter().flat_map(|function| function.all_inst_iter());
    let mut used: HashSet<Word> = code.chain(&module.annotations).flat_map(mentions).collect();
    // Backwards, since each declaration mentions only earlier ones.
    for inst in module.types_global_values.iter().rev() {
        if inst.result_id.is_none_or(|id| used.contains(&id)) {
            used.extend(mentions(inst));
        }
    }
    module.types_global_values.retain(|inst| inst.result_id.is_none_or(|id| used.contains(&id)));
}

#[derive(Default)]
struct Needs {
    capabilities: BTreeSet<Capability>,
    extensions: BTreeSet<&'static str>,
    features: BTreeSet<String>,
    float_modes: BTreeSet<(u32, ExecutionMode)>,
}

impl Needs {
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
                (Op::TypeRuntimeArray, [Operand::IdRef(element)]) => match widths.get(element) {
                    Some(8) => self.add(StorageBuffer8BitAccess, "storageBuffer8BitAccess"),
                    Some(16) => self.add(StorageBuffer16BitAccess, "storageBuffer16BitAccess"),
                    _ => {}
                },
                _ => {}
            }
        }
    }

    /// Unless it is told to preserve them, a driver may assume that there are no NaNs, infinities or negative zeros.
    fn add_float(&mut self, bits: u32) {
        match bits {
            16 => self.add(Capability::Float16, "shaderFloat16"),
            64 => self.add(Capability::Float64, "shaderFloat64"),
            _ => {}
        }
        self.add(Capability::SignedZeroInfNanPreserve, format!("shaderSignedZeroInfNanPreserveFloat{bits}"));
        self.float_modes.insert((bits, ExecutionMode::SignedZeroInfNanPreserve));
    }

    fn add_subnormals(&mut self, wanted: &[u32]) -> Option<Independence> {
        let used: BTreeSet<_> = self.float_modes.iter().map(|&(bits, _)| bits).collect();
        // Some devices have one mode for `half` and `double` (VUID-RuntimeSpirv-denormBehaviorIndependence-06289). The
        // converse would ask for subnormal doubles, which fewer devices promise.
        let follows_double = |bits| bits == 16 && used.contains(&64) && wanted.contains(&64);
        let (kept, free): (Vec<u32>, Vec<u32>) =
            used.iter().partition(|&&bits| wanted.contains(&bits) || follows_double(bits));
        for &bits in &kept {
            self.add(Capability::DenormPreserve, format!("shaderDenormPreserveFloat{bits}"));
            self.float_modes.insert((bits, ExecutionMode::DenormPreserve));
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
        if sub_groups::needs_reconvergence(module) {
            self.extensions.insert("SPV_KHR_maximal_reconvergence");
            self.features.insert(RECONVERGENCE.into());
        }
    }

    fn add_dot_products(&mut self, module: &Module) {
        if module.all_inst_iter().any(|inst| PACKED_DOTS.contains(&inst.class.opcode)) {
            self.extensions.insert("SPV_KHR_integer_dot_product");
            self.capabilities.insert(Capability::DotProduct);
            self.add(Capability::DotProductInput4x8BitPacked, "shaderIntegerDotProduct");
        }
    }

    fn add_atomics(&mut self, module: &Module, widths: &HashMap<Word, u32>) {
        let definitions: HashMap<_, _> =
            module.all_inst_iter().filter_map(|inst| Some((inst.result_id?, inst))).collect();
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
