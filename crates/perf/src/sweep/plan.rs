//! The problems and solutions of a sweep, as the worker gets them.

use rocspec_bench::gpu::Grid;
use serde::{Deserialize, Serialize};

use crate::problem::{Element, Gemm, Problem, Types};
use crate::solution::{Solution, Tiling};

/// The macros that every source gets, in the order of [`Candidate::source_for`].
pub const OWN_DEFINES: [&str; 7] = ["ELEMENT", "TRANS_A", "TRANS_B", "MT0", "MT1", "WG0", "WG1"];

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Precision {
    #[default]
    F32,
    F64,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Transposes {
    #[default]
    Nn,
    Nt,
    Tn,
    Tt,
}

impl Transposes {
    pub fn of_a(self) -> bool {
        matches!(self, Self::Tn | Self::Tt)
    }

    pub fn of_b(self) -> bool {
        matches!(self, Self::Nt | Self::Tt)
    }
}

/// D = alpha op(A) op(B) + beta C, on packed matrices that are stored by column.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Product {
    pub m: u32,
    pub n: u32,
    pub k: u32,
    pub batch: u32,
    pub precision: Precision,
    pub transposes: Transposes,
    pub alpha: f64,
    pub beta: f64,
}

impl Product {
    pub fn problem(&self) -> Problem {
        let element = match self.precision {
            Precision::F32 => Element::F32,
            Precision::F64 => Element::F64,
        };
        Problem::Gemm(Gemm {
            m: self.m.into(),
            n: self.n.into(),
            batch: self.batch.into(),
            k: self.k.into(),
            transposes: Some(format!("{:?}", self.transposes).to_uppercase()),
            types: Some(Types { a: element, b: element, c: element, d: element }),
            uses_beta: self.beta != 0.0,
            variant: String::new(),
        })
    }
}

/// A kernel's source with its parameters.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Candidate {
    pub name: String,
    pub file: String,
    pub source: String,
    pub kernel: String,
    pub macro_tile: [u32; 2],
    pub workgroup: [u32; 2],
    pub defines: Vec<(String, String)>,
}

impl Candidate {
    pub fn solution(&self, index: usize) -> Solution {
        let ([x, y], index) = (self.workgroup, Some(index as u64));
        let tiling =
            Tiling { macro_tile: self.macro_tile, workgroup: Some([x, y, 1]), global_split: 1 };
        Solution { name: self.name.clone(), index, library_index: index, tiling: Some(tiling) }
    }

    /// The text to compile. The compiler's messages give the lines of the user's file.
    pub fn source_for(&self, product: &Product) -> String {
        let element = match product.precision {
            Precision::F32 => "float",
            Precision::F64 => "double",
        };
        let transposes = [product.transposes.of_a(), product.transposes.of_b()].map(u32::from);
        let numbers = [transposes, self.macro_tile, self.workgroup].into_iter().flatten();
        let values = [element.to_owned()].into_iter().chain(numbers.map(|it| it.to_string()));
        let own = OWN_DEFINES.map(String::from).into_iter().zip(values);
        let defines = own.chain(self.defines.iter().cloned());
        let defines: String = defines.map(|(name, it)| format!("#define {name} {it}\n")).collect();
        let file = self.file.replace(['"', '\\', '\n'], "_");
        format!("{defines}#line 1 \"{file}\"\n{}", self.source)
    }

    pub fn grid(&self, product: &Product) -> Grid {
        let ([rows, columns], [x, y]) = (self.macro_tile, self.workgroup);
        let blocks = [product.m.div_ceil(rows), product.n.div_ceil(columns), product.batch];
        Grid { blocks, threads: [x, y, 1] }
    }
}
