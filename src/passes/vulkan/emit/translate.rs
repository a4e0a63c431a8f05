//! Writes a lowered kernel as an entry point, with one SPIR-V instruction for each of LLVM's.
//!
//! LLVM has a SPIR-V back end, but for Vulkan it is sound only on what the allow-list admits. There it has nothing to
//! choose, and would take a third of the compile time.

use std::collections::HashMap;

use indexmap::IndexSet;
use rspirv::dr::{self, Instruction, Operand};
use rspirv::spirv::{BuiltIn, Decoration, ExecutionMode, ExecutionModel, FunctionControl, Op, Word};

use super::editor::{Editor, Spelling, ids};
use super::interface::{GROUP_SIZE_IDS, Interface};
use super::merges;
use super::objects::Objects;
use super::operations::Operations;
use crate::llvm::{Block, Error, FloatPredicate, Function, Inst, IntPredicate, Opcode, Result, Value};
use crate::passes::vulkan::bits;
use crate::target::vulkan::Operation;

/// One of SPIR-V's universal limits.
const MOST_IDS: Word = 4_194_303;

/// Without `NoContraction` on these, drivers fold `(a + b) - a` and `(double)(float)x`, and so undo compensated arithmetic.
#[rustfmt::skip]
const ROUNDING: &[Op] = &[
    Op::FAdd, Op::FSub, Op::FMul, Op::FDiv, Op::FConvert, Op::ConvertFToS, Op::ConvertFToU, Op::ConvertSToF,
    Op::ConvertUToF,
];

/// What a kernel has become.
pub struct EntryPoint {
    pub function: Word,
    /// Its variables in local memory whose size is fixed, with their bytes.
    pub local: Vec<(Word, u32)>,
}

/// The kernel must have passed the allow-list.
pub fn add_kernel(
    editor: &mut Editor,
    kernel: Function,
    objects: &Objects,
    interface: &Interface,
) -> Result<EntryPoint> {
    let function = declare_entry_point(editor, &interface.entry_point, interface.fixed_group_size.unwrap_or([1; 3]));
    let mut translator = Translator { operations: Operations::new(editor, objects, interface), values: HashMap::new() };
    let mut blocks: Vec<_> = kernel.blocks().map(|block| translator.block(block)).collect();
    let variables = translator.operations.variables;
    blocks[0].instructions.splice(..0, variables.private);
    let local = variables.local;
    editor.module.functions.last_mut().expect("the entry point").blocks = merges::declare(editor, blocks)?;
    if editor.fresh_id() >= MOST_IDS {
        return Err(Error::new("it has more instructions than SPIR-V allows; unroll less, or split it"));
    }
    Ok(EntryPoint { function, local })
}

/// Vulkan takes no module without an entry point.
pub fn add_placeholder(editor: &mut Editor) {
    declare_entry_point(editor, "kerf.nothing", [1; 3]);
    let label = Some(Instruction::new(Op::Label, None, Some(editor.fresh_id()), Vec::new()));
    let instructions = vec![Instruction::new(Op::Return, None, None, Vec::new())];
    editor.module.functions[0].blocks.push(dr::Block { label, instructions });
}

/// Lets the host choose the size of work-groups. This overrides that of every entry point and, unlike `LocalSizeId`,
/// needs no device feature.
pub fn leave_group_size_to_host(editor: &mut Editor) {
    let (lanes, word) = (GROUP_SIZE_IDS.map(|spec_id| editor.spec_constant(spec_id, 1)), editor.int(32));
    let ty = editor.vector(word, 3);
    let vector = editor.distinct(Op::SpecConstantComposite, Some(ty), ids(&lanes));
    editor.decorate(vector, Decoration::BuiltIn, [BuiltIn::WorkgroupSize.into()]);
}

/// Adds `void f()`, for now without blocks.
fn declare_entry_point(editor: &mut Editor, name: &str, group_size: [u32; 3]) -> Word {
    let (void, id) = (editor.shared(Op::TypeVoid, None, Vec::new()), editor.fresh_id());
    let signature = Operand::IdRef(editor.shared(Op::TypeFunction, None, ids(&[void])));
    let def = Instruction::new(Op::Function, Some(void), Some(id), vec![FunctionControl::NONE.into(), signature]);
    let (module, plain) = (&mut editor.module, |op, operands| Instruction::new(op, None, None, operands));
    let end = plain(Op::FunctionEnd, Vec::new());
    module.functions.push(dr::Function { def: Some(def), end: Some(end), ..dr::Function::new() });
    let entry = vec![ExecutionModel::GLCompute.into(), Operand::IdRef(id), name.into()];
    module.entry_points.push(plain(Op::EntryPoint, entry));
    let size = [Operand::IdRef(id), ExecutionMode::LocalSize.into()].into_iter().chain(group_size.map(Operand::from));
    module.execution_modes.push(plain(Op::ExecutionMode, size.collect()));
    id
}

struct Translator<'a> {
    operations: Operations<'a>,
    /// Of instructions, blocks and constants. Each gets its id when it is first mentioned.
    values: HashMap<Value, Word>,
}

impl Translator<'_> {
    fn block(&mut self, block: Block) -> dr::Block {
        let label = Some(Instruction::new(Op::Label, None, Some(self.id(block.value())), Vec::new()));
        // Stack slots are objects, which are declared when they are accessed.
        for inst in block.instructions().filter(|inst| !inst.is(Opcode::Alloca)) {
            let operation = inst.as_call().and_then(Operation::of);
            let (op, operands) = self.spell(inst, operation);
            let id = (!inst.ty().is_void()).then(|| self.id(inst.value()));
            let editor = &mut *self.operations.editor;
            if let Some(id) = id.filter(|_| operation.map_or(ROUNDING.contains(&op), |it| it == Operation::ExactFma)) {
                editor.decorate(id, Decoration::NoContraction, []);
            }
            let ty = id.map(|_| editor.ty(inst.ty()));
            self.operations.code.push(Instruction::new(op, ty, id, operands));
        }
        dr::Block { label, instructions: std::mem::take(&mut self.operations.code) }
    }

    fn spell(&mut self, inst: Inst, operation: Option<Operation>) -> Spelling {
        if let (Some(call), Some(operation)) = (inst.as_call(), operation) {
            let args = call.args().into_iter().skip(operation.is_access().into());
            let args: Vec<_> = args.map(|value| self.id(value)).collect();
            self.operations.spell(operation, call, &args)
        } else if let Some(phi) = inst.as_phi() {
            // LLVM lists a block once for each of its edges, and SPIR-V once.
            let edges: IndexSet<_> = phi.incoming().collect();
            (Op::Phi, self.operands(edges.into_iter().flat_map(|(value, from)| [value, from.value()])))
        } else if let Some(it) = inst.as_extract_element() {
            (Op::CompositeExtract, [self.operands([it.vector()]), vec![lane(it.vector(), it.index())]].concat())
        } else if let Some(it) = inst.as_insert_element() {
            let operands = self.operands([it.element(), it.vector()]);
            (Op::CompositeInsert, [operands, vec![lane(it.vector(), it.index())]].concat())
        } else if inst.is(Opcode::Br) {
            let op = if inst.condition().is_some() { Op::BranchConditional } else { Op::Branch };
            let targets = inst.block().successors().map(|target| target.value());
            (op, self.operands(inst.condition().into_iter().chain(targets)))
        } else {
            (operator(inst), self.operands(inst.operands()))
        }
    }

    fn operands(&mut self, values: impl IntoIterator<Item = Value>) -> Vec<Operand> {
        values.into_iter().map(|value| Operand::IdRef(self.id(value))).collect()
    }

    fn id(&mut self, value: Value) -> Word {
        if let Some(&id) = self.values.get(&value) {
            return id;
        }
        let id = if value.is_constant() { self.constant(value) } else { self.operations.editor.fresh_id() };
        *self.values.entry(value).or_insert(id)
    }

    /// `undef` and `poison` become zero, after which `freeze` has nothing to do. Drivers treat `OpUndef` as LLVM treats
    /// poison, and SPIR-V has no way to stop it from spreading.
    fn constant(&mut self, value: Value) -> Word {
        let (ty, pattern) = (value.ty(), || value.constant_bits(0).unwrap_or(0));
        let (op, operands) = match bits::width(ty) {
            _ if ty.is_vector() => (Op::ConstantComposite, self.operands(value.members())),
            1 => (if pattern() == 0 { Op::ConstantFalse } else { Op::ConstantTrue }, Vec::new()),
            64 => (Op::Constant, vec![pattern().into()]),
            _ => (Op::Constant, vec![(pattern() as u32).into()]),
        };
        let ty = self.operations.editor.ty(ty);
        self.operations.editor.shared(op, Some(ty), operands)
    }
}

/// An index beyond the vector gives poison, for which any lane will do.
fn lane(vector: Value, index: Value) -> Operand {
    let last = vector.ty().lanes().expect("a vector") - 1;
    (index.as_u64().expect("a constant index").min(last.into()) as u32).into()
}

/// Of an instruction whose operands carry over as they are.
fn operator(inst: Inst) -> Op {
    let is_boolean = inst.ty().int_bits() == Some(1);
    match inst.op() {
        Opcode::Return => Op::Return,
        Opcode::And if is_boolean => Op::LogicalAnd,
        Opcode::Or if is_boolean => Op::LogicalOr,
        Opcode::Xor if is_boolean => Op::LogicalNotEqual,
        Opcode::And => Op::BitwiseAnd,
        Opcode::Or => Op::BitwiseOr,
        Opcode::Xor => Op::BitwiseXor,
        Opcode::Add => Op::IAdd,
        Opcode::Sub => Op::ISub,
        Opcode::Mul => Op::IMul,
        Opcode::UDiv => Op::UDiv,
        Opcode::SDiv => Op::SDiv,
        Opcode::URem => Op::UMod,
        Opcode::Shl => Op::ShiftLeftLogical,
        Opcode::LShr => Op::ShiftRightLogical,
        Opcode::AShr => Op::ShiftRightArithmetic,
        Opcode::ZExt | Opcode::Trunc => Op::UConvert,
        Opcode::SExt => Op::SConvert,
        Opcode::BitCast => Op::Bitcast,
        Opcode::FAdd => Op::FAdd,
        Opcode::FSub => Op::FSub,
        Opcode::FMul => Op::FMul,
        Opcode::FDiv => Op::FDiv,
        Opcode::FNeg => Op::FNegate,
        Opcode::FPExt | Opcode::FPTrunc => Op::FConvert,
        Opcode::FPToUI => Op::ConvertFToU,
        Opcode::FPToSI => Op::ConvertFToS,
        Opcode::UIToFP => Op::ConvertUToF,
        Opcode::SIToFP => Op::ConvertSToF,
        Opcode::Select => Op::Select,
        Opcode::Freeze => Op::CopyObject,
        Opcode::ICmp => integer_comparison(inst.int_predicate().expect("a predicate")),
        Opcode::FCmp => float_comparison(inst.float_predicate().expect("a predicate")),
        other => unreachable!("the allow-list admits no {other:?}"),
    }
}

fn integer_comparison(predicate: IntPredicate) -> Op {
    match predicate {
        IntPredicate::EQ => Op::IEqual,
        IntPredicate::NE => Op::INotEqual,
        IntPredicate::UGT => Op::UGreaterThan,
        IntPredicate::UGE => Op::UGreaterThanEqual,
        IntPredicate::ULT => Op::ULessThan,
        IntPredicate::ULE => Op::ULessThanEqual,
        IntPredicate::SGT => Op::SGreaterThan,
        IntPredicate::SGE => Op::SGreaterThanEqual,
        IntPredicate::SLT => Op::SLessThan,
        IntPredicate::SLE => Op::SLessThanEqual,
    }
}

fn float_comparison(predicate: FloatPredicate) -> Op {
    match predicate {
        FloatPredicate::OEQ => Op::FOrdEqual,
        FloatPredicate::ONE => Op::FOrdNotEqual,
        FloatPredicate::OGT => Op::FOrdGreaterThan,
        FloatPredicate::OGE => Op::FOrdGreaterThanEqual,
        FloatPredicate::OLT => Op::FOrdLessThan,
        FloatPredicate::OLE => Op::FOrdLessThanEqual,
        FloatPredicate::UEQ => Op::FUnordEqual,
        FloatPredicate::UNE => Op::FUnordNotEqual,
        FloatPredicate::UGT => Op::FUnordGreaterThan,
        FloatPredicate::UGE => Op::FUnordGreaterThanEqual,
        FloatPredicate::ULT => Op::FUnordLessThan,
        FloatPredicate::ULE => Op::FUnordLessThanEqual,
        other => unreachable!("the allow-list admits no {other:?}"),
    }
}
