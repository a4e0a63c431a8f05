//! The edits that make the back end's output a complete shader: each marker call becomes what it stands for.

use std::collections::HashMap;

use rspirv::dr::{Instruction, Module, Operand};
use rspirv::spirv::{AddressingModel, ExecutionModel, MemoryModel, Op, PackedVectorFormat, Scope, StorageClass, Word};
use rspirv::spirv::{BuiltIn, Decoration, ExecutionMode, GlslStd450Op as Glsl, MemoryAccess, MemorySemantics};

use super::back_end::{Marker, Markers, marker_named};
use super::editor::{Editor, Variable, ids};
use super::images::ImageCode;
use super::interface::{GROUP_SIZE_IDS, Interface, Parameter, Slices};
use super::merges;
use super::objects::Objects;
use super::sub_groups;
use super::variables::{VariableKey, Variables};
use crate::llvm::{Error, Result};
use crate::target::vulkan::image::ImageAction;
use crate::target::vulkan::{LaunchValue, Operation, Reach, Setting, is_sub_group_input};

/// One of SPIR-V's universal limits.
const MOST_IDS: Word = 4_194_303;

pub fn finish(mut module: Module, markers: &Markers, objects: &Objects, interface: &Interface) -> Result<Module> {
    let markers = take_markers(&mut module, markers);
    let mut blocks = std::mem::take(&mut module.functions[0].blocks);
    declare_entry_point(&mut module, &interface.entry_point);

    let mut editor = Editor::new(module);
    let group_size = declare_group_size(&mut editor, interface);
    let mut finisher =
        Finisher { editor, variables: Variables::new(objects, interface), interface, group_size, code: Vec::new() };
    for block in &mut blocks {
        for inst in block.instructions.drain(..) {
            if inst.class.opcode == Op::FunctionCall
                && let Some(&marker) = markers.get(&inst.operands[0].unwrap_id_ref())
            {
                finisher.replace(marker, &inst);
            } else {
                finisher.keep(inst);
            }
        }
        block.instructions = std::mem::take(&mut finisher.code);
    }
    blocks[0].instructions.splice(..0, finisher.variables.private);
    let blocks = merges::declare(&mut finisher.editor, blocks)?;
    if finisher.editor.fresh_id() >= MOST_IDS {
        return Err(Error::new("it has more instructions than SPIR-V allows; unroll less, or split it"));
    }
    let mut module = finisher.editor.module;
    module.functions[0].blocks = blocks;
    Ok(module)
}

fn declare_entry_point(module: &mut Module, name: &str) {
    // The first version that has all of this without extensions.
    module.header.as_mut().expect("a module that was read has a header").set_version(1, 5);
    module.ext_inst_imports.clear();
    module.debug_string_source.clear();
    let model = vec![AddressingModel::Logical.into(), MemoryModel::GLSL450.into()];
    module.memory_model = Some(Instruction::new(Op::MemoryModel, None, None, model));
    let function = Operand::IdRef(module.functions[0].def_id().expect("a function that was read has an id"));
    let operands = vec![ExecutionModel::GLCompute.into(), function, name.into()];
    module.entry_points = vec![Instruction::new(Op::EntryPoint, None, None, operands)];
}

/// Finds the markers by their linkage names, and drops their declarations along with all names and decorations.
fn take_markers(module: &mut Module, markers: &Markers) -> HashMap<Word, Marker> {
    module.functions.retain(|function| !function.blocks.is_empty());
    module.debug_names.clear();
    let marker = |annotation: Instruction| match &annotation.operands[..] {
        [Operand::IdRef(id), _, Operand::LiteralString(name), ..] => Some((*id, marker_named(markers, name)?)),
        _ => None,
    };
    module.annotations.drain(..).filter_map(marker).collect()
}

fn declare_group_size(editor: &mut Editor, interface: &Interface) -> [Word; 3] {
    let size = interface.fixed_group_size.unwrap_or([1; 3]);
    let mode = [editor.module.entry_points[0].operands[1].clone(), ExecutionMode::LocalSize.into()];
    let operands = mode.into_iter().chain(size.map(Operand::from)).collect();
    editor.module.execution_modes = vec![Instruction::new(Op::ExecutionMode, None, None, operands)];
    if interface.fixed_group_size.is_some() {
        return size.map(|size| editor.word(size));
    }
    // This overrides the execution mode and, unlike `LocalSizeId`, needs no device feature.
    let (lanes, word) = (GROUP_SIZE_IDS.map(|spec_id| editor.spec_constant(spec_id, 1)), editor.int(32));
    let ty = editor.vector(word, 3);
    let vector = editor.distinct(Op::SpecConstantComposite, Some(ty), ids(&lanes));
    editor.decorate(vector, Decoration::BuiltIn, [BuiltIn::WorkgroupSize.into()]);
    lanes
}

struct Finisher<'a> {
    editor: Editor,
    variables: Variables<'a>,
    interface: &'a Interface,
    group_size: [Word; 3],
    /// The block that is being rebuilt.
    code: Vec<Instruction>,
}

impl Finisher<'_> {
    /// Without `NoContraction`, drivers fold `(a + b) - a` and `(double)(float)x`, and so undo compensated arithmetic.
    fn keep(&mut self, inst: Instruction) {
        use Op::*;
        let rounding = [FAdd, FSub, FMul, FDiv, FConvert, ConvertFToS, ConvertFToU, ConvertSToF, ConvertUToF];
        if rounding.contains(&inst.class.opcode) {
            self.editor.decorate(inst.result_id.expect("a result"), Decoration::NoContraction, []);
        }
        self.code.push(inst);
    }

    fn replace(&mut self, marker: Marker, call: &Instruction) {
        let args: Vec<_> = call.operands[1..].iter().filter_map(Operand::id_ref_any).collect();
        let (op, operands) = match marker.operation {
            Operation::Load { .. } | Operation::Store { .. } | Operation::Atomic(_) => self.access(marker, &args),
            Operation::Barrier(reach) => self.barrier(Scope::Workgroup, reach),
            Operation::SubGroupBarrier(reach) => self.barrier(Scope::Subgroup, reach),
            Operation::SubGroup(op, grouping) => (op, sub_groups::operands(&mut self.editor, grouping, &args)),
            Operation::Anchor => unreachable!("the allow-list has no anchors"),
            Operation::PackedDot(op) => {
                (op, [ids(&args), vec![PackedVectorFormat::PackedVectorFormat4x8Bit.into()]].concat())
            }
            Operation::Fence(reach) => {
                // OpenCL 1 promises only the work-group, but its programs publish results to other groups this way.
                let scope = if reach == Reach::Local { Scope::Workgroup } else { Scope::Device };
                (Op::MemoryBarrier, ids(&[self.editor.word(scope as u32), self.semantics(reach)]))
            }
            Operation::Input(input, axis) => self.input(input, axis),
            Operation::Launch(LaunchValue::GroupSize, axis) => (Op::CopyObject, ids(&[self.group_size[axis as usize]])),
            Operation::Launch(value, axis) => {
                let offset = self.interface.push_constant_offset(value).expect("a place for each value that is read");
                self.load_word(VariableKey::PushConstants, Some(offset / 4 + axis))
            }
            Operation::Argument(word) => {
                let buffer = self.interface.argument_buffer.as_ref();
                let block = buffer.map_or(VariableKey::PushConstants, |it| VariableKey::ArgumentBuffer(it.binding));
                self.load_word(block, Some(word))
            }
            Operation::Present(index) => self.setting(self.interface.spec_id_of(Setting::Argument(index)), 1),
            Operation::Setting(setting) => self.setting(self.interface.spec_id_of(setting), 0),
            Operation::Image(action, index) => self.image(action, index, &args),
            Operation::Core(op) => (op, ids(&args)),
            Operation::Glsl(op) => self.extended(op, &args),
            Operation::ExactFma => {
                self.editor.decorate(call.result_id.expect("a result"), Decoration::NoContraction, []);
                self.extended(Glsl::Fma, &args)
            }
        };
        let has_result =
            !matches!(op, Op::Store | Op::AtomicStore | Op::ImageWrite | Op::ControlBarrier | Op::MemoryBarrier);
        let (ty, id) = if has_result { (call.result_type, call.result_id) } else { (None, None) };
        self.code.push(Instruction::new(op, ty, id, operands));
    }

    fn setting(&mut self, spec_id: u32, default: u32) -> (Op, Vec<Operand>) {
        (Op::CopyObject, ids(&[self.variables.spec_constant(&mut self.editor, spec_id, default)]))
    }

    fn image(&mut self, action: ImageAction, index: u32, args: &[Word]) -> (Op, Vec<Operand>) {
        let image = self.interface.image(index);
        let texel = action.texel().unwrap_or(image.texel);
        let variable = self.variables.get(&mut self.editor, VariableKey::Image(index, texel));
        let mut code = ImageCode { editor: &mut self.editor, code: &mut self.code, shape: image.shape, texel };
        let last = code.spell(action, variable, args);
        let ImageAction::Size(axis) = action else { return last };
        let (queried, given) = (
            self.add_word(last),
            self.variables.spec_constant(&mut self.editor, image.size_spec_ids[axis as usize], 0),
        );
        let (bool, is_given, zero) =
            (self.editor.shared(Op::TypeBool, None, Vec::new()), self.editor.fresh_id(), self.editor.word(0));
        self.code.push(Instruction::new(Op::INotEqual, Some(bool), Some(is_given), ids(&[given, zero])));
        (Op::Select, ids(&[is_given, given, queried]))
    }

    fn add_word(&mut self, (op, operands): (Op, Vec<Operand>)) -> Word {
        let (ty, id) = (self.editor.int(32), self.editor.fresh_id());
        self.code.push(Instruction::new(op, Some(ty), Some(id), operands));
        id
    }

    /// A dispatch may be only a slice of the groups. The constants that say so are 0 unless the host sets them.
    fn input(&mut self, input: BuiltIn, axis: u32) -> (Op, Vec<Operand>) {
        let own = self.load_word(VariableKey::Input(input), (!is_sub_group_input(input)).then_some(axis));
        let Slices { first_group_spec_ids: first, group_count_spec_ids: count } = self.interface.slices;
        let spec_id = match input {
            BuiltIn::WorkgroupId | BuiltIn::GlobalInvocationId => first[axis as usize],
            BuiltIn::NumWorkgroups => count[axis as usize],
            _ => return own,
        };
        let (own, mut given) = (self.add_word(own), self.variables.spec_constant(&mut self.editor, spec_id, 0));
        if input == BuiltIn::NumWorkgroups {
            return self.extended(Glsl::UMax, &[own, given]);
        }
        if input == BuiltIn::GlobalInvocationId {
            given = self.add_word((Op::IMul, ids(&[given, self.group_size[axis as usize]])));
        }
        (Op::IAdd, ids(&[own, given]))
    }

    fn barrier(&mut self, waiting: Scope, reach: Reach) -> (Op, Vec<Operand>) {
        let seeing = if reach == Reach::Device { Scope::Device } else { Scope::Workgroup };
        let [waiting, seeing] = [waiting, seeing].map(|scope| self.editor.word(scope as u32));
        (Op::ControlBarrier, ids(&[waiting, seeing, self.semantics(reach)]))
    }

    fn extended(&mut self, op: Glsl, args: &[Word]) -> (Op, Vec<Operand>) {
        let name = vec![Operand::IdRef(self.editor.glsl_import()), Operand::LiteralExtInstInteger(op as u32)];
        (Op::ExtInst, [name, ids(args)].concat())
    }

    fn access(&mut self, marker: Marker, args: &[Word]) -> (Op, Vec<Operand>) {
        let (number, element) = marker.view.expect("an access has an object");
        let (variable, ty) =
            (self.variables.get(&mut self.editor, VariableKey::View(number, element)), self.editor.element(element));
        let (pointer, values) = (self.element_pointer(variable, ty, args[0]), &args[1..]);
        let plain = |volatile: bool| {
            let flags = volatile.then(|| MemoryAccess::VOLATILE.into());
            ids(&[pointer]).into_iter().chain(ids(values)).chain(flags).collect()
        };
        match marker.operation {
            Operation::Load { volatile } => (Op::Load, plain(volatile)),
            Operation::Store { volatile } => (Op::Store, plain(volatile)),
            Operation::Atomic(op) => {
                let scope = if variable.class == StorageClass::Workgroup { Scope::Workgroup } else { Scope::Device };
                let relaxed = vec![self.editor.word(0); if op == Op::AtomicCompareExchange { 2 } else { 1 }];
                (op, ids(&[&[pointer, self.editor.word(scope as u32)], &relaxed[..], values].concat()))
            }
            other => unreachable!("{other:?} is no access"),
        }
    }

    fn load_word(&mut self, name: VariableKey, index: Option<u32>) -> (Op, Vec<Operand>) {
        let (variable, word) = (self.variables.get(&mut self.editor, name), self.editor.int(32));
        let index = index.map(|index| self.editor.word(index));
        (Op::Load, ids(&[index.map_or(variable.id, |index| self.element_pointer(variable, word, index))]))
    }

    fn element_pointer(&mut self, variable: Variable, element: Word, index: Word) -> Word {
        // A buffer's array is the one member of a block.
        let member = (variable.class == StorageClass::StorageBuffer).then(|| self.editor.word(0));
        let (ty, id) = (self.editor.pointer(variable.class, element), self.editor.fresh_id());
        let path = [&[variable.id], member.as_slice(), &[index]].concat();
        self.code.push(Instruction::new(Op::AccessChain, Some(ty), Some(id), ids(&path)));
        id
    }

    fn semantics(&mut self, reach: Reach) -> Word {
        let mut semantics = MemorySemantics::ACQUIRE_RELEASE | MemorySemantics::WORKGROUP_MEMORY;
        semantics.set(MemorySemantics::UNIFORM_MEMORY, reach != Reach::Local);
        let is_shared =
            |it: &Parameter| matches!(it, Parameter::Image(image) if image.shape.is_read && image.shape.is_written);
        semantics
            .set(MemorySemantics::IMAGE_MEMORY, reach != Reach::Local && self.interface.args.iter().any(is_shared));
        self.editor.word(semantics.bits())
    }
}
