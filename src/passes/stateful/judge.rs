//! The rules that each access must pass.

use std::collections::HashSet;

use super::buffers::{Buffers, Standing};
use super::library;
use super::plan::Site;
use super::profit::Profit;
use super::range::{Effort, Interval, Ranges};
use super::refusal::Refusal;
use super::settings::{BufferOffset, Settings};
use crate::analysis::origin::{Access, AccessKind, Escape, Extent, Origins, Root, Step};
use crate::kernel::grid::Space;
use crate::kernel::promotion::{MAX_BUFFER_BYTES, Mode};
use crate::llvm::{Call, Facts, Function, Inst, Type, TypeKind, Value};

pub struct Judge<'a> {
    draft: Function,
    origins: &'a Origins,
    buffers: &'a Buffers,
    settings: &'a Settings,
    facts: &'a Facts,

    /// For each argument, whether a descriptor may start at it.
    is_aligned: Vec<bool>,
    /// Assembly may do anything with an address, and a binding table gives it none to work with.
    has_pointer_assembly: bool,
    /// The null pointers that may be real addresses.
    absolute: HashSet<Root>,
}

impl<'a> Judge<'a> {
    pub fn new(
        draft: Function,
        origins: &'a Origins,
        buffers: &'a Buffers,
        settings: &'a Settings,
        facts: &'a Facts,
    ) -> Judge<'a> {
        // Only what holds for every launch counts: an access or an assumption on some path is no evidence.
        let entered = draft.entry().instructions().find(|inst| !inst.always_continues() || inst.next().is_none());
        let is_aligned = |value: Value| {
            value.ty().is_pointer() && entered.is_some_and(|entered| facts.trailing_zeros(value, entered) >= 2)
        };
        let touches_pointer = |call: Call| call.args().iter().chain([&call.value()]).any(|each| each.ty().is_pointer());
        Judge {
            draft,
            origins,
            buffers,
            settings,
            facts,

            is_aligned: draft.params().map(|param| settings.mode.is_stock() || is_aligned(*param)).collect(),
            has_pointer_assembly: draft.calls().any(|call| call.is_inline_assembly() && touches_pointer(call)),
            absolute: absolute_nulls(draft, origins),
        }
    }

    /// The accesses that may be to global or constant memory. Calls that hide some go to `refusals`.
    pub fn candidates(&self, refusals: &mut Vec<(Inst, Refusal)>) -> Vec<Access> {
        let mut accesses = self.origins.accesses().to_vec();
        for &(edge, escape) in self.origins.escapes() {
            let Escape::Passed(call) = escape else { continue };
            if !self.buffers.is_behind(self.origins, edge.value()) {
                continue;
            }
            match library::block_access(call).filter(|_| !self.settings.mode.is_stock()) {
                Some(access) => accesses.push(access),
                None if call.effects().arguments == Default::default() => {}
                None => refusals.push((call.inst(), Refusal::InCallee(call))),
            }
        }
        let scatters = |call: &Call| ["llvm.masked.gather", "llvm.masked.scatter"].iter().any(|n| call.is_intrinsic(n));
        refusals.extend(self.draft.calls().filter(scatters).map(|call| (call.inst(), Refusal::VectorOfPointers)));
        accesses.retain(|access| self.may_be_device_memory(access.address));
        accesses
    }

    fn may_be_device_memory(&self, address: Value) -> bool {
        let in_wide_space = |pointer: Value| {
            let space = pointer.ty().address_space().map(|number| Space::of(self.draft.module(), number));
            matches!(space, Some(Space::Global | Space::Constant | Space::Generic))
        };
        let may_be = |root: Root| match root {
            Root::Argument(param) => self.buffers.points_to_buffer(param.index()),
            Root::Alloca(_) => false,
            Root::Null(null) => self.absolute.contains(&root) && in_wide_space(null),
            // AMDGPU's launch values are read through pointers that intrinsics give.
            Root::Opaque(value) if value.as_call().and_then(Call::callee).is_some_and(is_launch_pointer) => false,
            Root::Global(_) | Root::Opaque(_) => in_wide_space(root.value()),
        };
        in_wide_space(address) && self.origins.few_roots(address).is_none_or(|roots| roots.into_iter().any(may_be))
    }

    /// The offsets of those accesses that may be to a buffer.
    pub fn ranges(&self, accesses: &[Access]) -> Ranges<'a> {
        // Where every buffer is bound by its allocation, ranges only serve to notice a plainly broken promise.
        let is_moot = self.settings.buffer_offset == BufferOffset::Required && !self.settings.positive_offsets;
        let addresses = accesses.iter().map(|access| access.address).filter(|&it| self.buffers_behind(it).is_ok());
        Ranges::solve(
            self.draft,
            addresses,
            self.origins,
            self.facts,
            if is_moot { Effort::Glance } else { Effort::Proof },
        )
    }

    pub fn site(&self, access: Access, ranges: &Ranges, profit: &Profit) -> Result<Site, Refusal> {
        let buffers = self.buffers_behind(access.address)?;
        self.check_operation(access)?;
        let offset = ranges.at(access.address, access.inst);
        buffers.iter().try_for_each(|&index| self.check_offset(index, offset))?;
        let site = Site {
            access,
            offset,
            weight: 8u64.pow(self.facts.loop_depth(access.inst.block()).min(8)),
            anchor: None,
            is_invariant: buffers.iter().all(|&index| self.buffers.is_constant(index)),
            buffers,
        };
        profit.check(&site, self.facts).map(|()| site)
    }

    fn buffers_behind(&self, address: Value) -> Result<Vec<usize>, Refusal> {
        let roots = self.origins.few_roots(address).ok_or(Refusal::TooManyOrigins)?;
        // An access through any other null is in no allocation, so it does not happen.
        let objects = roots.iter().filter(|root| !matches!(root, Root::Null(_)) || self.absolute.contains(root));
        let index_of = |root: &Root| match *root {
            Root::Argument(param) => match self.buffers.standing(param.index()) {
                Standing::Eligible => Ok(param.index()),
                Standing::Marked => Err(Refusal::Marked(param.index())),
                Standing::NoBuffer => Err(Refusal::NotOnlyBuffers),
            },
            Root::Opaque(_) | Root::Null(_) => Err(Refusal::UnknownOrigin),
            Root::Global(_) if roots[0].as_argument().is_none() => Err(Refusal::Variable),
            _ => Err(Refusal::NotOnlyBuffers),
        };
        objects.map(index_of).collect()
    }

    fn check_operation(&self, access: Access) -> Result<(), Refusal> {
        let (mode, inst) = (self.settings.mode, access.inst);
        let ty = if let Extent::Typed(ty) = access.extent { Some(ty) } else { None };
        let is_update = access.kind == AccessKind::Update;
        let rules = [
            (mode == Mode::Bindful && self.has_pointer_assembly, Refusal::InlineAssembly),
            (mode == Mode::Amdgpu && inst.is_atomic(), Refusal::AtomicScope),
            (mode == Mode::Amdgpu && ty.is_none(), Refusal::LongTransfer),
            (mode == Mode::Amdgpu && ty.is_some_and(|ty| !fits_buffer_instructions(ty)), Refusal::UnsupportedType),
            (is_update && !self.settings.atomics, Refusal::AtomicsOff),
            (is_update && !self.settings.wide_atomics && ty.and_then(Type::int_bits) == Some(64), Refusal::WideAtomic),
        ];
        rules.into_iter().find(|(broken, _)| *broken).map_or(Ok(()), |(_, refusal)| Err(refusal))
    }

    fn check_offset(&self, index: usize, offset: Interval) -> Result<(), Refusal> {
        let has_argument = self.settings.buffer_offset != BufferOffset::Absent;
        let (limit, bits) = (i128::from(MAX_BUFFER_BYTES), self.index_bits(index));
        // A promise that the code plainly breaks is not acted on. In 32 bits, "negative" may mean above 2 GiB.
        let lowest = if has_argument || bits == 32 { -limit } else { 0 };
        if bits < 32 || offset.min > limit || offset.max < lowest {
            Err(Refusal::OutOfRange(index))
        } else if has_argument {
            Ok(())
        } else if offset.min < 0 && !self.settings.positive_offsets {
            Err(Refusal::MayBeNegative(index))
        } else if !self.is_aligned[index] {
            Err(Refusal::Misaligned(index))
        } else {
            Ok(())
        }
    }

    fn index_bits(&self, index: usize) -> u32 {
        self.draft.module().data_layout().index_bits(self.draft.param(index).ty())
    }

    /// A misaligned argument needs it even under `positive-offsets`, since no descriptor can start there.
    pub fn needs_offset_argument(&self, index: usize, offset: Interval) -> bool {
        let is_promised = self.settings.positive_offsets && offset.max >= 0;
        match self.settings.buffer_offset {
            BufferOffset::Absent => false,
            BufferOffset::Required => !(self.is_aligned[index] && is_promised),
            BufferOffset::Optional => !(self.is_aligned[index] && (is_promised || offset.min >= 0)),
        }
    }
}

/// Outside address space 0, `null + x` is the address x. Local and private memory may even start at null.
fn absolute_nulls(draft: Function, origins: &Origins) -> HashSet<Root> {
    let absolute = |pointer: Value| {
        let root = origins.root(pointer).filter(|root| matches!(root, Root::Null(_)))?;
        let space = Space::of(draft.module(), root.value().ty().address_space()?);
        let is_plain = matches!(space, Space::Global | Space::Constant | Space::Generic)
            && match origins.step(pointer) {
                Some(Step::Cast(source)) if pointer.is_constant() => source.is_zero(),
                step => !matches!(step, Some(Step::Offset { .. })),
            };
        (!is_plain).then_some(root)
    };
    let operands = draft.instructions().flat_map(|inst| inst.operands());
    operands.filter(|operand| operand.ty().is_pointer()).filter_map(absolute).collect()
}

fn is_launch_pointer(callee: Function) -> bool {
    callee.is_intrinsic() && callee.name().starts_with("llvm.amdgcn.") && callee.name().ends_with(".ptr")
}

/// Older back ends abort on other types, and none is common.
fn fits_buffer_instructions(ty: Type) -> bool {
    let lanes = ty.lanes().unwrap_or(1);
    match ty.scalar().kind() {
        TypeKind::Int { bits } | TypeKind::Float { bits } => {
            matches!(bits, 8 | 16 | 32 | 64) && matches!(bits * lanes, 8 | 16 | 32 | 64 | 96 | 128 | 256 | 512 | 1024)
        }
        _ => false,
    }
}
