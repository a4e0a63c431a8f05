//! Spells the operations of sub-groups, and says what they ask of the device.

use std::collections::HashMap;

use rspirv::dr::{Instruction, Module, Operand};
use rspirv::spirv::{Capability, GroupOperation, Op, Scope, Word};

use super::editor::{Editor, ids};
use crate::target::vulkan::Grouping;

pub fn operands(editor: &mut Editor, grouping: Option<Grouping>, args: &[Word]) -> Vec<Operand> {
    let (kind, cluster_size) = match grouping {
        None => (None, None),
        Some(Grouping::Whole(kind)) => (Some(kind), None),
        Some(Grouping::Clusters(size)) => (Some(GroupOperation::ClusteredReduce), Some(editor.word(size))),
    };
    let scope = editor.word(Scope::Subgroup as u32);
    [ids(&[scope]), Vec::from_iter(kind.map(Operand::from)), ids(args), ids(cluster_size.as_slice())].concat()
}

/// The capability of an instruction of sub-groups, with its bit of `subgroupSupportedOperations`.
pub fn requirement(inst: &Instruction) -> Option<(Capability, &'static str)> {
    use {Capability::*, Op as O};
    let name = inst.class.opname.strip_prefix("GroupNonUniform")?;
    Some(match inst.class.opcode {
        O::GroupNonUniformElect => (GroupNonUniform, "VK_SUBGROUP_FEATURE_BASIC_BIT"),
        O::GroupNonUniformAll | O::GroupNonUniformAny => (GroupNonUniformVote, "VK_SUBGROUP_FEATURE_VOTE_BIT"),
        O::GroupNonUniformShuffle => (GroupNonUniformShuffle, "VK_SUBGROUP_FEATURE_SHUFFLE_BIT"),
        _ if name.starts_with("Ballot") || name == "BroadcastFirst" => {
            (GroupNonUniformBallot, "VK_SUBGROUP_FEATURE_BALLOT_BIT")
        }
        _ if inst.operands.contains(&GroupOperation::ClusteredReduce.into()) => {
            (GroupNonUniformClustered, "VK_SUBGROUP_FEATURE_CLUSTERED_BIT")
        }
        _ => (GroupNonUniformArithmetic, "VK_SUBGROUP_FEATURE_ARITHMETIC_BIT"),
    })
}

/// Whether a sub-group combines 64-bit integers. `widths` has those of the integer types.
pub fn has_extended_types(module: &Module, widths: &HashMap<Word, u32>) -> bool {
    let is_long = |inst: &Instruction| inst.result_type.is_some_and(|ty| widths.get(&ty) == Some(&64));
    module.all_inst_iter().any(|inst| requirement(inst).is_some() && is_long(inst))
}

/// Whether lanes may have parted ways before an operation of their sub-group. By default, Vulkan promises to bring them
/// together again only where the whole work-group is.
pub fn needs_reconvergence(module: &Module) -> bool {
    let blocks = module.functions.iter().flat_map(|function| &function.blocks);
    let code = blocks.flat_map(|block| &block.instructions);
    // The blocks are in the order of nesting.
    let is_merge = |inst: &&Instruction| matches!(inst.class.opcode, Op::SelectionMerge | Op::LoopMerge);
    code.skip_while(|inst| !is_merge(inst)).any(|inst| requirement(inst).is_some())
}
