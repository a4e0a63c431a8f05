//! Declares the SPIR-V variables of a kernel, each when it is first used.

use std::collections::HashMap;

use rspirv::dr::Instruction;
use rspirv::spirv::{BuiltIn, Decoration, Op, StorageClass, Word};

use super::editor::{Editor, Variable, ids};
use super::images;
use super::interface::{ArgumentBuffer, Interface, Parameter};
use super::objects::{Object, Objects, Storage};
use crate::llvm::Type;
use crate::passes::vulkan::bits;
use crate::target::vulkan::image::Texel;
use crate::target::vulkan::is_sub_group_input;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum VariableKey {
    /// An object, by its number, as an array of this element.
    View(usize, Type),
    /// The argument with this index.
    Image(u32, Texel),
    Input(BuiltIn),
    PushConstants,
    ArgumentBuffer,
}

pub struct Variables<'a> {
    objects: &'a Objects,
    interface: &'a Interface,
    declared: HashMap<VariableKey, Variable>,
    device_blocks: HashMap<Type, Word>,
    /// The variables that must open the function's first block.
    pub private: Vec<Instruction>,
    /// The variables in local memory whose size is fixed, with their bytes.
    pub local: Vec<(Word, u32)>,
}

impl<'a> Variables<'a> {
    pub fn new(objects: &'a Objects, interface: &'a Interface) -> Self {
        let (declared, device_blocks, private, local) = Default::default();
        Variables { objects, interface, declared, device_blocks, private, local }
    }

    pub fn get(&mut self, editor: &mut Editor, name: VariableKey) -> Variable {
        if let Some(&variable) = self.declared.get(&name) {
            return variable;
        }
        let word = editor.int(32);
        let variable = match name {
            VariableKey::View(number, element) => self.view(editor, &self.objects[number], element),
            VariableKey::Image(index, texel) => {
                let image = self.interface.image(index);
                images::declare(editor, image.shape, texel, image.binding)
            }
            VariableKey::Input(input) => {
                let ty = if is_sub_group_input(input) { word } else { editor.vector(word, 3) };
                let variable = editor.variable(StorageClass::Input, ty, None);
                editor.decorate(variable.id, Decoration::BuiltIn, [input.into()]);
                variable
            }
            VariableKey::PushConstants => {
                let block = editor.block(&vec![word; self.interface.push_constant_bytes as usize / 4], 4);
                editor.variable(StorageClass::PushConstant, block, None)
            }
            VariableKey::ArgumentBuffer => match *self.interface.argument_buffer.as_ref().expect("a binding") {
                ArgumentBuffer { binding, bytes, is_uniform: true } => {
                    let block = editor.block(&vec![word; bytes as usize / 4], 4);
                    let variable = editor.variable(StorageClass::Uniform, block, None);
                    editor.bind(variable, 0, binding);
                    variable
                }
                ArgumentBuffer { binding, .. } => buffer(editor, [0, binding], word, 4, &[Decoration::NonWritable]),
            },
        };
        *self.declared.entry(name).or_insert(variable)
    }

    /// The type of a pointer to a block of one element in the device's memory, if that is the object with this number.
    pub fn device_block(&mut self, editor: &mut Editor, number: usize, element: Type) -> Option<Word> {
        let object = Some(&self.objects[number]).filter(|object| matches!(object.storage, Storage::Device))?;
        let declare = || {
            let member = editor.ty(element);
            let block = editor.block(&[member], 0);
            if object.is_shared {
                editor.decorate_member(block, 0, &[Decoration::Coherent.into()]);
            }
            editor.pointer(StorageClass::PhysicalStorageBuffer, block)
        };
        Some(*self.device_blocks.entry(element).or_insert_with(declare))
    }

    fn view(&mut self, editor: &mut Editor, object: &Object, element: Type) -> Variable {
        let (ty, stride) = (editor.ty(element), bits::width(element) as u32 / 8);
        let array = |editor: &mut Editor, length: u32| {
            let length = editor.word(length);
            editor.shared(Op::TypeArray, None, ids(&[ty, length]))
        };
        match object.storage {
            Storage::Buffer(index) | Storage::LocalArgument(index) => match self.interface.args[index] {
                Parameter::Buffer { binding, .. } => buffer(editor, [0, binding], ty, stride, &decorations(object)),
                Parameter::Local { spec_id, element_bytes } => {
                    let mut length = editor.spec_constant(spec_id, 1);
                    if element_bytes < stride.into() {
                        // The host counts bytes.
                        let [rest, stride] = [stride - 1, stride].map(|number| editor.word(number));
                        let rounded = editor.spec_operation(Op::IAdd, length, rest);
                        length = editor.spec_operation(Op::UDiv, rounded, stride);
                    }
                    let array = editor.shared(Op::TypeArray, None, ids(&[ty, length]));
                    editor.variable(StorageClass::Workgroup, array, None)
                }
                _ => unreachable!("a by-value argument is copied before it is accessed"),
            },
            Storage::Variable(global) => {
                let variable = self.interface.variables.iter().find(|it| it.name == global.name());
                let binding = variable.expect("a binding for each variable").binding;
                buffer(editor, [0, binding], ty, stride, &decorations(object))
            }
            Storage::Print => {
                let records = self.interface.printf.as_ref().expect("a binding");
                buffer(editor, [records.set, records.binding], ty, stride, &[])
            }
            Storage::Device => unreachable!("the device's memory is no variable"),
            Storage::Local(length) => {
                let array = array(editor, length);
                let variable = editor.variable(StorageClass::Workgroup, array, None);
                self.local.push((variable.id, length * stride));
                variable
            }
            Storage::Private(length) => {
                let (array, class) = (array(editor, length), StorageClass::Function);
                let (pointer, id) = (editor.pointer(class, array), editor.fresh_id());
                self.private.push(Instruction::new(Op::Variable, Some(pointer), Some(id), vec![class.into()]));
                Variable { id, class }
            }
            Storage::Table(ref lanes) => {
                let elements = table_elements(editor, element, lanes);
                let array = array(editor, elements.len() as u32);
                let contents = editor.shared(Op::ConstantComposite, Some(array), ids(&elements));
                let table = editor.variable(StorageClass::Private, array, Some(contents));
                if editor.has_version(4) {
                    editor.decorate(table.id, Decoration::NonWritable, []);
                }
                table
            }
        }
    }
}

fn buffer(
    editor: &mut Editor,
    [set, binding]: [u32; 2],
    element: Word,
    stride: u32,
    decorations: &[Decoration],
) -> Variable {
    let array = editor.distinct(Op::TypeRuntimeArray, None, ids(&[element]));
    editor.decorate(array, Decoration::ArrayStride, [stride.into()]);
    let block = editor.block(&[array], 0);
    let variable = editor.variable(StorageClass::StorageBuffer, block, None);
    editor.bind(variable, set, binding);
    for &decoration in decorations {
        editor.decorate(variable.id, decoration, []);
    }
    variable
}

/// OpenCL lets a host pass one buffer as two arguments, where Vulkan assumes that variables do not overlap.
fn decorations(buffer: &Object) -> Vec<Decoration> {
    let is_alone = buffer.is_exclusive && !(buffer.has_several_views && buffer.is_written);
    let mut decorations = vec![if is_alone { Decoration::Restrict } else { Decoration::Aliased }];
    if buffer.is_exclusive && !buffer.is_written {
        decorations.push(Decoration::NonWritable);
    }
    if buffer.is_shared {
        decorations.push(Decoration::Coherent);
    }
    decorations
}

fn table_elements(editor: &mut Editor, element: Type, lanes: &[u64]) -> Vec<Word> {
    let lanes: Vec<_> = lanes.iter().map(|&lane| editor.constant(bits::width(element.scalar()) as u32, lane)).collect();
    let Some(count) = element.lanes() else { return lanes };
    let ty = editor.ty(element);
    lanes.chunks(count as usize).map(|vector| editor.shared(Op::ConstantComposite, Some(ty), ids(vector))).collect()
}
