//! Where the buffer of `printf` is bound.
//!
//! clvk gives a kernel the sets that are not empty, in the order arguments, constants, `printf`. Yet a module has one
//! number for the last, which is 1 for a kernel that binds arguments and 0 for one that does not. If the module has both,
//! a dummy block of constants makes set 1 a storage buffer for each:
//!
//! ```text
//! with arguments:     0 arguments   1 constants   2 printf
//! without:            0 constants   1 printf
//! ```
//!
//! Both records then name set 1, and clvk binds the buffer of `printf` after that of the constants.

use crate::passes::vulkan::emit::interface::Interface;
use crate::passes::vulkan::emit::objects::Objects;

pub struct Printing {
    pub set: u32,
    pub needs_constants: bool,
}

impl Printing {
    /// `None` if no kernel prints.
    pub fn of(plans: &[(Interface, Objects)]) -> Option<Printing> {
        let interfaces = || plans.iter().map(|(interface, _)| interface);
        let (some, all) = (interfaces().any(Interface::binds_arguments), interfaces().all(Interface::binds_arguments));
        let prints = interfaces().any(|interface| interface.printf.is_some());
        prints.then_some(Printing { set: some.into(), needs_constants: some && !all })
    }
}
