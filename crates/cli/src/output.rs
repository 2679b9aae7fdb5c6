//! Where results go: `--format` and `--output`, which mean the same in every command that has both.

use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Arg, ValueEnum};
use miette::{Context, IntoDiagnostic, Result, ensure};
use rocspec_report::Format;
use rocspec_report::markup::printable;
use serde::Serialize;

#[derive(clap::Args)]
pub struct Output {
    /// How to write the results [default: as the name of --output ends, or table]
    #[arg(long, value_enum)]
    format: Option<Format>,

    /// Write the results to this file, not to standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

/// Narrows `--format`, for a command that lacks some. It writes a table for any other.
pub fn offer(formats: &[Format]) -> impl FnOnce(Arg) -> Arg {
    let names = PossibleValuesParser::new(formats.iter().filter_map(Format::to_possible_value));
    |flag| flag.value_parser(names.try_map(|name| Format::from_str(&name, false)))
}

impl Output {
    pub fn format(&self) -> Format {
        let by_name = || Format::from_str(self.output.as_ref()?.extension()?.to_str()?, true).ok();
        self.format.or_else(by_name).unwrap_or_default()
    }

    /// Whether people will read the results as they come.
    pub fn is_printed_table(&self) -> bool {
        self.output.is_none() && self.format() == Format::Table
    }

    /// Refuses, before any work is done, what would lose an input or the results.
    /// `others` are the files that the command writes besides.
    pub fn check<'a>(
        &'a self,
        inputs: impl IntoIterator<Item = &'a PathBuf>,
        others: impl IntoIterator<Item = &'a PathBuf>,
    ) -> Result<()> {
        let inputs: Vec<_> = inputs.into_iter().map(|path| resolved(path)).collect();
        let mut written = Vec::new();
        for path in others.into_iter().chain(&self.output) {
            let file = resolved(path);
            ensure!(
                !written.contains(&file) && !inputs.iter().any(|input| is_part_of(&file, input)),
                "{} is already in use, and would be overwritten; choose another file",
                path.display()
            );
            written.push(file);
        }
        if let Some(path) = &self.output {
            let has_folder = resolved(path).parent().is_some_and(Path::is_dir);
            ensure!(has_folder, "cannot write {}: there is no such folder", path.display());
        }
        Ok(())
    }

    /// Writes the results, in the chosen format and to the chosen place.
    pub fn write(
        &self,
        write: impl FnOnce(&mut dyn Write, Format) -> io::Result<()>,
    ) -> Result<()> {
        match &self.output {
            Some(path) => save(path, |out| write(out, self.format())),
            None => print(|out| write(out, self.format())),
        }
    }

    /// As [`Self::write`], after the page that `--html` asks for.
    pub fn write_with_page(
        &self,
        page: Option<&Path>,
        write: impl Fn(&mut dyn Write, Format) -> io::Result<()>,
    ) -> Result<()> {
        page.map_or(Ok(()), |path| save(path, |out| write(out, Format::Html)))?;
        self.write(write)
    }
}

/// The one spelling of a path, which need not exist yet.
fn resolved(path: &Path) -> PathBuf {
    let in_folder = || {
        let folder = fs::canonicalize(Path::new(".").join(path.parent()?)).ok()?;
        Some(folder.join(path.file_name()?))
    };
    fs::canonicalize(path).ok().or_else(in_folder).unwrap_or_else(|| path.into())
}

/// An input is a file, a folder of data files, or the start of such files' names.
fn is_part_of(file: &Path, input: &Path) -> bool {
    let is_data = file.extension().is_some_and(|it| it == "json" || it == "csv" || it == "db");
    let start = input.as_os_str().as_encoded_bytes();
    let has_start = !input.exists() && file.as_os_str().as_encoded_bytes().starts_with(start);
    file == input || is_data && file.exists() && (file.starts_with(input) || has_start)
}

fn save(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    File::create(path)
        .and_then(|file| buffered(file, write))
        .into_diagnostic()
        .wrap_err_with(|| format!("cannot write {}", path.display()))
}

/// Writes to standard output. A reader such as `head` may leave early.
pub fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    match buffered(io::stdout().lock(), write) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        other => other.into_diagnostic(),
    }
}

fn buffered(
    to: impl Write,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let mut out = BufWriter::new(to);
    write(&mut out).and_then(|()| out.flush())
}

/// Writes a line to standard error. Text from an input must not command the terminal.
pub fn remark(line: impl Display) {
    eprintln!("{}", printable(&line.to_string()));
}

/// Says on standard error why the results may mislead.
pub fn warn(message: impl Display) {
    remark(format_args!("rocspec: warning: {message}"));
}

/// Writes an object as a line of JSON, after the version of its layout.
pub fn write_json(out: &mut dyn Write, schema: u32, body: impl Serialize) -> io::Result<()> {
    #[derive(Serialize)]
    struct Versioned<T> {
        schema: u32,
        #[serde(flatten)]
        body: T,
    }
    serde_json::to_writer(&mut *out, &Versioned { schema, body })?;
    writeln!(out)
}
