//! Adds types, constants, variables and decorations to a SPIR-V module, each type and constant once.

use std::collections::HashMap;

use rspirv::dr::{Instruction, Module, Operand};
use rspirv::spirv::{Decoration, Op, StorageClass, Word};

use crate::llvm::Type;
use crate::passes::vulkan::bits;

pub struct Editor {
    pub module: Module,
    /// The ids of types and constants, by their instructions without an id.
    known: HashMap<Instruction, Word>,
}

#[derive(Clone, Copy)]
pub struct Variable {
    pub id: Word,
    pub class: StorageClass,
}

pub fn ids(ids: &[Word]) -> Vec<Operand> {
    ids.iter().copied().map(Operand::IdRef).collect()
}

impl Editor {
    pub fn new(module: Module) -> Editor {
        let anonymous = |inst: &Instruction| Some((Instruction { result_id: None, ..inst.clone() }, inst.result_id?));
        Editor { known: module.types_global_values.iter().filter_map(anonymous).collect(), module }
    }

    pub fn fresh_id(&mut self) -> Word {
        let bound = &mut self.module.header.as_mut().expect("a module that was read has a header").bound;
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

    /// An integer, or a vector of them.
    pub fn element(&mut self, ty: Type) -> Word {
        let lane = self.int(bits::width(ty.scalar()) as u32);
        ty.lanes().map_or(lane, |lanes| self.vector(lane, lanes))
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

    /// A word that the host sets.
    pub fn spec_constant(&mut self, spec_id: u32, default: u32) -> Word {
        let ty = self.int(32);
        let constant = self.distinct(Op::SpecConstant, Some(ty), vec![default.into()]);
        self.decorate(constant, Decoration::SpecId, [spec_id.into()]);
        constant
    }

    /// At module scope.
    pub fn variable(&mut self, class: StorageClass, ty: Word, initializer: Option<Word>) -> Variable {
        let pointer = self.pointer(class, ty);
        let id = self.distinct(Op::Variable, Some(pointer), [vec![class.into()], ids(initializer.as_slice())].concat());
        self.module.entry_points[0].operands.push(Operand::IdRef(id));
        Variable { id, class }
    }

    pub fn bind(&mut self, variable: Variable, binding: u32) {
        self.decorate(variable.id, Decoration::DescriptorSet, [0u32.into()]);
        self.decorate(variable.id, Decoration::Binding, [binding.into()]);
    }

    /// A struct that the host sees, with members that are `stride` bytes apart.
    pub fn block(&mut self, members: &[Word], stride: u32) -> Word {
        let block = self.distinct(Op::TypeStruct, None, ids(members));
        self.decorate(block, Decoration::Block, []);
        for member in 0..members.len() as u32 {
            let operands =
                vec![Operand::IdRef(block), member.into(), Decoration::Offset.into(), (member * stride).into()];
            self.module.annotations.push(Instruction::new(Op::MemberDecorate, None, None, operands));
        }
        block
    }

    pub fn decorate<const N: usize>(&mut self, target: Word, decoration: Decoration, values: [Operand; N]) {
        let operands = [Operand::IdRef(target), decoration.into()].into_iter().chain(values).collect();
        self.module.annotations.push(Instruction::new(Op::Decorate, None, None, operands));
    }

    pub fn glsl_import(&mut self) -> Word {
        if self.module.ext_inst_imports.is_empty() {
            let import = Instruction::new(Op::ExtInstImport, None, Some(self.fresh_id()), vec!["GLSL.std.450".into()]);
            self.module.ext_inst_imports.push(import);
        }
        self.module.ext_inst_imports[0].result_id.expect("an import has an id")
    }
}
