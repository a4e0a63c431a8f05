//! AMDGPU's raw buffer descriptors.

use crate::llvm::{Attr, Builder, Error, Function, Result, Value};

/// The last word of a descriptor, which differs between generations. `llc` accepts any word for any chip.
#[derive(Clone, Copy, Debug)]
pub struct DescriptorFlags(u32);

/// Chips are listed one by one, since a new one may lay descriptors out differently, as gfx1250 does. The words are
/// those of AMD's Composable Kernel library.
const GENERATIONS: &[(&str, u32)] = &[
    ("gfx900 gfx902 gfx904 gfx906 gfx908 gfx909 gfx90a gfx90c gfx940 gfx941 gfx942 gfx950", 0x0002_0000),
    ("gfx1010 gfx1011 gfx1012 gfx1013 gfx1030 gfx1031 gfx1032 gfx1033 gfx1034 gfx1035 gfx1036", 0x3101_4000),
    ("gfx1100 gfx1101 gfx1102 gfx1103 gfx1150 gfx1151 gfx1152 gfx1153 gfx1200 gfx1201", 0x3100_4000),
];

impl DescriptorFlags {
    pub fn of(kernel: Function) -> Result<DescriptorFlags> {
        let chip = kernel.setting(Attr::TargetCpu).unwrap_or_default();
        let known = GENERATIONS.iter().find(|(chips, _)| chips.split(' ').any(|known| known == chip));
        known.map(|&(_, word)| DescriptorFlags(word)).ok_or_else(|| {
            let cause = match chip.as_str() {
                "" => "names no chip".to_owned(),
                _ => format!("is for '{chip}', whose buffer descriptors kerf does not know"),
            };
            let cure = "pass -mcpu with a chip from gfx900 to gfx1201, or use mode=offset32";
            Error::new(format!("kernel '{}' {cause}; {cure}", kernel.name())).at(kernel.value())
        })
    }

    /// A fat pointer to `base`, with the widest bound.
    pub fn describe(self, builder: &Builder, base: Value) -> Value {
        builder.amdgpu_fat_pointer(base, u32::MAX, self.0)
    }
}
