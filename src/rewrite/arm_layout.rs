//! Keeps a script's structs as Arm lays them out, when it is compiled for 32-bit x86.
//!
//! A 32-bit script is always compiled for Arm, and the app that fills its buffers counts on that. x86 aligns 64-bit
//! scalars to 4 bytes rather than 8, and 128-bit vectors to 16 rather than 8, and LLVM would move the fields to match.
//! So each type that would move is replaced by one that every target lays out alike.
//!
//! ```text
//! before:  getelementptr { i32, i64 }, ptr %rows, i32 %i, i32 1      alloca { i32, i64 }
//! after:   getelementptr i8, ptr %rows, i32 (16 * %i + 8)            alloca <{ i32, [4 x i8], i64 }>
//! ```
//!
//! Code that clang compiled for x86 itself has x86's sizes built into it, and stays as it is.

use crate::kernel::element::Script;
use crate::kernel::journal::{self, Journal};
use crate::llvm::{
    Attr, AttrIndex, Attributed, Builder, Error, Function, Global, Inst, Module, OwnedDataLayout, Result, Type,
    TypeKind, Value,
};
use crate::target::cpu::Cpu;

const ARM: &str = "e-p:32:32-i64:64-v128:64:128-n32-S64";
const X86: &str = "e-p:32:32-i128:128-f64:32:64-f80:32-n8:16:32-S128";

/// In the journal once the module needs nothing more, after which code for x86 may be linked in.
const DONE: &str = "keep Arm's layout";

/// The parameter attributes that give the type behind a pointer.
const TYPE_ATTRIBUTES: [Attr; 2] = [Attr::ByVal, Attr::StructRet];

/// Whether [`keep`] has anything to do.
pub fn is_needed(module: Module) -> bool {
    Cpu::of(module) == Cpu::X86
        && Script::is_in(module)
        && !Journal::of(module).has(DONE)
        && is_for_arm(module)
        && Layouts::new().would_move_in(module)
}

/// Fails unless the script's structs will stay where they are.
pub fn require(module: Module) -> Result<()> {
    if Script::is_in(module) {
        require_pointer_width(module)?;
    }
    if is_needed(module) {
        return Err(Error::new("x86 would move the fields of this script's structs; run kerf-fuse first"));
    }
    Ok(())
}

/// A script has the size of a pointer built into its structs and handles, so no target of another width can run it.
fn require_pointer_width(module: Module) -> Result<()> {
    let triple = module.triple();
    let target_bits = match Cpu::of(module) {
        Cpu::Other => return Ok(()),
        Cpu::X86 | Cpu::Arm => 32,
        _ if triple.ends_with("x32") || triple.ends_with("ilp32") => 32,
        Cpu::X86_64 | Cpu::AArch64 => 64,
    };
    // opt keeps the script's data layout. clang replaces it, but keeps this flag, which only code for 32-bit Arm has.
    let script_bits = match module.flag("min_enum_size") {
        Some(_) => 32,
        None if module.data_layout_text().is_empty() => target_bits,
        None => 8 * module.data_layout().alloc_size(module.context().ptr()),
    };
    if script_bits != target_bits {
        return Err(Error::new(format!(
            "the script was compiled for {script_bits}-bit pointers, but '{triple}' has {target_bits}-bit ones; use the \
             bitcode from llvm-rs-cc's folder bc{target_bits}, or a {script_bits}-bit target"
        )));
    }
    Ok(())
}

/// A failure may leave the module half done, so try it on a duplicate first.
pub fn keep(module: Module) -> Result<()> {
    if is_needed(module) {
        Layouts::new().pin(module)?;
        journal::record(module, DONE);
    }
    Ok(())
}

/// Prepares a file for a link into `module`, which is for x86 and has been through [`keep`].
pub fn fit_source(source: Module, module: Module) -> Result<()> {
    if Cpu::of(source) == Cpu::Arm || (Script::is_in(source) && is_for_arm(source) && !Journal::of(source).has(DONE)) {
        Layouts::new().pin(source)?;
    }
    if (Script::is_in(source) || Script::is_in(module)) && !Journal::of(module).has(DONE) {
        journal::record(module, DONE);
    }
    Ok(())
}

/// Of a script. Only its own functions count, since generated ones may name no processor.
fn is_for_arm(module: Module) -> bool {
    let Ok(Some(script)) = Script::read(module) else { return false };
    let listed = script.symbol_names().into_iter().filter_map(|name| module.function(&name));
    let mut own: Vec<_> = listed.filter(|function| function.is_defined()).collect();
    if own.is_empty() {
        own = module.functions().filter(|function| function.is_defined()).collect();
    }
    own.is_empty() || own.into_iter().any(|function| Cpu::compiled_for(function) == Cpu::Arm)
}

struct Layouts {
    arm: OwnedDataLayout,
    x86: OwnedDataLayout,
}

impl Layouts {
    fn new() -> Layouts {
        Layouts { arm: OwnedDataLayout::parse(ARM), x86: OwnedDataLayout::parse(X86) }
    }

    /// Whether its size or the offset of anything in it differs.
    fn would_move(&self, ty: Type) -> bool {
        match ty.kind() {
            _ if !ty.is_sized() || ty.is_scalable() => false,
            TypeKind::Array { element, .. } => self.would_move(element),
            TypeKind::Struct => {
                let is_moved = |index| self.arm.field_offset(ty, index) != self.x86.field_offset(ty, index);
                self.arm.alloc_size(ty) != self.x86.alloc_size(ty)
                    || ty.fields().into_iter().enumerate().any(|(index, it)| is_moved(index) || self.would_move(it))
            }
            _ => false,
        }
    }

    fn would_move_in(&self, module: Module) -> bool {
        let in_global = |global: Global| {
            let contents = global.initializer();
            contents.is_some_and(|it| self.would_move(it.ty()) || self.moving_address_in(it).is_some())
        };
        let in_instruction = |inst: Inst| {
            let types = [inst.gep_source_type(), inst.allocated_type(), inst.access().map(|(_, ty)| ty)];
            types.into_iter().flatten().any(|ty| self.would_move(ty))
                || inst.operands().any(|operand| self.moving_address_in(operand).is_some())
        };
        let in_function = |function: Function| {
            !self.moving_attributes(function, function.param_count()).is_empty()
                || self.passes_moving_value(function)
                || function.instructions().any(in_instruction)
        };
        module.globals().any(in_global) || module.functions().any(in_function)
    }

    /// A `getelementptr` inside a constant, over a type that would move.
    fn moving_address_in(&self, value: Value) -> Option<Value> {
        if !value.is_constant() || value.as_symbol().is_some() {
            return None;
        }
        if value.gep_source_type().is_some_and(|ty| self.would_move(ty)) {
            return Some(value);
        }
        value.operands().find_map(|operand| self.moving_address_in(operand))
    }

    fn moving_attributes(&self, holder: impl Attributed, count: usize) -> Vec<(AttrIndex, Attr<'static>, Type)> {
        let all = (0..count).map(AttrIndex::Param).flat_map(|place| TYPE_ATTRIBUTES.map(|name| (place, name)));
        let typed = all.filter_map(|(place, name)| Some((place, name, holder.attribute(place, name)?.type_value()?)));
        typed.filter(|&(_, _, ty)| self.would_move(ty)).collect()
    }

    fn passes_moving_value(&self, function: Function) -> bool {
        let mut types = function.param_types().into_iter().chain([function.return_type()]);
        !function.is_intrinsic() && types.any(|ty| self.would_move(ty))
    }

    fn pin(&self, module: Module) -> Result<()> {
        if !self.would_move_in(module) {
            return Ok(());
        }
        for function in module.functions() {
            let in_function = |error: Error| error.at(function.value()).context(format!("in '{}'", function.name()));
            self.pin_function(function).map_err(in_function)?;
        }
        for global in Vec::from_iter(module.globals().filter(|global| global.is_defined())) {
            self.pin_global(global).map_err(|error| error.context(format!("in '{}'", global.name())))?;
        }
        Ok(())
    }

    fn pin_function(&self, function: Function) -> Result<()> {
        if function.is_defined() && Cpu::compiled_for(function) == Cpu::X86 {
            return Err(Error::new(
                "code for x86 is mixed with a script, whose structs have Arm's layout; link it with -kerf-source",
            ));
        }
        if self.passes_moving_value(function) {
            return Err(cannot_keep("a struct that is passed as a value", "pass it byval, or return it by sret"));
        }
        self.pin_attributes(function, function.param_count());
        for inst in Vec::from_iter(function.instructions()) {
            for index in 0..inst.operand_count() {
                while let Some(address) = self.moving_address_in(inst.operand(index)) {
                    self.pin_constant_address(address)?;
                }
            }
            self.pin_instruction(inst)?;
        }
        Ok(())
    }

    fn pin_attributes(&self, holder: impl Attributed, count: usize) {
        for (place, name, ty) in self.moving_attributes(holder, count) {
            holder.add_attribute(place, ty.context().type_attribute(name, self.padded(ty)));
            if holder.attribute(place, Attr::Align).is_none() {
                holder.add_attribute(place, ty.context().int_attribute(Attr::Align, self.arm.align(ty)));
            }
        }
    }

    fn pin_instruction(&self, inst: Inst) -> Result<()> {
        let moving = |ty: Option<Type>| ty.filter(|&ty| self.would_move(ty));
        if let Some(call) = inst.as_call() {
            self.pin_attributes(call, call.args().len());
        } else if moving(inst.access().map(|(_, ty)| ty)).is_some() {
            return Err(cannot_keep("a load or store of a whole struct", "copy it with llvm.memcpy"));
        } else if let (Some(alloca), Some(ty)) = (inst.as_alloca(), moving(inst.allocated_type())) {
            let slot = Builder::before(inst).alloca_here(self.padded(ty), alloca.count(), inst.align());
            inst.replace_with(slot);
        } else if let Some(address) = inst.as_gep().filter(|gep| self.would_move(gep.source_type())) {
            let builder = Builder::before(inst);
            let (constant, scaled) = self.offset_of(inst.value())?;
            let mut offset = builder.i32(constant as u32);
            for (index, step) in scaled {
                let index = builder.sext_or_trunc(index, offset.ty());
                offset = builder.add(builder.mul(index, builder.i32(step as u32)), offset);
            }
            let gep = if inst.stays_in_bounds() { Builder::gep_inbounds } else { Builder::gep };
            inst.replace_with(gep(&builder, inst.context().i8(), address.base(), &[offset]));
        }
        Ok(())
    }

    fn pin_constant_address(&self, address: Value) -> Result<()> {
        let (offset, scaled) = self.offset_of(address)?;
        if !scaled.is_empty() {
            return Err(cannot_keep("a constant whose index is an address", "compute it in a function"));
        }
        let base = address.as_gep().expect("only a GEP has an offset").base();
        address.replace_uses_with(base.const_offset(address.context().i32().const_int(offset)));
        Ok(())
    }

    /// What a `getelementptr` adds on Arm: a number of bytes, and each variable index with its step.
    fn offset_of(&self, gep: Value) -> Result<(u64, Vec<(Value, u64)>)> {
        if gep.ty().is_vector() {
            return Err(cannot_keep("a vector of addresses", "run kerf before the optimiser"));
        }
        let (mut constant, mut scaled) = (0u64, Vec::new());
        // The first index steps through an array of the source type.
        let mut ty = gep.gep_source_type().expect("a getelementptr").array(0);
        for index in gep.operands().skip(1) {
            if let TypeKind::Array { element, .. } | TypeKind::Vector { element, .. } = ty.kind() {
                let step = self.arm.alloc_size(element);
                match index.as_i64() {
                    Some(count) => constant = constant.wrapping_add(step.wrapping_mul(count as u64)),
                    None => scaled.push((index, step)),
                }
                ty = element;
            } else {
                let field = index.as_u64().expect("a field's number") as usize;
                constant = constant.wrapping_add(self.arm.field_offset(ty, field));
                ty = ty.field(field);
            }
        }
        Ok((constant, scaled))
    }

    fn pin_global(&self, global: Global) -> Result<()> {
        let contents = || global.initializer().expect("a definition");
        while let Some(address) = self.moving_address_in(contents()) {
            self.pin_constant_address(address)?;
        }
        let ty = global.value_type();
        if !self.would_move(ty) {
            return Ok(());
        }
        if global.is_thread_local() || !global.section().is_empty() {
            return Err(cannot_keep("a thread-local variable, or one with a section", "make it a plain variable"));
        }
        let padded = global.module().add_global("", self.padded(ty), global.address_space(), global.linkage());
        padded.set_initializer(self.padded_constant(contents()));
        padded.set_align(global.align().unwrap_or(self.arm.align(ty)));
        padded.set_read_only(global.is_read_only());
        padded.copy_visibility_from(*global);
        padded.adopt_debug_info(global, 0);
        let name = global.name();
        global.replace_uses_with(padded.value());
        global.erase();
        padded.set_name(&name);
        Ok(())
    }

    /// The type with Arm's padding spelled out.
    fn padded(&self, ty: Type) -> Type {
        match ty.kind() {
            _ if !self.would_move(ty) => ty,
            TypeKind::Array { element, length } => self.padded(element).array(length),
            _ => {
                let fields = ty.fields().into_iter().map(|field| self.padded(field));
                ty.context().struct_of(&self.with_gaps(ty, fields, |gap| gap), true)
            }
        }
    }

    fn padded_constant(&self, value: Value) -> Value {
        let (ty, padded) = (value.ty(), self.padded(value.ty()));
        if padded == ty {
            return value;
        }
        if value.is_zero() || value.is_undefined() {
            return padded.zero();
        }
        let members = value.members().map(|member| self.padded_constant(member));
        let is_struct = ty.kind() == TypeKind::Struct;
        padded.const_aggregate(&if is_struct { self.with_gaps(ty, members, Type::zero) } else { members.collect() })
    }

    /// One item for each field of a struct, each followed by a filler for the bytes that Arm leaves free after it.
    fn with_gaps<T>(&self, ty: Type, items: impl Iterator<Item = T>, filler: fn(Type) -> T) -> Vec<T> {
        let (fields, mut all) = (ty.fields(), Vec::new());
        for (index, item) in items.enumerate() {
            all.push(item);
            let end = self.arm.field_offset(ty, index) + self.arm.alloc_size(fields[index]);
            let is_last = index + 1 == fields.len();
            let next = if is_last { self.arm.alloc_size(ty) } else { self.arm.field_offset(ty, index + 1) };
            if next > end {
                all.push(filler(ty.context().bytes(next - end)));
            }
        }
        all
    }
}

fn cannot_keep(what: &str, way_out: &str) -> Error {
    Error::new(format!("x86 lays this struct out unlike Arm, and kerf cannot keep Arm's layout for {what}; {way_out}"))
}
