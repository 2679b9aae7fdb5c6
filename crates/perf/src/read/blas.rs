//! The call that a bench program's row describes.

mod counts;

use self::counts::Call;
use super::cells::Row;
use super::device::after;
use super::findings::Fault;
use super::header::Column::{self, *};
use super::{names, shape};
use crate::problem::{Element, Gemm, Problem, Routine, Types};

const MOST_GROUPS: u64 = 65_536;

/// What a command line says that `rocblas-bench` by default leaves out of its rows.
pub(super) struct Command {
    function: Option<String>,
    /// Of A, B, C and D.
    types: [Option<Element>; 4],
}

impl Command {
    pub fn parse(text: &str) -> Option<Self> {
        let words: Vec<_> = after(text, "blas-bench -").map(|_| text.split([' ', '=']))?.collect();
        let value = |flags: &[&str]| {
            words.windows(2).find(|pair| flags.contains(&pair[0])).map(|pair| pair[1])
        };
        let precision = value(&["-r", "--precision"]);
        let types = ["--a_type", "--b_type", "--c_type", "--d_type"]
            .map(|flag| value(&[flag]).or(precision).and_then(names::element));
        Some(Self { function: value(&["-f", "--function"]).map(str::to_owned), types })
    }
}

pub(super) fn problem(row: &Row<'_>, command: Option<&Command>) -> Result<Problem, Fault> {
    let function = match row.text(Function) {
        "" => command.and_then(|it| it.function.as_deref()).or_else(|| recognise(row)),
        function => Some(function),
    };
    let function = function.map(|it| it.trim_start_matches("rocblas_").to_ascii_lowercase());
    // `gemm_strided_batched_ex` counts as `gemm` does.
    let family = function.as_deref().and_then(|it| it.split('_').next()).unwrap_or("");
    let types = types(row, command);
    let is_complex = types.map_or(row.text(Alpha).starts_with('('), |it| it.a.is_complex());
    let batch = row.count(Batch)?.unwrap_or(1);
    // A `Gemm` is complex only by its types.
    if matches!(family, "gemm" | "matmul") && (types.is_some() || !is_complex) {
        return products(row, types, batch);
    }

    let size = |column| Ok(row.count(column)?.map(|size| size as f64));
    let call = Call {
        m: size(M)?,
        n: size(N)?,
        k: size(K)?,
        is_left: row.text(Side).eq_ignore_ascii_case("L"),
        is_transposed: !row.text(TransA).eq_ignore_ascii_case("N"),
        is_complex,
    };
    // Without a type or a scalar, nothing says whether the elements are complex.
    let flops = call.flops(family).filter(|_| types.is_some() || row.header.has(Alpha));
    let element = types.map(|types| types.a);
    let bytes = call.elements(family).zip(element).map(|(count, it)| count * it.bytes());
    let shown = [Side, Uplo, TransA, TransB, Diag, M, N, K, Kl, Ku, Incx, Incy, Batch];
    let is_default = |column| matches!(column, Incx | Incy | Batch) && row.text(column) == "1";
    let places = shown.into_iter().filter(|&it| !is_default(it));
    let arguments = places.filter_map(|column| row.header.place(column));
    Ok(Problem::Other(Routine {
        element,
        arguments: arguments.map(|at| (row.header.names[at].clone(), row.at(at).into())).collect(),
        flops: flops.map(|flops| flops * batch as f64),
        bytes: bytes.map(|bytes| bytes * batch as f64),
        name: function,
    }))
}

/// The routines that their arguments alone give away.
fn recognise(row: &Row<'_>) -> Option<&'static str> {
    let all = |columns: &[Column]| columns.iter().all(|&it| row.header.has(it));
    let any = |columns: &[Column]| columns.iter().any(|&it| row.header.has(it));
    if any(&[Uplo, Side, Kl]) {
        None
    } else if all(&[M, N, K]) {
        Some("gemm")
    } else if all(&[M, N, Beta, Incx, Incy]) {
        Some("gemv")
    } else if all(&[N, Alpha, Incx, Incy]) && !any(&[M, Lda]) {
        Some("axpy")
    } else {
        None
    }
}

/// Old versions of `hipblaslt-bench` give only D's type, which all four then had.
fn types(row: &Row<'_>, command: Option<&Command>) -> Option<Types> {
    let columns = [AType, BType, CType, DType];
    let [a, b, c, d] = match columns.map(|column| row.text(column)) {
        ["", "", "", ""] => command?.types,
        ["", "", "", d] => [names::element(d); 4],
        [a, "", "", ""] => [names::element(a); 4],
        words => words.map(names::element),
    };
    let is_shortened = names::element(row.text(ComputeType)) == Some(Element::Tf32);
    let input = |it| if is_shortened && it == Element::F32 { Element::Tf32 } else { it };
    Some(Types { a: input(a?), b: input(b.or(a)?), c: c.or(d)?, d: d.or(c)? })
}

/// One product, or a group, whose sizes are lists such as `(64,128)`.
fn products(row: &Row<'_>, types: Option<Types>, batch: u64) -> Result<Problem, Fault> {
    let sizes = |column| {
        let text = row.text(column);
        let is_list = text.starts_with('(');
        let sizes = if is_list { shape::list(text) } else { row.count(column)?.map(|it| vec![it]) };
        sizes.ok_or_else(|| Fault::Damaged(format!("`{text:.40}` is not a size of a GEMM")))
    };
    let (m, n, k) = (sizes(M)?, sizes(N)?, sizes(K)?);
    let groups = row.count(Groups)?.unwrap_or(0);
    if groups > MOST_GROUPS {
        return Err(Fault::Damaged(format!("a group has at most {MOST_GROUPS} products")));
    }
    let transposes = [row.text(TransA), row.text(TransB)].concat().to_ascii_uppercase();
    let has_bias = !matches!(row.text(BiasVector), "" | "0");
    let bias = if has_bias { row.text(BiasType) } else { "" };
    let variant = shape::variant(&[("bias", bias), ("activation", row.text(Activation))]);
    let uses_beta = row.text(Beta).contains(|it| ('1'..='9').contains(&it));
    let member = |at: usize| {
        let [m, n, k] = [&m, &n, &k].map(|sizes| sizes[at.min(sizes.len() - 1)]);
        let transposes = (transposes.len() == 2).then(|| transposes.clone());
        let variant = variant.clone();
        Problem::Gemm(Gemm { m, n, batch, k, transposes, types, uses_beta, variant })
    };
    let count = m.len().max(n.len()).max(k.len());
    Ok(shape::group((0..count).map(member).collect(), (groups as usize).saturating_sub(count)))
}
