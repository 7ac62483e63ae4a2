//! Whom a message is for. The same fault has another remedy on the command line than in a program.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Caller {
    #[default]
    CommandLine,
    /// The Rust library or the Python package, whose arguments have the same names.
    Library,
}

impl Caller {
    /// The wording for this caller.
    pub fn words<T>(self, with_flags: T, with_arguments: T) -> T {
        match self {
            Self::CommandLine => with_flags,
            Self::Library => with_arguments,
        }
    }

    /// Advice about a flag that the library has no argument for.
    pub fn flag_advice(self, advice: &str) -> &str {
        self.words(advice, "")
    }
}
