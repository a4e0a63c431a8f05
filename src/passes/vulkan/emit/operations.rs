//! Spells each [`Operation`] in SPIR-V: accesses, barriers, images, and the values that come from the host.

use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::{BuiltIn, GlslStd450Op as Glsl, MemoryAccess, MemorySemantics};
use rspirv::spirv::{Op, PackedVectorFormat, Scope, StorageClass, Word};

use super::editor::{Editor, Spelling, Variable, ids};
use super::images::ImageCode;
use super::interface::{Delivery, GROUP_SIZE_IDS, Interface, Parameter, Slices, Source};
use super::objects::{Objects, element_of, object_of};
use super::sub_groups;
use super::variables::{VariableKey, Variables};
use crate::llvm::Call;
use crate::passes::vulkan::bits;
use crate::target::vulkan::image::ImageAction;
use crate::target::vulkan::{LaunchValue, Operation, Reach, Setting, is_sub_group_input};

pub struct Operations<'a> {
    pub editor: &'a mut Editor,
    pub variables: Variables<'a>,
    /// The block that is being written.
    pub code: Vec<Instruction>,
    objects: &'a Objects,
    interface: &'a Interface,
}

impl<'a> Operations<'a> {
    pub fn new(editor: &'a mut Editor, objects: &'a Objects, interface: &'a Interface) -> Self {
        Operations { editor, variables: Variables::new(objects, interface), code: Vec::new(), objects, interface }
    }

    /// Adds what leads up to the last instruction, and returns that. `args` are the call's, but for an object.
    pub fn spell(&mut self, operation: Operation, call: Call, args: &[Word]) -> Spelling {
        match operation {
            Operation::Load { .. } | Operation::Store { .. } | Operation::Atomic(_) => {
                self.access(operation, call, args)
            }
            Operation::Barrier(reach) => self.barrier(Scope::Workgroup, reach),
            Operation::SubGroupBarrier(reach) => self.barrier(Scope::Subgroup, reach),
            Operation::SubGroup(op, grouping) => (op, sub_groups::operands(self.editor, grouping, args)),
            Operation::Anchor => unreachable!("the allow-list has no anchors"),
            Operation::PackedDot(op) => {
                (op, [ids(args), vec![PackedVectorFormat::PackedVectorFormat4x8Bit.into()]].concat())
            }
            Operation::Fence(reach) => {
                // OpenCL 1 promises only the work-group, but its programs publish results to other groups this way.
                let scope = if reach == Reach::Local { Scope::Workgroup } else { Scope::Device };
                (Op::MemoryBarrier, ids(&[self.editor.word(scope as u32), self.semantics(reach)]))
            }
            Operation::Input(input, axis) => self.input(input, axis),
            Operation::Launch(LaunchValue::GroupSize, axis) => (Op::CopyObject, ids(&[self.group_size(axis)])),
            Operation::Launch(value, axis) => match self.interface.delivery_of(value) {
                Delivery::Offset(offset) => self.pushed(offset + 4 * axis),
                Delivery::SpecIds(spec_ids) => self.setting(Source::SpecId(spec_ids[axis as usize]), 1),
            },
            Operation::Argument(word) => {
                let is_pushed = self.interface.argument_buffer.is_none();
                let block = if is_pushed { VariableKey::PushConstants } else { VariableKey::ArgumentBuffer };
                self.load_word(block, Some(self.interface.first_value / 4 + word))
            }
            Operation::Present(index) => self.setting(self.interface.source_of(Setting::Argument(index)), 1),
            Operation::Setting(setting) => self.setting(self.interface.source_of(setting), 0),
            Operation::Image(action, index) => self.image(action, index, args),
            Operation::Core(op) => (op, ids(args)),
            Operation::Glsl(op) => self.extended(op, args),
            Operation::ExactFma => self.extended(Glsl::Fma, args),
        }
    }

    fn group_size(&mut self, axis: u32) -> Word {
        match self.interface.fixed_group_size {
            Some(size) => self.editor.word(size[axis as usize]),
            None => self.editor.spec_constant(GROUP_SIZE_IDS[axis as usize], 1),
        }
    }

    fn pushed(&mut self, offset: u32) -> Spelling {
        self.load_word(VariableKey::PushConstants, Some(offset / 4))
    }

    fn setting(&mut self, source: Source, default: u32) -> Spelling {
        match source {
            Source::SpecId(spec_id) => (Op::CopyObject, ids(&[self.editor.spec_constant(spec_id, default)])),
            Source::Fixed(word) => (Op::CopyObject, ids(&[self.editor.word(word)])),
            Source::Pushed(offset) => self.pushed(offset),
            Source::PushedHalves(offset) => {
                let [high, low] = [offset, offset + 4].map(|offset| {
                    let load = self.pushed(offset);
                    self.add_word(load)
                });
                let shift = (Op::ShiftLeftLogical, ids(&[high, self.editor.word(16)]));
                (Op::BitwiseOr, ids(&[self.add_word(shift), low]))
            }
        }
    }

    fn image(&mut self, action: ImageAction, index: u32, args: &[Word]) -> Spelling {
        let image = self.interface.image(index);
        let texel = action.texel().unwrap_or(image.texel);
        let variable = self.variables.get(self.editor, VariableKey::Image(index, texel));
        let mut code = ImageCode { editor: self.editor, code: &mut self.code, shape: image.shape, texel };
        let last = code.spell(action, variable, args);
        let (ImageAction::Size(axis), Some(spec_ids)) = (action, image.size_spec_ids) else { return last };
        let (queried, given) = (self.add_word(last), self.editor.spec_constant(spec_ids[axis as usize], 0));
        let (bool, zero) = (self.editor.shared(Op::TypeBool, None, Vec::new()), self.editor.word(0));
        let is_given = self.editor.append(&mut self.code, bool, (Op::INotEqual, ids(&[given, zero])));
        (Op::Select, ids(&[is_given, given, queried]))
    }

    fn add_word(&mut self, spelling: Spelling) -> Word {
        let ty = self.editor.int(32);
        self.editor.append(&mut self.code, ty, spelling)
    }

    /// A dispatch may be only a slice of the groups. The constants that say so are 0 unless the host sets them.
    fn input(&mut self, input: BuiltIn, axis: u32) -> Spelling {
        let own = self.load_word(VariableKey::Input(input), (!is_sub_group_input(input)).then_some(axis));
        let Some(Slices { first_group_spec_ids: first, group_count_spec_ids: count }) = self.interface.slices else {
            return own;
        };
        let spec_id = match input {
            BuiltIn::WorkgroupId | BuiltIn::GlobalInvocationId => first[axis as usize],
            BuiltIn::NumWorkgroups => count[axis as usize],
            _ => return own,
        };
        let (own, mut given) = (self.add_word(own), self.editor.spec_constant(spec_id, 0));
        if input == BuiltIn::NumWorkgroups {
            return self.extended(Glsl::UMax, &[own, given]);
        }
        if input == BuiltIn::GlobalInvocationId {
            let size = self.group_size(axis);
            given = self.add_word((Op::IMul, ids(&[given, size])));
        }
        (Op::IAdd, ids(&[own, given]))
    }

    fn barrier(&mut self, waiting: Scope, reach: Reach) -> Spelling {
        let seeing = if reach == Reach::Device { Scope::Device } else { Scope::Workgroup };
        let [waiting, seeing] = [waiting, seeing].map(|scope| self.editor.word(scope as u32));
        (Op::ControlBarrier, ids(&[waiting, seeing, self.semantics(reach)]))
    }

    fn extended(&mut self, op: Glsl, args: &[Word]) -> Spelling {
        (Op::ExtInst, [self.editor.extended("GLSL.std.450", op as u32), ids(args)].concat())
    }

    fn access(&mut self, operation: Operation, call: Call, args: &[Word]) -> Spelling {
        let number = self.objects.get_index_of(&object_of(call)).expect("an object that is accessed");
        let (element, (&index, values)) = (element_of(call), args.split_first().expect("an index"));
        let ty = self.editor.ty(element);
        let (array, index) = match self.variables.device_block(self.editor, number, element) {
            Some(block) => {
                let id = self.editor.append(&mut self.code, block, (Op::ConvertUToPtr, ids(&[index])));
                (Variable { id, class: StorageClass::PhysicalStorageBuffer }, self.editor.word(0))
            }
            None => (self.variables.get(self.editor, VariableKey::View(number, element)), index),
        };
        let pointer = self.element_pointer(array, ty, index);
        let plain = |volatile: bool| {
            let align = (array.class == StorageClass::PhysicalStorageBuffer).then(|| bits::width(element) as u32 / 8);
            let mut flags = MemoryAccess::NONE;
            flags.set(MemoryAccess::VOLATILE, volatile);
            flags.set(MemoryAccess::ALIGNED, align.is_some());
            let flags = (!flags.is_empty()).then(|| flags.into());
            ids(&[pointer]).into_iter().chain(ids(values)).chain(flags).chain(align.map(Operand::from)).collect()
        };
        match operation {
            Operation::Load { volatile } => (Op::Load, plain(volatile)),
            Operation::Store { volatile } => (Op::Store, plain(volatile)),
            Operation::Atomic(op) => {
                let scope = if array.class == StorageClass::Workgroup { Scope::Workgroup } else { Scope::Device };
                let relaxed = vec![self.editor.word(0); if op == Op::AtomicCompareExchange { 2 } else { 1 }];
                (op, ids(&[&[pointer, self.editor.word(scope as u32)], &relaxed[..], values].concat()))
            }
            other => unreachable!("{other:?} is no access"),
        }
    }

    fn load_word(&mut self, name: VariableKey, index: Option<u32>) -> Spelling {
        let (variable, word) = (self.variables.get(self.editor, name), self.editor.int(32));
        let index = index.map(|index| self.editor.word(index));
        (Op::Load, ids(&[index.map_or(variable.id, |index| self.element_pointer(variable, word, index))]))
    }

    fn element_pointer(&mut self, variable: Variable, element: Word, index: Word) -> Word {
        // A buffer's array is the one member of a block.
        let member = (variable.class == StorageClass::StorageBuffer).then(|| self.editor.word(0));
        let ty = self.editor.pointer(variable.class, element);
        let path = [&[variable.id], member.as_slice(), &[index]].concat();
        self.editor.append(&mut self.code, ty, (Op::AccessChain, ids(&path)))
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
