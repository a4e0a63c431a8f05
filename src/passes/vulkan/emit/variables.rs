//! Declares the SPIR-V variables of a kernel, each when it is first used.

use std::collections::HashMap;

use rspirv::dr::Instruction;
use rspirv::spirv::{BuiltIn, Decoration, Op, StorageClass, Word};

use super::editor::{Editor, Variable, ids};
use super::images;
use super::interface::{Interface, Parameter};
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
    /// At this binding.
    ArgumentBuffer(u32),
}

pub struct Variables<'a> {
    objects: &'a Objects,
    interface: &'a Interface,
    declared: HashMap<VariableKey, Variable>,
    spec_constants: HashMap<u32, Word>,
    /// The variables that must open the function's first block.
    pub private: Vec<Instruction>,
}

impl<'a> Variables<'a> {
    pub fn new(objects: &'a Objects, interface: &'a Interface) -> Self {
        Variables { objects, interface, declared: HashMap::new(), spec_constants: HashMap::new(), private: Vec::new() }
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
            VariableKey::ArgumentBuffer(binding) => buffer(editor, binding, word, 4, &[Decoration::NonWritable]),
        };
        *self.declared.entry(name).or_insert(variable)
    }

    pub fn spec_constant(&mut self, editor: &mut Editor, spec_id: u32, default: u32) -> Word {
        *self.spec_constants.entry(spec_id).or_insert_with(|| editor.spec_constant(spec_id, default))
    }

    fn view(&mut self, editor: &mut Editor, object: &Object, element: Type) -> Variable {
        let (ty, stride) = (editor.element(element), bits::width(element) as u32 / 8);
        let array = |editor: &mut Editor, length: u32| {
            let length = editor.word(length);
            editor.shared(Op::TypeArray, None, ids(&[ty, length]))
        };
        match object.storage {
            Storage::Buffer(index) | Storage::LocalArgument(index) => match self.interface.args[index] {
                Parameter::Buffer { binding, .. } => buffer(editor, binding, ty, stride, &decorations(object)),
                Parameter::Local { spec_id, .. } => {
                    let length = editor.spec_constant(spec_id, 1);
                    let array = editor.shared(Op::TypeArray, None, ids(&[ty, length]));
                    editor.variable(StorageClass::Workgroup, array, None)
                }
                _ => unreachable!("a by-value argument is copied before it is accessed"),
            },
            Storage::Variable(global) => {
                let variable = self.interface.variables.iter().find(|it| it.name == global.name());
                buffer(editor, variable.expect("a binding for each variable").binding, ty, stride, &decorations(object))
            }
            Storage::Print => {
                buffer(editor, self.interface.printf.as_ref().expect("a binding").binding, ty, stride, &[])
            }
            Storage::Local(length) => {
                let array = array(editor, length);
                editor.variable(StorageClass::Workgroup, array, None)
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
                editor.decorate(table.id, Decoration::NonWritable, []);
                table
            }
        }
    }
}

fn buffer(editor: &mut Editor, binding: u32, element: Word, stride: u32, decorations: &[Decoration]) -> Variable {
    let array = editor.distinct(Op::TypeRuntimeArray, None, ids(&[element]));
    editor.decorate(array, Decoration::ArrayStride, [stride.into()]);
    let block = editor.block(&[array], 0);
    let variable = editor.variable(StorageClass::StorageBuffer, block, None);
    editor.bind(variable, binding);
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
    let ty = editor.element(element);
    lanes.chunks(count as usize).map(|vector| editor.shared(Op::ConstantComposite, Some(ty), ids(vector))).collect()
}
