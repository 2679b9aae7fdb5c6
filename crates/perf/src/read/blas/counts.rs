//! The work in one call of a BLAS routine, by the conventions of `rocblas-bench`.

pub(super) struct Call {
    pub m: Option<f64>,
    pub n: Option<f64>,
    pub k: Option<f64>,
    pub is_left: bool,
    pub is_transposed: bool,
    pub is_complex: bool,
}

impl Call {
    pub fn flops(&self, routine: &str) -> Option<f64> {
        let Self { m, k, .. } = *self;
        let n = self.n.or(m)?;
        let either = |real: f64, complex: f64| if self.is_complex { complex } else { real };
        // A complex multiplication and addition take four times the operations of real ones.
        let scale = either(1.0, 4.0);
        let order = if self.is_left { m } else { Some(n) };
        Some(match routine {
            "axpy" | "dot" => scale * 2.0 * n,
            "scal" if !self.is_complex => n,
            "gemv" => scale * 2.0 * m? * n + either(2.0, 6.0) * self.gemv_lengths()?.1,
            "ger" | "geru" | "gerc" => scale * 2.0 * m? * n + either(1.0, 6.0) * m?.min(n),
            "symv" | "spmv" | "hemv" | "hpmv" => scale * 2.0 * n * (n + 1.0),
            "trmv" | "tpmv" | "trsv" | "tpsv" => scale * n * n,
            "gemm" => scale * 2.0 * m? * n * k?,
            "symm" | "hemm" => scale * 2.0 * m? * n * order?,
            "trmm" | "trsm" => scale * m? * n * order?,
            "syrk" | "herk" | "herkx" => scale * n * n * k?,
            "syr2k" | "her2k" => scale * 2.0 * n * n * k?,
            _ => return None,
        })
    }

    /// The elements that are read or written.
    pub fn elements(&self, routine: &str) -> Option<f64> {
        let n = self.n?;
        Some(match routine {
            "asum" | "nrm2" | "iamax" | "iamin" => n,
            "copy" | "scal" | "dot" | "dotc" => 2.0 * n,
            "axpy" => 3.0 * n,
            "swap" | "rot" => 4.0 * n,
            "gemv" => self.m? * n + 2.0 * self.gemv_lengths()?.0,
            _ => return None,
        })
    }

    /// Of x and of y.
    fn gemv_lengths(&self) -> Option<(f64, f64)> {
        if self.is_transposed { self.m.zip(self.n) } else { self.n.zip(self.m) }
    }
}
