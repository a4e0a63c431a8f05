//! Safe access to LLVM: what inkwell lacks, the C++ bridge and every version guard.
//!
//! inkwell's typed values panic on `target(...)`, token, label and metadata types, all of which real kernels contain. So
//! passes reach IR through the untyped handles of this module. A handle is `Copy`, compares by identity and, like an
//! `llvm::Value *`, is valid until the object is erased or the pass returns.
//!
//! A handle's methods call inkwell wherever that works for every type and name (see `interop`). Otherwise they call
//! LLVM's C API, or the bridge where that too has nothing.
//!
//! Every `unsafe` block here passes such handles, and slices with their own lengths, to LLVM.
#![allow(unsafe_code)]

mod arithmetic;
mod atomic;
mod attr;
mod attribute;
mod block;
mod builder;
mod clone;
mod constant;
mod control;
mod data_layout;
mod diagnostic;
mod facts;
mod flags;
mod flow;
mod function;
mod global;
mod gpu;
pub mod graph;
pub mod host;
mod instruction;
mod interop;
mod lto;
mod metadata;
mod module;
mod optimizer;
pub mod output;
mod shape;
mod speculation;
mod text;
mod transplant;
mod types;
mod value;
mod vector;
mod version;
mod view;

pub use arithmetic::{signed, unsigned};
pub use attr::Attr;
pub use attribute::{AttrIndex, Attribute, Attributed};
pub use block::Block;
pub use builder::Builder;
pub use clone::Scratch;
pub use constant::substitute_constants;
pub use control::Loop;
pub use data_layout::{DataLayout, OwnedDataLayout, optimized_offsets};
pub use diagnostic::{Error, Location, Remark, Result, split_list};
pub use facts::Facts;
pub use flags::Flag;
pub use flow::Flow;
pub use function::{CallingConvention, Function, MemoryEffects, Param};
pub use global::{Global, Symbol};
pub use gpu::{BlockSize, NVPTX_CONTRACTS_IN_IR, NVPTX_HAS_EXP2};
pub use inkwell::module::Linkage;
pub use inkwell::values::InstructionOpcode as Opcode;
pub use inkwell::{AtomicOrdering, AtomicRMWBinOp, FloatPredicate, GlobalVisibility, IntPredicate};
pub use instruction::{Call, CallEffects, Inst, ModRef, Phi};
pub use lto::Lto;
pub use metadata::Metadata;
pub use module::{Module, OwnedModule};
pub use optimizer::Optimizer;
pub use shape::{Shape, round_up};
pub use types::{Context, Type, TypeKind};
pub use value::{Use, Value};
pub use version::{VERSION, require_version};
pub use view::{Cmp, Gep, Load, MemIntrinsic, Select, Store};

use inkwell::llvm_sys as sys;
