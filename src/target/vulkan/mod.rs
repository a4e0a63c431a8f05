//! Vulkan: what a kernel needs of SPIR-V that LLVM has no instruction for.
//!
//! Each such [`Operation`] is a call of an undefined function, `kerf.vulkan.NAME.TYPES`. No LLVM pass sees through it,
//! and the last step writes the instruction in its place.

pub mod image;

use std::collections::HashMap;
use std::sync::LazyLock;

use rspirv::grammar::{self, ExtInstOp};
use rspirv::spirv::{BuiltIn, GlslStd450Op as Glsl, GroupOperation, Op};
use serde::Serialize;

use super::primitives::{Features, Primitives};
use super::queries::Query;
use crate::llvm::{Attr, AttrIndex, Attributed, Builder, Call, Function, MemoryEffects, Module, Type, TypeKind, Value};
use image::ImageAction;

const PREFIX: &str = "kerf.vulkan.";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operation {
    /// `(object, index)`. An object is a pointer parameter, a variable or an alloca, seen as an array of the result. In
    /// the device's memory as a whole, a 64-bit address takes the place of the index.
    Load {
        volatile: bool,
    },
    /// `(object, index, element)`
    Store {
        volatile: bool,
    },
    /// `(object, index, operands...)`, relaxed. The operands are in SPIR-V's order.
    Atomic(Op),
    Barrier(Reach),
    Fence(Reach),
    /// One dimension of a built-in variable.
    Input(BuiltIn, u32),
    /// One dimension of a value that the host supplies.
    Launch(LaunchValue, u32),
    /// One 32-bit word of the by-value arguments.
    Argument(u32),
    /// 0 if the host passes null for the buffer argument with this index, and otherwise 1.
    Present(u32),
    Setting(Setting),
    /// On the image argument with this index.
    Image(ImageAction, u32),
    /// An instruction that takes only values. The driver may contract and reorder arithmetic that is spelled this way.
    Core(Op),
    Glsl(Glsl),
    /// `Fma` that the driver may not rearrange.
    ExactFma,
    /// An instruction in which the active lanes of a sub-group take part.
    SubGroup(Op, Option<Grouping>),
    SubGroupBarrier(Reach),
    /// An opaque `true` that holds a loop's shape until the control flow is structured.
    Anchor,
    /// A dot product of the bytes of two words.
    PackedDot(Op),
}

/// A word that the host supplies beside the arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Setting {
    /// Of the argument with this index: a sampler's flags, or an image's channel order above its data type.
    Argument(u32),
    /// The room for records in the buffer of `printf`.
    PrintWords,
}

/// Whose values a reduction or a scan combines.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Grouping {
    Whole(GroupOperation),
    /// A reduction within each run of this many lanes.
    Clusters(u32),
}

/// No sub-group of Vulkan's has more than 128 lanes.
pub const CLUSTER_SIZES: [u32; 7] = [2, 4, 8, 16, 32, 64, 128];

/// The memory that a barrier or fence orders.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reach {
    Local,
    /// Local memory and buffers.
    All,
    /// Likewise, and a barrier then publishes them beyond its work-group, as a fence always does.
    Device,
}

/// A fact about the launch that Vulkan has no built-in variable for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum LaunchValue {
    GroupSize,
    GlobalOffset,
    EnqueuedLocalSize,
    GlobalSize,
    RegionOffset,
    NumWorkgroups,
    RegionGroupOffset,
    WorkDim,
}

/// Here and in [`INPUTS`], the text is part of a symbol that stored IR holds.
const LAUNCH_VALUES: &[(Query, LaunchValue, &str)] = &[
    (Query::LocalSize, LaunchValue::GroupSize, "GroupSize"),
    (Query::GlobalOffset, LaunchValue::GlobalOffset, "GlobalOffset"),
    (Query::EnqueuedLocalSize, LaunchValue::EnqueuedLocalSize, "EnqueuedLocalSize"),
    (Query::GlobalSize, LaunchValue::GlobalSize, "GlobalSize"),
    (Query::RegionOffset, LaunchValue::RegionOffset, "RegionOffset"),
    (Query::NumGroups, LaunchValue::NumWorkgroups, "NumWorkgroups"),
    (Query::RegionGroupOffset, LaunchValue::RegionGroupOffset, "RegionGroupOffset"),
    (Query::WorkDim, LaunchValue::WorkDim, "WorkDim"),
];

const INPUTS: &[(Query, BuiltIn, &str)] = &[
    (Query::LocalId, BuiltIn::LocalInvocationId, "LocalInvocationId"),
    (Query::GroupId, BuiltIn::WorkgroupId, "WorkgroupId"),
    (Query::InvocationId, BuiltIn::GlobalInvocationId, "GlobalInvocationId"),
    (Query::NumGroups, BuiltIn::NumWorkgroups, "NumWorkgroups"),
    (Query::SubGroupWidth, BuiltIn::SubgroupSize, "SubgroupSize"),
    (Query::SubGroupLocalId, BuiltIn::SubgroupLocalInvocationId, "SubgroupLocalInvocationId"),
    (Query::SubGroupId, BuiltIn::SubgroupId, "SubgroupId"),
    (Query::NumSubGroups, BuiltIn::NumSubgroups, "NumSubgroups"),
];

#[rustfmt::skip]
const ATOMICS: &[Op] = &[
    Op::AtomicLoad, Op::AtomicStore, Op::AtomicExchange, Op::AtomicCompareExchange, Op::AtomicIAdd, Op::AtomicISub,
    Op::AtomicSMin, Op::AtomicUMin, Op::AtomicSMax, Op::AtomicUMax, Op::AtomicAnd, Op::AtomicOr, Op::AtomicXor,
];
const CORE: &[Op] =
    &[Op::UConvert, Op::Bitcast, Op::IsNan, Op::BitCount, Op::BitReverse, Op::FAdd, Op::FSub, Op::FMul, Op::FDiv];
#[rustfmt::skip]
const SUB_GROUP: &[Op] = &[
    Op::GroupNonUniformElect, Op::GroupNonUniformAll, Op::GroupNonUniformAny, Op::GroupNonUniformBroadcastFirst,
    Op::GroupNonUniformShuffle, Op::GroupNonUniformBallot, Op::GroupNonUniformBallotFindLSB,
    Op::GroupNonUniformBallotFindMSB,
];
/// Those that take a [`Grouping`].
#[rustfmt::skip]
const SUB_GROUP_ARITHMETIC: &[Op] = &[
    Op::GroupNonUniformIAdd, Op::GroupNonUniformFAdd, Op::GroupNonUniformIMul, Op::GroupNonUniformFMul,
    Op::GroupNonUniformSMin, Op::GroupNonUniformUMin, Op::GroupNonUniformFMin, Op::GroupNonUniformSMax,
    Op::GroupNonUniformUMax, Op::GroupNonUniformFMax, Op::GroupNonUniformBitwiseAnd, Op::GroupNonUniformBitwiseOr,
    Op::GroupNonUniformBitwiseXor, Op::GroupNonUniformBallotBitCount,
];
pub const PACKED_DOTS: &[Op] = &[Op::SDot, Op::UDot, Op::SUDot, Op::SDotAccSat, Op::UDotAccSat, Op::SUDotAccSat];
const GLSL: &[Glsl] = &[Glsl::Fma, Glsl::FindUMsb, Glsl::FindILsb, Glsl::Ldexp, Glsl::SAbs];

/// The intrinsics that are one instruction, with the widest type that it takes.
#[rustfmt::skip]
pub const INTRINSICS: &[(&str, Glsl, u64)] = &[
    ("smin", Glsl::SMin, 64), ("smax", Glsl::SMax, 64), ("umin", Glsl::UMin, 64), ("umax", Glsl::UMax, 64),
    ("sqrt", Glsl::Sqrt, 64), ("fabs", Glsl::FAbs, 64), ("minnum", Glsl::NMin, 64), ("maxnum", Glsl::NMax, 64),
    ("floor", Glsl::Floor, 64), ("ceil", Glsl::Ceil, 64), ("trunc", Glsl::Trunc, 64), ("rint", Glsl::RoundEven, 64),
    ("sin", Glsl::Sin, 32), ("cos", Glsl::Cos, 32), ("tan", Glsl::Tan, 32), ("atan2", Glsl::Atan2, 32),
    ("asin", Glsl::Asin, 32), ("acos", Glsl::Acos, 32), ("atan", Glsl::Atan, 32),
    ("sinh", Glsl::Sinh, 32), ("cosh", Glsl::Cosh, 32), ("tanh", Glsl::Tanh, 32),
    ("exp", Glsl::Exp, 32), ("exp2", Glsl::Exp2, 32), ("log", Glsl::Log, 32), ("log2", Glsl::Log2, 32),
    ("pow", Glsl::Pow, 32),
];

impl Operation {
    pub fn of(call: Call) -> Option<Operation> {
        static NAMED: LazyLock<HashMap<String, Operation>> =
            LazyLock::new(|| Operation::all().map(|operation| (operation.name(), operation)).collect());
        let symbol = call.callee().filter(|callee| !callee.is_defined())?.name();
        let name = symbol.strip_prefix(PREFIX)?.split('.').next()?;
        NAMED.get(name).copied().or_else(|| match name.split_once('_')? {
            ("argument", word) => word.parse().ok().map(Operation::Argument),
            ("present", index) => index.parse().ok().map(Operation::Present),
            ("setting", index) => index.parse().ok().map(Setting::Argument).map(Operation::Setting),
            (action, index) => {
                Some(Operation::Image(ImageAction::all().find(|it| it.name() == action)?, index.parse().ok()?))
            }
        })
    }

    /// But for those about arguments, which have no end.
    fn all() -> impl Iterator<Item = Operation> {
        use Operation::*;
        let inputs = INPUTS.iter().flat_map(|&(_, input, _)| (0..3).map(move |axis| Input(input, axis)));
        let launch = LAUNCH_VALUES.iter().flat_map(|&(_, value, _)| (0..3).map(move |axis| Launch(value, axis)));
        ([false, true].into_iter().flat_map(|volatile| [Load { volatile }, Store { volatile }]))
            .chain(
                [Reach::Local, Reach::All, Reach::Device].into_iter().flat_map(|reach| [Barrier(reach), Fence(reach)]),
            )
            .chain(ATOMICS.iter().copied().map(Atomic))
            .chain(CORE.iter().copied().map(Core))
            .chain(GLSL.iter().copied().map(Glsl))
            .chain(INTRINSICS.iter().map(|row| Glsl(row.1)))
            .chain([ExactFma, Anchor, Setting(self::Setting::PrintWords)])
            .chain([Reach::Local, Reach::All, Reach::Device].map(SubGroupBarrier))
            .chain(SUB_GROUP.iter().map(|&op| SubGroup(op, None)))
            .chain(SUB_GROUP_ARITHMETIC.iter().flat_map(|&op| Grouping::all().map(move |it| SubGroup(op, Some(it)))))
            .chain(PACKED_DOTS.iter().copied().map(PackedDot))
            .chain(inputs)
            .chain(launch)
    }

    /// Numbers go in the name: were they operands, the optimiser could merge two calls and make them variable.
    fn name(self) -> String {
        use Operation::*;
        match self {
            Load { volatile } => if volatile { "volatile_load" } else { "load" }.to_owned(),
            Store { volatile } => if volatile { "volatile_store" } else { "store" }.to_owned(),
            Barrier(reach) => format!("barrier_{}", reach.name()),
            Fence(reach) => format!("fence_{}", reach.name()),
            Input(input, axis) => format!("{}_{axis}", name_in(INPUTS, input)),
            Launch(value, axis) => format!("launch_{}_{axis}", name_in(LAUNCH_VALUES, value)),
            Argument(word) => format!("argument_{word}"),
            Present(index) => format!("present_{index}"),
            Setting(self::Setting::Argument(index)) => format!("setting_{index}"),
            Setting(self::Setting::PrintWords) => "printWords".to_owned(),
            Image(action, index) => format!("{}_{index}", action.name()),
            Atomic(op) | Core(op) | PackedDot(op) | SubGroup(op, None) => {
                grammar::INSTRUCTION_TABLE.get(op).opname.to_owned()
            }
            SubGroup(op, Some(grouping)) => format!("{}_{}", SubGroup(op, None).name(), grouping.name()),
            SubGroupBarrier(reach) => format!("sub_group_barrier_{}", reach.name()),
            Anchor => "anchor".to_owned(),
            Glsl(op) => grammar::GLSL_STD_450_INSTRUCTION_TABLE.get(ExtInstOp::GlslStd450(op)).opname.to_owned(),
            ExactFma => "ExactFma".to_owned(),
        }
    }

    /// Whether its first operand is an object.
    pub fn is_access(self) -> bool {
        matches!(self, Operation::Load { .. } | Operation::Store { .. } | Operation::Atomic(_))
    }

    /// Whether it matters which work-items run it together.
    fn is_convergent(self) -> bool {
        use Operation::*;
        matches!(self, Barrier(_) | SubGroup(..) | SubGroupBarrier(_) | Anchor)
    }

    fn effects(self) -> MemoryEffects {
        match self {
            Operation::Load { volatile: false } => MemoryEffects::ReadsArguments,
            Operation::Store { volatile: false } => MemoryEffects::WritesArguments,
            Operation::Fence(_) | Operation::Image(ImageAction::Read(_) | ImageAction::Write(_), _) => {
                MemoryEffects::Any
            }
            // A collective's result depends on more than its operands, so two equal calls are not one.
            _ if self.is_access() || self.is_convergent() => MemoryEffects::Any,
            _ => MemoryEffects::None,
        }
    }

    pub fn emit(self, builder: &Builder, result: Type, operands: &[Value]) -> Value {
        let types: Vec<_> = operands.iter().map(|operand| operand.ty()).collect();
        builder.call(self.declare(builder.module(), result, &types), operands).value()
    }

    fn declare(self, module: Module, result: Type, operands: &[Type]) -> Function {
        let suffixes: String = [&[result], operands].concat().into_iter().map(suffix).collect();
        module.declare(&format!("{PREFIX}{}{suffixes}", self.name()), result.function(operands), |function| {
            function.set_effects(self.effects());
            if matches!(self, Operation::Image(ImageAction::Fetch(_), _)) {
                // Its guard may be what keeps it inside the image.
                function.remove_attribute(AttrIndex::Function, Attr::Speculatable);
            }
            if self.is_convergent() {
                function.add_flag(Attr::Convergent);
            }
        })
    }
}

impl Grouping {
    fn all() -> impl Iterator<Item = Grouping> {
        let kinds = [GroupOperation::Reduce, GroupOperation::InclusiveScan, GroupOperation::ExclusiveScan];
        kinds.map(Grouping::Whole).into_iter().chain(CLUSTER_SIZES.map(Grouping::Clusters))
    }

    fn name(self) -> String {
        match self {
            Grouping::Whole(GroupOperation::InclusiveScan) => "inclusive".to_owned(),
            Grouping::Whole(GroupOperation::ExclusiveScan) => "exclusive".to_owned(),
            Grouping::Whole(_) => "reduce".to_owned(),
            Grouping::Clusters(size) => format!("clusters{size}"),
        }
    }
}

impl Reach {
    fn name(self) -> &'static str {
        match self {
            Reach::Local => "local",
            Reach::All => "all",
            Reach::Device => "device",
        }
    }
}

fn name_in<T: PartialEq>(table: &[(Query, T, &'static str)], item: T) -> &'static str {
    table.iter().find(|row| row.1 == item).expect("operations are made from the tables").2
}

fn suffix(ty: Type) -> String {
    match ty.kind() {
        TypeKind::Int { bits } => format!(".i{bits}"),
        TypeKind::Float { bits } => format!(".f{bits}"),
        TypeKind::Pointer { address_space } => format!(".p{address_space}"),
        TypeKind::Vector { element, lanes } => format!(".v{lanes}{element}"),
        _ => String::new(),
    }
}

/// Whether a built-in variable is one number, where the others have three.
pub fn is_sub_group_input(input: BuiltIn) -> bool {
    use BuiltIn::*;
    matches!(input, SubgroupSize | SubgroupLocalInvocationId | SubgroupId | NumSubgroups)
}

/// The primitive values of `kerf-work-items<target=vulkan>`.
pub struct Vulkan(pub Features);

impl Vulkan {
    fn operation(&self, query: Query, axis: u32) -> Option<Operation> {
        let is_from_host = match query {
            Query::LocalSize => true,
            Query::GlobalOffset => self.0.global_offset,
            Query::WorkDim => self.0.work_dim,
            _ => self.0.non_uniform,
        };
        let launch = LAUNCH_VALUES.iter().find(|row| is_from_host && row.0 == query);
        let input = || INPUTS.iter().find(|row| row.0 == query).map(|row| Operation::Input(row.1, axis));
        launch.map(|row| Operation::Launch(row.1, axis)).or_else(input)
    }
}

impl Primitives for Vulkan {
    fn supplies(&self, query: Query) -> bool {
        self.operation(query, 0).is_some()
    }

    fn read(&self, builder: &Builder, query: Query, dimension: usize) -> Value {
        let operation = self.operation(query, dimension as u32).expect("a value that Vulkan supplies");
        operation.emit(builder, builder.context().i32(), &[])
    }

    fn grid_bits(&self) -> u32 {
        32
    }

    /// The reads touch no memory.
    fn admit_reads(&self, _: Function) {}
}
