//! Declares images, and spells their reads, writes and queries.

use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::{Capability, Decoration, Dim, ImageFormat, ImageOperands, Op, StorageClass, Word};

use super::editor::{Editor, Spelling, Variable, ids};
use crate::target::vulkan::image::{ImageAction, ImageShape, Texel};

fn lane_type(editor: &mut Editor, texel: Texel) -> Word {
    match texel {
        Texel::Float => editor.shared(Op::TypeFloat, None, vec![32u32.into()]),
        Texel::Signed => editor.shared(Op::TypeInt, None, vec![32u32.into(), 1u32.into()]),
        Texel::Unsigned => editor.int(32),
    }
}

fn image_type(editor: &mut Editor, shape: ImageShape, texel: Texel) -> Word {
    let (depth, multisampled, sampled) = (0u32, 0u32, if shape.is_written { 2u32 } else { 1 });
    let flags = [depth, shape.is_array.into(), multisampled, sampled].map(Operand::from);
    let start = [Operand::IdRef(lane_type(editor, texel)), shape.dim.into()];
    editor.shared(Op::TypeImage, None, [&start[..], &flags, &[ImageFormat::Unknown.into()]].concat())
}

/// A kernel that takes an image as several types, depending on its format, has a variable for each at one binding.
pub fn declare(editor: &mut Editor, shape: ImageShape, texel: Texel, binding: u32) -> Variable {
    let ty = image_type(editor, shape, texel);
    let variable = editor.variable(StorageClass::UniformConstant, ty, None);
    editor.bind(variable, 0, binding);
    match (shape.is_read, shape.is_written) {
        (false, _) => editor.decorate(variable.id, Decoration::NonReadable, []),
        (true, true) => {
            [Decoration::Coherent, Decoration::Aliased].into_iter().for_each(|it| editor.decorate(variable.id, it, []))
        }
        (true, false) => {}
    }
    variable
}

pub struct ImageCode<'a> {
    pub editor: &'a mut Editor,
    pub code: &'a mut Vec<Instruction>,
    pub shape: ImageShape,
    pub texel: Texel,
}

impl ImageCode<'_> {
    fn add(&mut self, op: Op, ty: Word, operands: Vec<Operand>) -> Word {
        self.editor.append(self.code, ty, (op, operands))
    }

    /// Adds what leads up to the last instruction, and returns that.
    pub fn spell(&mut self, action: ImageAction, variable: Variable, args: &[Word]) -> Spelling {
        let (shape, word, count) = (self.shape, self.editor.int(32), self.shape.coordinates());
        let (ty, lane) = (image_type(self.editor, shape, self.texel), lane_type(self.editor, self.texel));
        let (image, colour) = (self.add(Op::Load, ty, ids(&[variable.id])), self.editor.vector(lane, 4));
        let place = if count == 1 { word } else { self.editor.vector(word, count) };
        let level = (!shape.is_written && shape.dim != Dim::DimBuffer).then(|| self.editor.word(0));
        if let ImageAction::Size(axis) = action {
            let op = if level.is_some() { Op::ImageQuerySizeLod } else { Op::ImageQuerySize };
            let sizes = ids(&[self.add(op, place, ids(&[&[image], level.as_slice()].concat()))]);
            return if count == 1 {
                (Op::CopyObject, sizes)
            } else {
                (Op::CompositeExtract, [sizes, vec![axis.into()]].concat())
            };
        }
        let (at, words) = args.split_at(count as usize);
        let at = if count == 1 { at[0] } else { self.add(Op::CompositeConstruct, place, ids(at)) };
        let convert = if self.texel == Texel::Unsigned { Op::CopyObject } else { Op::Bitcast };
        if let ImageAction::Write(_) = action {
            return (Op::ImageWrite, ids(&[image, at, self.add(convert, colour, ids(words))]));
        }
        let level = level.into_iter().flat_map(|level| [ImageOperands::LOD.into(), Operand::IdRef(level)]);
        let op = if shape.is_written { Op::ImageRead } else { Op::ImageFetch };
        (convert, ids(&[self.add(op, colour, ids(&[image, at]).into_iter().chain(level).collect())]))
    }
}

/// What an instruction asks of the device. Vulkan 1.3 has all of these, for the formats that say so.
pub fn capability(inst: &Instruction) -> Option<Capability> {
    let is_storage = || inst.operands[5] == Operand::LiteralBit32(2);
    Some(match (inst.class.opcode, inst.operands.get(1)) {
        (Op::TypeImage, Some(Operand::Dim(Dim::Dim1D))) if is_storage() => Capability::Image1D,
        (Op::TypeImage, Some(Operand::Dim(Dim::Dim1D))) => Capability::Sampled1D,
        (Op::TypeImage, Some(Operand::Dim(Dim::DimBuffer))) if is_storage() => Capability::ImageBuffer,
        (Op::TypeImage, Some(Operand::Dim(Dim::DimBuffer))) => Capability::SampledBuffer,
        (Op::ImageQuerySize | Op::ImageQuerySizeLod, _) => Capability::ImageQuery,
        (Op::ImageRead, _) => Capability::StorageImageReadWithoutFormat,
        (Op::ImageWrite, _) => Capability::StorageImageWriteWithoutFormat,
        _ => return None,
    })
}
