//! The names of the kernels.

/// A way to evaluate a room.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum Kernel {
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
            Self::Rows => "row BFS",
            Self::Bitboard => "bitboard BFS",
            Self::Queue => "bucket queue",
            Self::Layered => "layered BFS",
            Self::Walker => "table walker",
            Self::Shifts => "shift search",
            Self::General => "general kernel",
            Self::Reference => "reference interpreter",
        }
    }
}
