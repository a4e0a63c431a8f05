//! Adds types, constants, variables and decorations to a SPIR-V module, each type and constant once.

use std::collections::HashMap;

use rspirv::binary::Assemble;
use rspirv::dr::{Instruction, Module, ModuleHeader, Operand};
use rspirv::spirv::{Decoration, Op, StorageClass, Word};

use crate::llvm::{Type, TypeKind};

pub struct Editor {
    pub module: Module,
    /// The ids of types, constants and strings, by their instructions without an id.
    known: HashMap<Instruction, Word>,
    types: HashMap<Type, Word>,
    spec_constants: HashMap<u32, Word>,
    imports: HashMap<&'static str, Word>,
}

#[derive(Clone, Copy)]
pub struct Variable {
    pub id: Word,
    pub class: StorageClass,
}

/// An instruction, but for its result.
pub type Spelling = (Op, Vec<Operand>);

pub fn ids(ids: &[Word]) -> Vec<Operand> {
    ids.iter().copied().map(Operand::IdRef).collect()
}

impl Editor {
    /// An empty module of SPIR-V 1.`minor`.
    pub fn new(minor: u8) -> Editor {
        let mut header = ModuleHeader::new(1);
        header.set_version(1, minor);
        let module = Module { header: Some(header), ..Module::new() };
        let (known, types, spec_constants, imports) = Default::default();
        Editor { module, known, types, spec_constants, imports }
    }

    /// Whether the module's version is at least 1.`minor`.
    pub fn has_version(&self, minor: u8) -> bool {
        self.module.header.as_ref().is_some_and(|header| header.version().1 >= minor)
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        self.module.assemble().into_iter().flat_map(u32::to_le_bytes).collect()
    }

    pub fn fresh_id(&mut self) -> Word {
        let bound = &mut self.module.header.as_mut().expect("a header").bound;
        std::mem::replace(bound, *bound + 1)
    }

    /// A new one, even if its like exists: for what will be decorated.
    pub fn distinct(&mut self, op: Op, ty: Option<Word>, operands: Vec<Operand>) -> Word {
        let id = self.fresh_id();
        self.module.types_global_values.push(Instruction::new(op, ty, Some(id), operands));
        id
    }

    pub fn shared(&mut self, op: Op, ty: Option<Word>, operands: Vec<Operand>) -> Word {
        let key = Instruction::new(op, ty, None, operands);
        if let Some(&id) = self.known.get(&key) {
            return id;
        }
        let id = self.distinct(op, ty, key.operands.clone());
        self.known.insert(key, id);
        id
    }

    pub fn int(&mut self, bits: u32) -> Word {
        self.shared(Op::TypeInt, None, vec![bits.into(), 0u32.into()])
    }

    pub fn vector(&mut self, element: Word, lanes: u32) -> Word {
        self.shared(Op::TypeVector, None, vec![Operand::IdRef(element), lanes.into()])
    }

    /// A scalar, a vector or `void`.
    pub fn ty(&mut self, ty: Type) -> Word {
        if let Some(&id) = self.types.get(&ty) {
            return id;
        }
        let id = match ty.kind() {
            TypeKind::Int { bits: 1 } => self.shared(Op::TypeBool, None, Vec::new()),
            TypeKind::Int { bits } => self.int(bits),
            TypeKind::Float { bits } => self.shared(Op::TypeFloat, None, vec![bits.into()]),
            TypeKind::Vector { element, lanes } => {
                let element = self.ty(element);
                self.vector(element, lanes)
            }
            _ => self.shared(Op::TypeVoid, None, Vec::new()),
        };
        *self.types.entry(ty).or_insert(id)
    }

    pub fn pointer(&mut self, class: StorageClass, pointee: Word) -> Word {
        self.shared(Op::TypePointer, None, vec![class.into(), Operand::IdRef(pointee)])
    }

    pub fn constant(&mut self, bits: u32, value: u64) -> Word {
        let (ty, literal) = (self.int(bits), if bits == 64 { value.into() } else { (value as u32).into() });
        self.shared(Op::Constant, Some(ty), vec![literal])
    }

    pub fn word(&mut self, value: u32) -> Word {
        self.constant(32, value.into())
    }

    pub fn string(&mut self, text: &str) -> Word {
        let key = Instruction::new(Op::String, None, None, vec![text.into()]);
        if let Some(&id) = self.known.get(&key) {
            return id;
        }
        let id = self.fresh_id();
        self.module.debug_string_source.push(Instruction { result_id: Some(id), ..key.clone() });
        *self.known.entry(key).or_insert(id)
    }

    /// A word that the host sets. The kernels of a module share it.
    pub fn spec_constant(&mut self, spec_id: u32, default: u32) -> Word {
        if let Some(&id) = self.spec_constants.get(&spec_id) {
            return id;
        }
        let ty = self.int(32);
        let constant = self.distinct(Op::SpecConstant, Some(ty), vec![default.into()]);
        self.decorate(constant, Decoration::SpecId, [spec_id.into()]);
        *self.spec_constants.entry(spec_id).or_insert(constant)
    }

    /// Arithmetic on two words, which the driver does as it builds a pipeline.
    pub fn spec_operation(&mut self, op: Op, left: Word, right: Word) -> Word {
        let operands = [vec![Operand::LiteralSpecConstantOpInteger(op)], ids(&[left, right])].concat();
        let ty = self.int(32);
        self.shared(Op::SpecConstantOp, Some(ty), operands)
    }

    /// At module scope, for the last entry point.
    pub fn variable(&mut self, class: StorageClass, ty: Word, initializer: Option<Word>) -> Variable {
        let pointer = self.pointer(class, ty);
        let id = self.distinct(Op::Variable, Some(pointer), [vec![class.into()], ids(initializer.as_slice())].concat());
        if class == StorageClass::Input || self.has_version(4) {
            self.module.entry_points.last_mut().expect("an entry point").operands.push(Operand::IdRef(id));
        }
        Variable { id, class }
    }

    pub fn bind(&mut self, variable: Variable, set: u32, binding: u32) {
        self.decorate(variable.id, Decoration::DescriptorSet, [set.into()]);
        self.decorate(variable.id, Decoration::Binding, [binding.into()]);
    }

    /// A struct that the host sees, with members that are `stride` bytes apart.
    pub fn block(&mut self, members: &[Word], stride: u32) -> Word {
        let block = self.distinct(Op::TypeStruct, None, ids(members));
        self.decorate(block, Decoration::Block, []);
        for member in 0..members.len() as u32 {
            self.decorate_member(block, member, &[Decoration::Offset.into(), (member * stride).into()]);
        }
        block
    }

    pub fn decorate<const N: usize>(&mut self, target: Word, decoration: Decoration, values: [Operand; N]) {
        let operands = [Operand::IdRef(target), decoration.into()].into_iter().chain(values).collect();
        self.module.annotations.push(Instruction::new(Op::Decorate, None, None, operands));
    }

    pub fn decorate_member(&mut self, target: Word, member: u32, decoration: &[Operand]) {
        let operands = [&[Operand::IdRef(target), member.into()], decoration].concat();
        self.module.annotations.push(Instruction::new(Op::MemberDecorate, None, None, operands));
    }

    /// The name of an instruction of an extended set, as the first operands of `OpExtInst`.
    pub fn extended(&mut self, set: &'static str, number: u32) -> Vec<Operand> {
        if !self.imports.contains_key(set) {
            let id = self.fresh_id();
            self.module.ext_inst_imports.push(Instruction::new(Op::ExtInstImport, None, Some(id), vec![set.into()]));
            self.imports.insert(set, id);
        }
        vec![Operand::IdRef(self.imports[set]), Operand::LiteralExtInstInteger(number)]
    }

    /// Appends an instruction to `code`, and returns its result.
    pub fn append(&mut self, code: &mut Vec<Instruction>, ty: Word, (op, operands): Spelling) -> Word {
        let id = self.fresh_id();
        code.push(Instruction::new(op, Some(ty), Some(id), operands));
        id
    }
}
