//! NVPTX and AMDGPU spellings that differ between versions of LLVM.

use std::collections::HashMap;

use super::{Attr, Attributed, Builder, Function, Module, Opcode, Value};

impl Module {
    /// The entries of `!nvvm.annotations`, by function and key. Since LLVM 21 those that describe kernels are calling
    /// conventions and attributes, and older files are upgraded as they are read.
    pub fn nvvm_annotations(self) -> HashMap<(Function, String), u64> {
        let mut entries = HashMap::new();
        if BEFORE_LLVM_21 {
            for fields in self.named_metadata("nvvm.annotations").into_iter().filter_map(|node| node.as_tuple()) {
                let Some(function) = fields.first().and_then(|first| first.as_value()?.as_function()) else { continue };
                let pairs = fields[1..].chunks_exact(2);
                entries.extend(pairs.filter_map(|pair| Some(((function, pair[0].as_string()?), pair[1].as_u64()?))));
            }
        }
        entries
    }
}

impl Builder {
    /// AMDGPU's buffer fat pointer to the start of a raw buffer of `bytes` bytes.
    pub fn amdgpu_fat_pointer(&self, base: Value, bytes: u32, flags: u32) -> Value {
        let (context, stride) = (self.context(), self.context().int(16).zero());
        let size = if cfg!(feature = "llvm22") { self.i64(bytes.into()) } else { self.i32(bytes) };
        let (fat, args) = (context.ptr_in(7), [base, stride, size, self.i32(flags)]);
        if BEFORE_LLVM_21 {
            return self.cast(Opcode::AddrSpaceCast, self.intrinsic(MAKE_DESCRIPTOR, &[base.ty()], &args), fat);
        }
        self.intrinsic(MAKE_DESCRIPTOR, &[fat, base.ty()], &args)
    }

    /// The descriptor alone, of a result of [`Builder::amdgpu_fat_pointer`].
    pub fn amdgpu_descriptor(&self, fat_pointer: Value) -> Value {
        if BEFORE_LLVM_21 {
            return fat_pointer.operand(0);
        }
        let args = fat_pointer.as_call().expect("a new fat pointer").args();
        self.intrinsic(MAKE_DESCRIPTOR, &[self.context().ptr_in(8), args[0].ty()], &args)
    }

    /// `value` in an AMDGPU vector register, behind an empty piece of assembly that no optimiser sees through.
    pub fn amdgpu_opaque(&self, value: Value) -> Value {
        self.pure_assembly("", "=v,0", value)
    }

    /// `bar.sync 0`
    pub fn nvptx_barrier(&self) {
        if BEFORE_LLVM_21 {
            self.intrinsic("llvm.nvvm.barrier0", &[], &[]);
        } else {
            self.intrinsic("llvm.nvvm.barrier.cta.sync.aligned.all", &[], &[self.i32(0)]);
        }
    }
}

/// Whether NVPTX's back end contracts scalar `float`s and `double`s before it selects instructions, and so across blocks.
pub const NVPTX_CONTRACTS_IN_IR: bool = cfg!(feature = "llvm22");

const MAKE_DESCRIPTOR: &str = "llvm.amdgcn.make.buffer.rsrc";
const BEFORE_LLVM_21: bool = cfg!(any(feature = "llvm19", feature = "llvm20"));

/// What an NVPTX kernel says about the blocks that it is launched with.
#[derive(Clone, Copy)]
pub enum BlockSize {
    /// `.reqntid`
    Exactly,
    /// `.maxntid`
    AtMost,
}

const DIRECTIVES: [&str; 2] = ["reqntid", "maxntid"];

impl Module {
    /// Leaves the kernels that have either directive alone, since PTX allows only one. Returns whether it added any.
    pub fn set_block_sizes(self, kind: BlockSize, sizes: &[(Function, [u32; 3])]) -> bool {
        let annotations = self.nvvm_annotations();
        let is_annotated = |kernel| DIRECTIVES.iter().any(|it| annotations.contains_key(&(kernel, format!("{it}x"))));
        let mut added = false;
        for &(kernel, size) in sizes {
            added |= !is_annotated(kernel) && kernel.set_block_size(kind, size);
        }
        added
    }
}

impl Function {
    /// [`Module::set_block_sizes`] for a kernel that kerf has just made, and that therefore has no annotations.
    pub fn set_block_size(self, kind: BlockSize, size: [u32; 3]) -> bool {
        if !BEFORE_LLVM_21 && (self.has(Attr::NvvmReqNtid) || self.has(Attr::NvvmMaxNtid)) {
            return false;
        }
        let (directive, context) = (DIRECTIVES[kind as usize], self.context());
        if BEFORE_LLVM_21 {
            for (axis, size) in ["x", "y", "z"].into_iter().zip(size) {
                let entry =
                    [self.to_metadata(), context.md_string(&format!("{directive}{axis}")), context.md_i32(size)];
                self.module().append_named_metadata("nvvm.annotations", context.md_tuple(&entry));
            }
        } else {
            self.set_setting(Attr::Named(&format!("nvvm.{directive}")), &size.map(|size| size.to_string()).join(","));
        }
        true
    }
}

/// Whether NVPTX computes `llvm.exp2` of a float with its own instruction, which is within 2 ulp.
pub const NVPTX_HAS_EXP2: bool = cfg!(feature = "llvm22");
