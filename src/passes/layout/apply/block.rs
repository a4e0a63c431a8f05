//! One variable that takes the place of several: an arena or a constant buffer.

use crate::llvm::{Error, Global, Linkage, Result, Shape, Type, Value};

/// Marks a variable as made here, so that a second run leaves it alone.
const MARK: &str = "kerf.block";

pub struct MergedVariable {
    name: String,
    bytes: u64,
    /// With their offsets, in ascending order. There is at least one.
    pub members: Vec<(Global, u64)>,
}

impl MergedVariable {
    /// `None` if there are no members.
    pub fn plan(name: String, bytes: u64, mut members: Vec<(Global, u64)>) -> Result<Option<MergedVariable>> {
        members.sort_by_key(|&(member, offset)| (offset, Shape::of(member).size));
        let Some(&(first, _)) = members.first() else { return Ok(None) };
        for &(member, _) in &members {
            let obstacle = if !member.is_defined() {
                "another module defines it; link that module first".to_owned()
            } else if member.metadata("absolute_symbol").is_some() {
                "it has a fixed address already; apply the layout before the back end's own".to_owned()
            } else if member.address_space() != first.address_space() {
                format!("'{}' goes there too, and is in another address space", first.name())
            } else if bytes == u64::MAX {
                "the total size overflows".to_owned()
            } else {
                continue;
            };
            return Err(
                Error::new(format!("cannot move '{}' into '{name}': {obstacle}", member.name())).at(member.value())
            );
        }
        Ok(Some(MergedVariable { name, bytes, members }))
    }

    /// The variable, if an earlier run made it.
    pub fn existing(&self) -> Option<Global> {
        if let [(only, 0)] = self.members[..] { only.metadata(MARK).map(|_| only) } else { None }
    }

    /// Adds the variable, with the members' contents. The members stay as they are.
    pub fn build(&self, linkage: Linkage) -> Global {
        let members = || self.members.iter().map(|&(member, _)| member);
        let first = self.members[0].0;
        let contents = self.contents();
        let block = first.module().add_global(&self.name, contents.ty(), first.address_space(), linkage);
        block.set_initializer(contents);
        block.set_read_only(members().all(Global::is_read_only));
        block.set_align(members().map(|member| Shape::of(member).align).fold(1, u64::max));
        block.set_metadata(MARK, block.context().md_tuple(&[]));
        block
    }

    /// A packed struct, whose padding is explicit.
    fn contents(&self) -> Value {
        let context = self.members[0].0.context();
        let padding = |bytes| (bytes > 0).then(|| context.bytes(bytes).zero());
        let (mut fields, mut end, mut is_undefined) = (Vec::new(), 0, true);
        for &(member, offset) in &self.members {
            let (value, size) = (member.initializer().expect("a definition"), Shape::of(member).size);
            if size > 0 {
                fields.extend(padding(offset - end).into_iter().chain([value]));
                is_undefined &= value.is_undefined();
                end = offset + size;
            }
        }
        fields.extend(padding(self.bytes - end));
        let ty = context.struct_of(&fields.iter().map(|field| field.ty()).collect::<Vec<Type>>(), true);
        // Back ends take no other initialiser for local memory.
        if is_undefined { ty.undef() } else { ty.const_aggregate(&fields) }
    }
}

/// Replaces every use of `member` with `address`, which is `offset` bytes into `block`, and erases it.
pub fn dissolve(member: Global, block: Global, offset: u64, address: Value) {
    block.adopt_debug_info(member, offset);
    member.replace_uses_with(address);
    member.erase();
}
