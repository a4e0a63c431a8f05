//! Which elements of an input a kernel gets: its own, a window around that, or one for the whole row or column.

use std::fmt;

use crate::llvm::{Builder, IntPredicate, Opcode, Value};

pub const MAX_WINDOW: u64 = 63;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Reach {
    #[default]
    Own,
    /// The kernel gets a pointer to `height` rows of `width` elements, centred on its own.
    Window(Window),
    PerRow,
    PerColumn,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Window {
    pub width: u64,
    pub height: u64,
    pub border: Border,
}

/// What lies beyond an array's edge. The order is that of `kerf.h`'s numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Border {
    Clamp,
    /// About the edge element, which is not repeated.
    Mirror,
    Zero,
    Wrap,
}

const BORDERS: [(Border, &str); 4] =
    [(Border::Clamp, "clamp"), (Border::Mirror, "mirror"), (Border::Zero, "zero"), (Border::Wrap, "wrap")];

impl Reach {
    /// From the fields of a `struct kerf_reach_`.
    pub(super) fn numbered(kind: u64, width: u64, height: u64) -> Option<Reach> {
        match (kind, width) {
            (0, 0) => Some(Reach::Own),
            (1, 0) => Some(Reach::PerRow),
            (2, 0) => Some(Reach::PerColumn),
            _ => Window::new(width, height, BORDERS.get(kind as usize)?.0).map(Reach::Window),
        }
    }

    pub fn window(self) -> Option<Window> {
        if let Reach::Window(window) = self { Some(window) } else { None }
    }

    pub fn is_broadcast(self) -> bool {
        matches!(self, Reach::PerRow | Reach::PerColumn)
    }
}

impl Window {
    pub fn new(width: u64, height: u64, border: Border) -> Option<Window> {
        [width, height].iter().all(|&size| size % 2 == 1 && size <= MAX_WINDOW).then_some(Window {
            width,
            height,
            border,
        })
    }

    /// How far it reaches to each side, in x and in y.
    pub fn radius(self) -> [u64; 2] {
        [self.width / 2, self.height / 2]
    }
}

impl fmt::Display for Window {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} x {}", self.width, self.height)
    }
}

impl Border {
    pub fn named(name: &str) -> Option<Border> {
        BORDERS.iter().find(|(_, known)| *known == name).map(|&(border, _)| border)
    }

    /// The coordinate below `size` whose element stands at the signed coordinate `at`. For [`Border::Zero`], that is only
    /// some element that may be read.
    pub fn map(self, builder: &Builder, at: Value, size: Value) -> Value {
        let (ty, last) = (at.ty(), builder.sub(size, at.ty().const_int(1)));
        if matches!(self, Border::Clamp | Border::Zero) {
            return builder.smin(builder.smax(at, ty.zero()), last);
        }
        // The division is needed only beyond the edges.
        let slot = builder.alloca(ty, 8);
        builder.store(at, slot, 8);
        builder.if_then("beyond", builder.not(Border::is_inside(builder, at, size)), || {
            let period =
                if self == Border::Wrap { size } else { builder.smax(builder.add(last, last), ty.const_int(1)) };
            let rest = builder.binary(Opcode::SRem, at, period);
            let phase =
                builder.select(builder.icmp(IntPredicate::SLT, rest, ty.zero()), builder.add(rest, period), rest);
            let mapped = if self == Border::Wrap { phase } else { builder.smin(phase, builder.sub(period, phase)) };
            builder.store(mapped, slot, 8);
        });
        builder.load(ty, slot, 8)
    }

    pub fn is_inside(builder: &Builder, at: Value, size: Value) -> Value {
        builder.icmp(IntPredicate::ULT, at, size)
    }
}
