//! The names of the kernels.

/// A way to evaluate a room.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum Kernel {
    Vector,
    Rows,
    Bitboard,
    Queue,
    Layered,
    Walker,
    Shifts,
    General,
    #[default]
    Reference,
}

impl Kernel {
    pub fn name(self) -> &'static str {
        match self {
            Self::Vector => "vector BFS",
            Self::Rows => "row BFS",
            Self::Bitboard => "bitboard BFS",
            Self::Queue => "bucket queue",
            Self::Layered => "layered kernel",
            Self::Walker => "table walker",
            Self::Shifts => "shift search",
            Self::General => "general kernel",
            Self::Reference => "reference interpreter",
        }
    }
}
