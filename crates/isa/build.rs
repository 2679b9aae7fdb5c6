//! Turns the opcode tables in `tables/` into the `Opcode` enum and one sorted array of rows.

use std::collections::BTreeSet;
use std::error::Error;
use std::fmt::Write;
use std::path::PathBuf;
use std::{env, fs};

const TABLES: [&str; 4] = [
    "tables/gfx9.txt",
    "tables/rdna-scalar.txt",
    "tables/rdna-memory.txt",
    "tables/rdna-vector.txt",
];

fn main() -> Result<(), Box<dyn Error>> {
    let mut mnemonics = BTreeSet::new();
    let mut rows = String::new();
    for path in TABLES {
        println!("cargo::rerun-if-changed={path}");
        let text = fs::read_to_string(path)?;
        let (mut architectures, mut encoding) = (Vec::new(), String::new());
        for (index, line) in text.lines().enumerate() {
            match line.split_whitespace().collect::<Vec<_>>()[..] {
                [] | ["#", ..] => {}
                ["architectures", ref names @ ..] => architectures = names.to_vec(),
                [section] if section.starts_with('[') => {
                    encoding = camel_case(section.trim_matches(['[', ']']));
                }
                [number, mnemonic, results, sources, ref rest @ ..] => {
                    let only: Vec<_> = rest.iter().filter_map(|w| w.strip_prefix('@')).collect();
                    let arches = if only.is_empty() { &architectures } else { &only };
                    let flags = rest.iter().filter(|word| !word.starts_with('@'));
                    let (mnemonic, opcode) =
                        mnemonic.split_once('=').unwrap_or((mnemonic, mnemonic));
                    mnemonics.insert(opcode.to_owned());
                    writeln!(
                        rows,
                        "Row {{ arches: &[{}], encoding: Encoding::{encoding}, number: {number}, \
                         mnemonic: {mnemonic:?}, opcode: Opcode::{}, \
                         results: &[{}], sources: &[{}], flags: &[{}] }},",
                        list(arches.iter().map(|name| format!("Arch::{}", camel_case(name)))),
                        camel_case(opcode),
                        shapes(results),
                        shapes(sources),
                        list(flags.map(|flag| format!("Flag::{}", camel_case(flag)))),
                    )?;
                }
                _ => return Err(format!("{path}:{}: not a row: {line}", index + 1).into()),
            }
        }
    }

    let out = PathBuf::from(env::var("OUT_DIR")?);
    fs::write(out.join("rows.rs"), format!("&[\n{rows}]"))?;
    let variants = mnemonics.iter().map(|name| format!("{} = {name:?}\n", camel_case(name)));
    fs::write(out.join("opcodes.rs"), format!("opcodes! {{\n{}}}", variants.collect::<String>()))?;
    Ok(())
}

fn list(items: impl Iterator<Item = String>) -> String {
    items.collect::<Vec<_>>().join(", ")
}

/// `f32x16,mask` becomes `Shape::new(Type::F32, 16), Shape::new(Type::Mask, 1)`.
fn shapes(column: &str) -> String {
    list(column.split(',').filter(|&shape| shape != "-").map(|shape| {
        let (ty, count) = shape.split_once('x').unwrap_or((shape, "1"));
        let ty = camel_case(&ty.replace("pk_i", "packed_int").replace("pk_", "packed_"));
        format!("Shape::new(Type::{ty}, {count})")
    }))
}

/// `v_add_f32` becomes `VAddF32`. An underscore between two digits stays, to keep numbers apart.
fn camel_case(name: &str) -> String {
    let mut out = String::new();
    for part in name.split('_') {
        let (head, tail) = part.split_at(1);
        let digit = |c: char| c.is_ascii_digit();
        if out.ends_with(digit) && head.starts_with(digit) {
            out.push('_');
        }
        out += &head.to_ascii_uppercase();
        out += tail;
    }
    out
}
