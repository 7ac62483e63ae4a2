//! The audience of a message. An error's remedy names a flag on the command line, and an argument in the library.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Caller {
    #[default]
    CommandLine,
    /// The Rust library or the Python package, whose arguments have the same names.
    Library,
}

impl Caller {
    /// Picks the wording that suits this caller.
    pub fn words<T>(self, with_flags: T, with_arguments: T) -> T {
        match self {
            Self::CommandLine => with_flags,
            Self::Library => with_arguments,
        }
    }

    /// Returns `advice` on the command line, and an empty text in the library, which has no argument for that flag.
    pub fn flag_advice(self, advice: &str) -> &str {
        self.words(advice, "")
    }
}
