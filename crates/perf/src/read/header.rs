//! The line that names a table's columns.

use memchr::memchr_iter;

use super::cells::{Cells, last_word, unescaped};
use super::lines::Line;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    /// A row for each solution on each problem.
    Tensile,
    /// A row for each problem, and a column for each solution.
    Results,
    /// A row for each call.
    Bench,
}

pub(super) const HIPBLASLT: &str = "hipblaslt-bench";

macro_rules! columns {
    ($($column:ident = $names:pat,)*) => {
        /// What a column holds.
        #[derive(Clone, Copy, PartialEq, Eq)]
        pub(super) enum Column { $($column,)* }

        impl Column {
            const COUNT: usize = [$(Self::$column,)*].len();

            fn named(plain: &str) -> Option<Self> {
                match plain {
                    $($names => Some(Self::$column),)*
                    _ => None,
                }
            }
        }
    };
}

columns! {
    Run = "run",
    ProblemProgress = "problemprogress",
    SolutionProgress = "solutionprogress",
    Operation = "operation",
    Sizes = "problemsizes",
    Solution = "solution",
    LibraryIndex = "solutionindex" | "soulutionindex" | "solutionlibraryindex",
    Validation = "validation",
    Time = "timeus" | "us" | "rocblasus" | "hipblasus",
    Gflops = "gflops" | "rocblasgflops" | "hipblasltgflops" | "hipblasgflops",
    Uncertainty = "uncertainty",
    GflopsPerCu = "gflopspercu",
    Bandwidth = "rocblasgbs" | "hipblasltgbs" | "hipblasgbs",
    ComputeUnits = "numcus" | "numcu" | "cus",
    Clock = "clocksys" | "lowestavgfreq" | "avgfreq0",
    MedianClock = "gfxfrequencymedian",
    MemoryClock = "clockmem" | "avgmclk",
    Temperature = "tempedge",
    Hotspot = "hotspottemperaturemedian",
    BiasType = "biastype",
    BiasVector = "biasvector",
    FactorDim = "factordim",
    Activation = "activationtype",
    SizeI = "sizei",
    WinnerName = "winnername",
    WinnerTime = "winnertimeus",
    Function = "function",
    TransA = "transa" | "trans",
    TransB = "transb",
    Side = "side",
    Uplo = "uplo",
    Diag = "diag",
    M = "m",
    N = "n",
    K = "k",
    Kl = "kl",
    Ku = "ku",
    Alpha = "alpha",
    Beta = "beta",
    Lda = "lda",
    Incx = "incx",
    Incy = "incy",
    Batch = "batchcount" | "batch",
    Groups = "groupedgemm",
    AType = "atype",
    BType = "btype",
    CType = "ctype",
    DType = "dtype",
    ComputeType = "computetype",
    NormError = "normerror" | "normerror1" | "normerrorhostptr",
    SecondNormError = "normerror2" | "normerrordeviceptr" | "normerrordevptr",
    Atol = "atol",
    Rtol = "rtol",
}

pub(super) struct Header {
    pub kind: Kind,
    pub program: &'static str,
    pub separator: u8,
    /// As written, up to the last that is not empty.
    pub names: Vec<String>,
    /// The column that has other text before it, such as a time stamp.
    pub prefixed: Option<usize>,
    places: [Option<usize>; Column::COUNT],
    /// The line from the first known column's name on.
    tail: String,
    cells_before: usize,
}

/// A name's letters and digits in lower case: `Time (us)` is `time-us`.
pub(super) fn plain(name: &str) -> String {
    name.chars().filter(char::is_ascii_alphanumeric).map(|it| it.to_ascii_lowercase()).collect()
}

impl Header {
    pub fn parse(line: Line<'_>, cells: &mut Cells) -> Option<Self> {
        let occurs = |&byte: &u8| memchr_iter(byte, line.text.as_bytes()).nth(1).is_some();
        b",;\t|".iter().copied().filter(occurs).find_map(|separator| {
            cells.split(line.text, separator);
            Self::of(line.text, cells, separator)
        })
    }

    fn of(text: &str, cells: &Cells, separator: u8) -> Option<Self> {
        let (mut places, mut prefixed, mut first) = ([None; Column::COUNT], None, None);
        for at in 0..cells.len() {
            let mut name = cells.get(text, at);
            let mut column = Column::named(&plain(name));
            if column.is_none() && first.is_none() {
                name = last_word(name);
                column = Column::named(&plain(name));
                prefixed = column.map(|_| at);
            }
            if let Some(column) = column {
                // Old versions of rocblas-bench call the host's time `us` too, further right.
                places[column as usize].get_or_insert(at);
                first.get_or_insert((at, name));
            }
        }
        let place = |column: Column| places[column as usize];
        let has = |column| place(column).is_some();
        let name = |at| {
            let name = cells.get(text, at);
            if prefixed == Some(at) { last_word(name) } else { name }
        };
        let figures = [Column::Gflops, Column::Bandwidth, Column::Time];
        let figure = plain(name(figures.into_iter().chain([Column::SizeI]).find_map(place)?));
        let (kind, program) = if has(Column::Sizes) && has(Column::Solution) {
            (Kind::Tensile, if has(Column::Activation) { "TensileLite" } else { "Tensile" })
        } else if has(Column::SizeI) {
            (Kind::Results, "Tensile results CSV")
        } else if !has(Column::M) && !has(Column::N) {
            return None;
        } else if figure.starts_with("hipblaslt") {
            (Kind::Bench, HIPBLASLT)
        } else if figure.starts_with("hipblas") {
            (Kind::Bench, "hipblas-bench")
        } else if figure.starts_with("rocblas") || figure == "us" {
            (Kind::Bench, "rocblas-bench")
        } else {
            return None;
        };
        let width = cells.width(text);
        let names = (0..width).map(|at| unescaped(name(at)).into_owned()).collect();
        let (cells_before, first) = first?;
        let tail = text[text.find(first)?..].to_owned();
        Some(Self { kind, program, separator, names, prefixed, places, tail, cells_before })
    }

    /// The bench programs print their header again before every row.
    pub fn is_repeated_by(&self, text: &str) -> bool {
        let cells = |before: &str| memchr_iter(self.separator, before.as_bytes()).count();
        text.strip_suffix(&self.tail).is_some_and(|before| cells(before) == self.cells_before)
    }

    pub fn place(&self, column: Column) -> Option<usize> {
        self.places[column as usize]
    }

    pub fn has(&self, column: Column) -> bool {
        self.place(column).is_some()
    }
}
