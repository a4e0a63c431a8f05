//! Everything that a kernel does which another work-item, or a later kernel, could notice.

use super::calls::{self, Behavior};
use crate::analysis::origin::{AccessKind, Extent, Origins, Root};
use crate::kernel::grid::Space;
use crate::llvm::{Call, Error, Function, Global, Inst, Opcode, Result, Value};
use crate::target::queries::{Dimension, Query, Read};

/// Memory that outlives one work-item. Different objects do not overlap.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Object {
    /// What the parameter with this number points to.
    Argument(usize),
    Variable(Global),
    /// CUDA's `extern __shared__` arrays, which all start at one address.
    DynamicLocal,
}

#[derive(Clone, Copy)]
pub struct Touch {
    pub inst: Inst,
    pub object: Object,
    /// Atomic and volatile accesses are updates.
    pub kind: AccessKind,
    /// Whether each work-group has its own copy of the object.
    pub is_local: bool,
    pub address: Value,
    /// `None` if it is not constant, or if a callee decides where the access goes.
    pub size: Option<u64>,
    /// Which operand the address is, unless it may also point elsewhere.
    pub operand: Option<usize>,
}

impl Touch {
    pub fn writes(&self) -> bool {
        self.kind != AccessKind::Read
    }
}

#[derive(Clone, Default)]
pub struct Effects {
    /// The number of each parameter.
    pub numbers: Vec<usize>,
    pub touches: Vec<Touch>,
    pub barriers: Vec<Inst>,
    /// Barriers, fences, and operations of a whole sub-group or work-group.
    pub collectives: Vec<Inst>,
    /// Calls whose results may depend on the work-item in ways that kerf cannot follow.
    pub opaque_calls: Vec<Inst>,
    pub reads: Vec<(Inst, Read)>,
    /// Reads of textures, surfaces and images, each with the values that may be its handle.
    pub handle_reads: Vec<(Inst, Vec<Value>)>,
}

impl Effects {
    /// Fails if the kernel may touch memory that cannot be named.
    ///
    /// When several functions are compared, parameters that have the same number are given the same argument.
    pub fn of(function: Function, numbers: Vec<usize>) -> Result<Effects> {
        let origins = Origins::of(function);
        let mut effects = Effects { numbers, ..Effects::default() };
        for access in origins.accesses().iter().filter(|access| Read::of(access.inst.value()).is_none()) {
            let size = match access.extent {
                Extent::Typed(ty) => (!ty.is_scalable()).then(|| function.module().data_layout().store_size(ty)),
                Extent::Bytes(length) => length.as_u64(),
            };
            let is_plain = !access.inst.is_atomic() && !access.inst.is_volatile();
            let kind = if is_plain { access.kind } else { AccessKind::Update };
            if size != Some(0) {
                effects.add(&origins, access.inst, access.operand, kind, size)?;
            }
        }
        for inst in function.instructions() {
            if let Some(read) = Read::of(inst.value()) {
                effects.reads.push((inst, read));
            } else if let Some(call) = inst.as_call() {
                effects.add_call(&origins, call)?;
            } else if inst.is(Opcode::Fence) {
                effects.collectives.push(inst);
            }
        }
        Ok(effects)
    }

    fn add_call(&mut self, origins: &Origins, call: Call) -> Result<()> {
        let Some(Behavior { is_barrier, is_collective, is_opaque, accesses, size, handles }) = calls::behavior(call)
        else {
            return Err(unknown_call(call));
        };
        if !handles.is_empty() {
            self.handle_reads.push((call.inst(), handles));
        }
        if is_barrier {
            self.barriers.push(call.inst());
        }
        if is_collective {
            self.collectives.push(call.inst());
        }
        if is_opaque {
            self.opaque_calls.push(call.inst());
        }
        for (operand, kind) in accesses {
            self.add(origins, call.inst(), operand, kind, size)?;
        }
        Ok(())
    }

    fn add(
        &mut self,
        origins: &Origins,
        inst: Inst,
        operand: usize,
        kind: AccessKind,
        size: Option<u64>,
    ) -> Result<()> {
        let (address, module) = (inst.operand(operand), inst.function().module());
        let roots = origins.roots([address]);
        for &root in &roots {
            let space = Space::of(module, root.value().ty().address_space().expect("a pointer"));
            let is_local = space == Space::Local;
            let object = match root {
                Root::Argument(param) => Object::Argument(self.numbers[param.index()]),
                Root::Global(global) if is_local && !global.is_defined() => Object::DynamicLocal,
                Root::Global(global) => Object::Variable(global),
                Root::Alloca(_) | Root::Null(_) => continue,
                Root::Opaque(source) if space == Space::Constant && is_dispatch_data(source) => {
                    self.opaque_calls.push(inst);
                    continue;
                }
                Root::Opaque(_) => {
                    let why = "goes through a pointer that was loaded, returned by a call or made from an integer, \
                               and so may touch any buffer; pass the buffer as an argument, or name a struct's members in \
                               the plan, as in k({x, y, n})";
                    return Err(Error::new(format!("an access {why}")).at(inst.value()));
                }
            };
            let operand = if roots.len() == 1 { Some(operand) } else { None };
            self.touches.push(Touch { inst, object, kind, is_local, address, size, operand });
        }
        Ok(())
    }

    /// The dimensions whose ids or sizes it reads.
    pub fn dimensions(&self) -> [bool; 3] {
        let concerns = |read: &Read, wanted: u32| match (read.dimension, read.query) {
            (Dimension::Constant(dimension), _) => dimension == wanted,
            (Dimension::Variable(_), _) | (_, Query::GlobalLinearId | Query::LocalLinearId) => true,
            (Dimension::None, _) => false,
        };
        [0, 1, 2].map(|dimension| self.reads.iter().any(|(_, read)| concerns(read, dimension)))
    }
}

/// Such as AMDGPU's dispatch packet.
pub fn is_dispatch_data(pointer: Value) -> bool {
    pointer.as_call().is_some_and(|call| call.args().is_empty() && call.callee().is_some_and(Function::is_intrinsic))
}

fn unknown_call(call: Call) -> Error {
    let what = match call.callee() {
        Some(callee) if callee.is_defined() => {
            format!("the call of '{}', which cannot be inlined,", callee.source_name())
        }
        Some(callee) => format!("the call of '{}'", callee.source_name()),
        None if call.is_inline_assembly() => {
            let text = call.assembly().unwrap_or_default();
            format!("the inline assembly '{}'", Vec::from_iter(text.split_whitespace()).join(" "))
        }
        None => "an indirect call".into(),
    };
    let way_out = if call.is_inline_assembly() {
        "access memory outside the assembly"
    } else {
        "give kerf the callee's definition"
    };
    Error::new(format!("{what} has effects that kerf does not know; {way_out}, or launch this kernel by itself"))
        .at(call.value())
}
