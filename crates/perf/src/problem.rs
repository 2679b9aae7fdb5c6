//! What is computed.

/// One call of a routine.
#[derive(Debug, Clone, PartialEq)]
pub enum Problem {
    /// A matrix product.
    Gemm(Gemm),
    /// Any other BLAS routine.
    Other(Routine),
}

/// D = alpha op(A) op(B) + beta C, for each of a batch.
#[derive(Debug, Clone, PartialEq)]
pub struct Gemm {
    /// Rows of D.
    pub m: u64,
    /// Columns of D.
    pub n: u64,
    /// Products in the batch.
    pub batch: u64,
    /// Terms in each sum.
    pub k: u64,
    /// Whether A and B are transposed, as in `TN`.
    pub transposes: Option<String>,
    /// The elements' types, where the run says.
    pub types: Option<Types>,
    /// Whether C is read.
    pub uses_beta: bool,
    /// What else tells it from a problem of the same size, such as an activation. Often empty.
    pub variant: String,
}

/// A routine that is not a matrix product.
#[derive(Debug, Clone, PartialEq)]
pub struct Routine {
    /// Such as `gemv`, where the run says or its arguments show.
    pub name: Option<String>,
    /// The elements' type, where the run says.
    pub element: Option<Element>,
    /// Its sizes and modes, as `("N", "1024")`.
    pub arguments: Vec<(String, String)>,
    /// The operations in one call, where we know the routine's formula.
    pub flops: Option<f64>,
    /// The least traffic of one call, where we know the routine's formula.
    pub bytes: Option<f64>,
}

/// The types of a product's elements.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Types {
    /// Of A.
    pub a: Element,
    /// Of B.
    pub b: Element,
    /// Of C.
    pub c: Element,
    /// Of D.
    pub d: Element,
}

/// The type of an element.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Element {
    /// Double precision.
    F64,
    /// Single precision.
    F32,
    /// Stored as `F32`, and multiplied with a shorter fraction.
    Tf32,
    /// Half precision.
    F16,
    /// bfloat16.
    Bf16,
    /// Any float of 8 bits.
    F8,
    /// Any float of 6 bits.
    F6,
    /// Any float of 4 bits.
    F4,
    /// A 32-bit integer.
    I32,
    /// An 8-bit integer.
    I8,
    /// A pair of `F32`.
    C32,
    /// A pair of `F64`.
    C64,
}

impl Element {
    /// Its size in memory.
    pub fn bytes(self) -> f64 {
        match self {
            Self::C64 => 16.0,
            Self::F64 | Self::C32 => 8.0,
            Self::F32 | Self::Tf32 | Self::I32 => 4.0,
            Self::F16 | Self::Bf16 => 2.0,
            Self::F8 | Self::I8 => 1.0,
            Self::F6 => 0.75,
            Self::F4 => 0.5,
        }
    }

    /// Whether it is a complex number.
    pub fn is_complex(self) -> bool {
        matches!(self, Self::C32 | Self::C64)
    }
}

impl Problem {
    /// The operations in one call.
    pub fn flops(&self) -> Option<f64> {
        match self {
            Self::Gemm(gemm) => {
                let per_term =
                    if gemm.types.is_some_and(|it| it.a.is_complex()) { 8.0 } else { 2.0 };
                Some(per_term * gemm.m as f64 * gemm.n as f64 * gemm.batch as f64 * gemm.k as f64)
            }
            Self::Other(routine) => routine.flops,
        }
    }

    /// The bytes that one call must move, if each operand is read or written once.
    pub fn least_bytes(&self) -> Option<f64> {
        match self {
            Self::Gemm(gemm) => {
                let Types { a, b, c, d } = gemm.types?;
                let [m, n, k, batch] = [gemm.m, gemm.n, gemm.k, gemm.batch].map(|size| size as f64);
                let result = d.bytes() + if gemm.uses_beta { c.bytes() } else { 0.0 };
                Some(batch * (m * k * a.bytes() + n * k * b.bytes() + m * n * result))
            }
            Self::Other(routine) => routine.bytes,
        }
    }
}
