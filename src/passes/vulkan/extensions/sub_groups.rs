//! `cl_khr_subgroups` and its companions. A *lane* is a work-item of a sub-group.
//!
//! Vulkan's instructions all work on the lanes that are active, so one serves for the uniform and the non-uniform form of
//! a function. Values move between lanes as 32-bit words, which every device with the instruction can do.

use rspirv::spirv::{GroupOperation, Op};

use super::body::{Body, ask};
use super::combiner::Combiner;
use crate::builtins::Builtin;
use crate::llvm::{Builder, FloatPredicate, Function, IntPredicate, Type, Value};
use crate::passes::vulkan::bits::{self, Bits};
use crate::target::queries::Query;
use crate::target::vulkan::{CLUSTER_SIZES, Grouping, Operation};

pub enum SubGroup {
    Combine(GroupOperation, Combiner),
    /// Gives each lane the value of another.
    Shuffle(Source),
    BroadcastFirst,
    /// `all` or `any`.
    Vote(Op),
    AllEqual,
    Elect,
    Ballot,
    /// Counts or finds the bits of a ballot.
    ReadBallot(Op, Option<Grouping>),
    InverseBallot,
    ExtractBit,
    /// The lanes whose number stands in this relation to one's own.
    Mask(IntPredicate),
}

/// How the second argument names the lane to read.
#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    Lane,
    Xor,
    Up,
    Down,
    Rotate,
    RotateInCluster,
}

impl SubGroup {
    pub fn named(builtin: &Builtin) -> Option<SubGroup> {
        use SubGroup::*;
        let name = builtin.name.strip_prefix("get_").unwrap_or(&builtin.name).strip_prefix("sub_group_")?;
        let count = |kind| ReadBallot(Op::GroupNonUniformBallotBitCount, Some(Grouping::Whole(kind)));
        Some(match name.strip_prefix("non_uniform_").unwrap_or(name) {
            // Vulkan's own broadcast needs a feature unless the lane is a constant.
            "broadcast" | "shuffle" => Shuffle(Source::Lane),
            "shuffle_xor" => Shuffle(Source::Xor),
            "shuffle_up" => Shuffle(Source::Up),
            "shuffle_down" => Shuffle(Source::Down),
            "rotate" => Shuffle(Source::Rotate),
            "clustered_rotate" => Shuffle(Source::RotateInCluster),
            "broadcast_first" => BroadcastFirst,
            "all" => Vote(Op::GroupNonUniformAll),
            "any" => Vote(Op::GroupNonUniformAny),
            "all_equal" => AllEqual,
            "elect" => Elect,
            "ballot" => Ballot,
            "ballot_bit_count" => count(GroupOperation::Reduce),
            "ballot_inclusive_scan" => count(GroupOperation::InclusiveScan),
            "ballot_exclusive_scan" => count(GroupOperation::ExclusiveScan),
            "ballot_find_lsb" => ReadBallot(Op::GroupNonUniformBallotFindLSB, None),
            "ballot_find_msb" => ReadBallot(Op::GroupNonUniformBallotFindMSB, None),
            "inverse_ballot" => InverseBallot,
            "ballot_bit_extract" => ExtractBit,
            "eq_mask" => Mask(IntPredicate::EQ),
            "ge_mask" => Mask(IntPredicate::UGE),
            "gt_mask" => Mask(IntPredicate::UGT),
            "le_mask" => Mask(IntPredicate::ULE),
            "lt_mask" => Mask(IntPredicate::ULT),
            name => {
                let (kind, combiner) = Combiner::parse(name, builtin.parameters.first()?.element)?;
                Combine(kind, combiner)
            }
        })
    }
}

impl Body for SubGroup {
    fn signature(&self, declared: Function) -> Option<Type> {
        use SubGroup::*;
        let context = declared.context();
        let (int, ballot) = (context.i32(), context.i32().vector(4));
        let data = declared.param_types().first().copied().filter(|ty| ty.scalar().is_int() || ty.scalar().is_float());
        Some(match *self {
            Combine(GroupOperation::ClusteredReduce, with) => with.ty(context).function(&[with.ty(context), int]),
            Combine(_, with) => with.ty(context).function(&[with.ty(context)]),
            Shuffle(Source::RotateInCluster) => data?.function(&[data?, int, int]),
            Shuffle(_) => data?.function(&[data?, int]),
            BroadcastFirst => data?.function(&[data?]),
            Vote(_) => int.function(&[int]),
            AllEqual => int.function(&[data?.scalar()]),
            Elect => int.function(&[]),
            Ballot => ballot.function(&[int]),
            ReadBallot(..) | InverseBallot => int.function(&[ballot]),
            ExtractBit => int.function(&[ballot, int]),
            Mask(_) => ballot.function(&[]),
        })
    }

    fn build(&self, builder: &Builder, args: &[Value]) -> Value {
        use SubGroup::*;
        let (int, bool) = (builder.context().i32(), builder.context().i1());
        let test = |op, args: &[Value]| builder.zext_or_trunc(instruction(builder, op, bool, args), int);
        let predicate = || builder.icmp(IntPredicate::NE, args[0], int.zero());
        match *self {
            Combine(GroupOperation::ClusteredReduce, with) => {
                with.narrow(builder, reduce_clusters(builder, with, with.widen(builder, args[0]), args[1]))
            }
            Combine(kind, with) => {
                with.narrow(builder, with.across_lanes(builder, Grouping::Whole(kind), with.widen(builder, args[0])))
            }
            Shuffle(source) => {
                let lane = source_lane(builder, source, &args[1..]);
                by_words(builder, args[0], |word| instruction(builder, Op::GroupNonUniformShuffle, int, &[word, lane]))
            }
            BroadcastFirst => broadcast_first(builder, args[0]),
            Vote(op) => test(op, &[predicate()]),
            AllEqual => {
                let (own, first) = (args[0], broadcast_first(builder, args[0]));
                let is_equal = if own.ty().is_float() {
                    builder.fcmp(FloatPredicate::OEQ, own, first)
                } else {
                    builder.icmp(IntPredicate::EQ, own, first)
                };
                test(Op::GroupNonUniformAll, &[is_equal])
            }
            Elect => test(Op::GroupNonUniformElect, &[]),
            Ballot => instruction(builder, Op::GroupNonUniformBallot, int.vector(4), &[predicate()]),
            ReadBallot(op, grouping) => Operation::SubGroup(op, grouping).emit(builder, int, args),
            InverseBallot => extract_bit(builder, args[0], ask(builder, Query::SubGroupLocalId, 0)),
            ExtractBit => extract_bit(builder, args[0], args[1]),
            Mask(relation) => mask(builder, relation),
        }
    }
}

fn instruction(builder: &Builder, op: Op, result: Type, args: &[Value]) -> Value {
    Operation::SubGroup(op, None).emit(builder, result, args)
}

fn broadcast_first(builder: &Builder, value: Value) -> Value {
    by_words(builder, value, |word| instruction(builder, Op::GroupNonUniformBroadcastFirst, word.ty(), &[word]))
}

fn by_words(builder: &Builder, value: Value, exchange: impl Fn(Value) -> Value) -> Value {
    let (own, mut received) = (Bits::of(builder, value), Bits::default());
    for start in (0..bits::width(value.ty())).step_by(32) {
        received.push(builder, start, exchange(own.cut(builder, start, 32, builder.context().i32())));
    }
    received.read(builder, 0, value.ty())
}

fn source_lane(builder: &Builder, source: Source, args: &[Value]) -> Value {
    let own = || ask(builder, Query::SubGroupLocalId, 0);
    // Sub-groups and clusters have sizes that are powers of two.
    let rotate_within = |size: Value| {
        let (own, low_bits) = (own(), builder.sub(size, builder.i32(1)));
        builder.or(builder.and(own, builder.not(low_bits)), builder.and(builder.add(own, args[0]), low_bits))
    };
    match source {
        Source::Lane => args[0],
        Source::Xor => builder.xor(own(), args[0]),
        Source::Up => builder.sub(own(), args[0]),
        Source::Down => builder.add(own(), args[0]),
        Source::Rotate => rotate_within(ask(builder, Query::MaxSubGroupSize, 0)),
        Source::RotateInCluster => rotate_within(args[1]),
    }
}

/// The size is part of the instruction. OpenCL demands a constant, so all cases but one fold away after inlining.
fn reduce_clusters(builder: &Builder, combiner: Combiner, value: Value, size: Value) -> Value {
    let align = bits::width(value.ty()) / 8;
    let result = builder.alloca(value.ty(), align);
    builder.store(value, result, align);
    for case in CLUSTER_SIZES {
        builder.if_then("cluster", builder.icmp(IntPredicate::EQ, size, builder.i32(case)), || {
            builder.store(combiner.across_lanes(builder, Grouping::Clusters(case), value), result, align);
        });
    }
    builder.load(value.ty(), result, align)
}

fn extract_bit(builder: &Builder, ballot: Value, lane: Value) -> Value {
    let word = builder.extract_element(ballot, builder.and(builder.lshr(lane, builder.i32(5)), builder.i32(3)));
    builder.and(builder.lshr(word, builder.and(lane, builder.i32(31))), builder.i32(1))
}

fn mask(builder: &Builder, relation: IntPredicate) -> Value {
    let (own, size) = (ask(builder, Query::SubGroupLocalId, 0), ask(builder, Query::MaxSubGroupSize, 0));
    let next = builder.add(own, builder.i32(1));
    let (first, end) = match relation {
        IntPredicate::EQ => (own, next),
        IntPredicate::UGE => (own, size),
        IntPredicate::UGT => (next, size),
        IntPredicate::ULE => (builder.i32(0), next),
        _ => (builder.i32(0), own),
    };
    builder.vector(own.ty().vector(4), |index| {
        let start = builder.shl(index, builder.i32(5));
        let lanes_below = |limit: Value| {
            let count = builder.sub(builder.umax(limit, start), start);
            let some = builder.not(builder.shl(own.ty().all_ones(), builder.and(count, builder.i32(31))));
            builder.select(builder.icmp(IntPredicate::ULT, count, builder.i32(32)), some, own.ty().all_ones())
        };
        builder.xor(lanes_below(end), lanes_below(first))
    })
}
