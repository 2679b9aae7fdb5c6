//! What Tensile's names say, as in `Cijk_Alik_Bljk_HHS_BH_MT256x128x64_GSU2_WG32_8_1`.

use memchr::memmem;

use crate::problem::{Element, Types};
use crate::solution::Tiling;

/// Longer codes come before those that start them.
const CODES: [(&str, Element); 17] = [
    ("4xi8", Element::I8),
    ("I8", Element::I8),
    ("F8N", Element::F8),
    ("B8N", Element::F8),
    ("F8", Element::F8),
    ("B8", Element::F8),
    ("F6", Element::F6),
    ("B6", Element::F6),
    ("F4", Element::F4),
    ("H", Element::F16),
    ("B", Element::Bf16),
    ("S", Element::F32),
    ("X", Element::Tf32),
    ("D", Element::F64),
    ("C", Element::C32),
    ("Z", Element::C64),
    ("I", Element::I32),
];

/// The text after `key`, where a number comes next: `_WG` must not find `_WGM8`.
fn parameter<'a>(name: &'a str, key: &str) -> Option<&'a str> {
    let mut values = memmem::find_iter(name.as_bytes(), key).map(|at| &name[at + key.len()..]);
    values.find(|rest| matches!(rest.as_bytes(), [b'0'..=b'9', ..] | [b'n', b'0'..=b'9', ..]))
}

fn sizes<const N: usize>(text: &str) -> Option<[u32; N]> {
    let (mut parts, mut sizes) = (text.split(['x', '_']), [0; N]);
    for size in &mut sizes {
        *size = parts.next()?.parse().ok().filter(|&size| size > 0)?;
    }
    Some(sizes)
}

pub(super) fn tiling(name: &str) -> Option<Tiling> {
    let macro_tile = sizes(parameter(name, "_MT")?)?;
    let workgroup = parameter(name, "_WG").and_then(sizes);
    let split = parameter(name, "_GSU").and_then(|rest| rest.split('_').next());
    let global_split = split.and_then(|it| it.replace('n', "-").parse().ok()).unwrap_or(1);
    Some(Tiling { macro_tile, workgroup, global_split })
}

pub(super) fn architecture(name: &str) -> Option<String> {
    Some(match parameter(name, "_ISA")?.split('_').next()? {
        "000" => return None,
        "9010" => "gfx90a".into(),
        number => format!("gfx{number}"),
    })
}

/// From an operation or a name: an operand is transposed by where its summed index stands.
pub(super) fn transposes(text: &str) -> Option<String> {
    let indices = |operand| {
        let mut parts = text.split('_').filter_map(|part| part.strip_prefix(operand));
        parts.find(|rest: &&str| rest.starts_with(['i', 'j', 'k', 'l']))
    };
    let letter = |indices: &str, is_plain| match (is_plain, indices.ends_with('C')) {
        (true, _) => 'N',
        (false, false) => 'T',
        (false, true) => 'C',
    };
    let (a, b) = (indices('A')?, indices('B')?);
    Some([letter(a, a.starts_with('i')), letter(b, !b.starts_with('j'))].iter().collect())
}

fn elements(mut part: &str) -> Option<Vec<Element>> {
    let mut found = Vec::new();
    while !part.is_empty() {
        let (code, element) = CODES.iter().find(|(code, _)| part.starts_with(code))?;
        found.push(*element);
        part = &part[code.len()..];
    }
    Some(found)
}

/// The types of inputs, result and sums, as in `HHS` or `F8B8BS`.
fn full_types(part: &str) -> Option<Types> {
    let (a, b, d, sums) = match *elements(part)? {
        [a, d, sums] => (a, a, d, sums),
        [a, b, d, sums] => (a, b, d, sums),
        _ => return None,
    };
    // In an old name such as `HBH`, the last two letters are flags.
    (sums != Element::F16 || d == Element::F16).then_some(Types { a, b, c: d, d })
}

/// The types, and whether C is read.
pub(super) fn types(name: &str) -> Option<(Types, bool)> {
    let parts: Vec<_> = name[name.find("Cij")?..].split('_').skip(3).take(5).collect();
    let (&first, rest) = parts.split_first()?;
    let mut uses_beta = rest.iter().any(|&part| part == "B" || part == "BH");
    let next = rest.first().and_then(|part| full_types(part));
    let mut types = match (full_types(first), &*elements(first)?) {
        (Some(types), _) => types,
        // A and B are stored in other types than they are multiplied in.
        (None, &[a, b]) if next.is_some() => Types { a, b, ..next? },
        (None, &[a, ref flags @ ..]) => {
            uses_beta |= flags.first() == Some(&Element::Bf16);
            let d = if a == Element::I8 { Element::I32 } else { a };
            Types { a, b: a, c: d, d }
        }
        (None, []) => return None,
    };
    if rest.contains(&"MX") && types.a == Element::F32 {
        (types.a, types.b) = (Element::Tf32, Element::Tf32);
    }
    Some((types, uses_beta))
}

/// A type as the bench programs spell it, such as `bf16_r`.
pub(super) fn element(word: &str) -> Option<Element> {
    let word = word.to_ascii_lowercase();
    let word = word.strip_prefix("c_").unwrap_or(&word);
    Some(match word.split('_').next()? {
        "f32" if word.ends_with("_c") => Element::C32,
        "f64" if word.ends_with("_c") => Element::C64,
        _ if word.ends_with("_c") => return None,
        "c" => Element::C32,
        "z" => Element::C64,
        "f64" | "fp64" | "d" => Element::F64,
        "f32" | "fp32" | "s" => Element::F32,
        "xf32" | "tf32" => Element::Tf32,
        "f16" | "fp16" | "h" => Element::F16,
        "bf16" => Element::Bf16,
        "f8" | "fp8" | "bf8" => Element::F8,
        "f6" | "fp6" | "bf6" => Element::F6,
        "f4" | "fp4" => Element::F4,
        "i32" | "u32" => Element::I32,
        "i8" | "u8" => Element::I8,
        _ => return None,
    })
}
