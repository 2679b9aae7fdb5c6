//! The forms in which results are written.

/// What `--format` chooses, in every command that has results. Some offer only the first few.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
pub enum Format {
    /// Aligned columns of rounded figures, for people
    #[default]
    #[cfg_attr(feature = "clap", value(alias = "text"))]
    Table,
    /// One object, with every result and every digit
    Json,
    /// A row for each result
    Csv,
    /// One page that loads nothing
    Html,
}
