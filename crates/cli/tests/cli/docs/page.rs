//! A page of Markdown, reduced to what the tests look at.

use std::fs;
use std::path::{Path, PathBuf};

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use super::repository;

#[derive(Default)]
pub struct Page {
    /// From the root of the repository.
    pub path: PathBuf,
    pub blocks: Vec<Block>,
    pub headings: Vec<String>,
    /// The targets of links and pictures.
    pub links: Vec<Span>,
    /// What stands between backticks.
    pub code: Vec<Span>,
}

pub struct Span {
    pub line: usize,
    pub text: String,
}

pub struct Block {
    pub line: usize,
    /// `text` if the block names none.
    pub language: String,
    pub mark: Mark,
    pub text: String,
}

/// What the comment right above a block says, as in `<!-- file: clear.cc -->`.
#[derive(PartialEq)]
pub enum Mark {
    None,
    /// The status of the block's last command.
    Exits(i32),
    /// The name under which the page's commands find the block.
    File(String),
    /// The file of the repository that the block is an excerpt of.
    From(String),
    /// The file and the name of a test, or the words of a step of CI.
    RunBy(String, String),
    /// CI lacks something that the block needs.
    Needs,
}

impl Mark {
    fn parse(comment: &str) -> Option<Self> {
        let inner = comment.trim().strip_prefix("<!--")?.strip_suffix("-->")?;
        let (key, value) = inner.trim().split_once(": ")?;
        match key {
            "exits" => value.parse().ok().map(Self::Exits),
            "file" => Some(Self::File(value.into())),
            "from" => Some(Self::From(value.into())),
            "run by" => {
                value.split_once(' ').map(|(file, name)| Self::RunBy(file.into(), name.into()))
            }
            "needs" => Some(Self::Needs),
            _ => None,
        }
    }
}

impl Block {
    pub fn is_manifest(&self) -> bool {
        self.text.contains("[[test]]")
    }

    /// Whether it is a terminal's transcript that is to be played again.
    pub fn is_session(&self) -> bool {
        self.language == "console" && matches!(self.mark, Mark::None | Mark::Exits(_))
    }

    /// Each command after a `$`, with the lines of output that are shown below it.
    pub fn commands(&self) -> Vec<(String, Vec<&str>)> {
        let mut commands: Vec<(String, Vec<&str>)> = Vec::new();
        for line in self.text.lines() {
            match (line.strip_prefix("$ "), commands.last_mut()) {
                (Some(command), _) => commands.push((command.into(), Vec::new())),
                (None, Some((command, _))) if command.ends_with('\\') => {
                    *command += &format!("\n{line}");
                }
                (None, Some((_, output))) => output.push(line),
                (None, None) => {}
            }
        }
        commands
    }
}

impl Page {
    /// The pages at the root of the repository and in `docs`.
    pub fn all() -> Vec<Self> {
        let mut paths = Vec::new();
        for folder in ["", "docs"].map(Path::new) {
            let entries = fs::read_dir(repository().join(folder)).unwrap();
            paths.extend(entries.map(|entry| folder.join(entry.unwrap().file_name())));
        }
        paths.retain(|path| path.extension().is_some_and(|ending| ending == "md"));
        paths.sort();
        paths.iter().map(|path| Self::read(path)).collect()
    }

    pub fn read(path: &Path) -> Self {
        Self::parse(path, &fs::read_to_string(repository().join(path)).unwrap())
    }

    pub fn parse(path: &Path, source: &str) -> Self {
        let mut page = Self { path: path.into(), ..Self::default() };
        let (mut mark, mut text) = (None, String::new());
        let mut language = String::new();
        for (event, place) in Parser::new_ext(source, Options::ENABLE_TABLES).into_offset_iter() {
            let line = || source[..place.start].matches('\n').count() + 1;
            match event {
                Event::Html(html) => mark = Mark::parse(&html),
                Event::Start(Tag::Paragraph) => mark = None,
                Event::Start(Tag::Heading { .. }) => text.clear(),
                Event::Start(Tag::CodeBlock(kind)) => {
                    text.clear();
                    language = match kind {
                        CodeBlockKind::Fenced(name) if !name.is_empty() => name.to_string(),
                        _ => "text".into(),
                    };
                }
                Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                    page.links.push(Span { line: line(), text: dest_url.to_string() });
                }
                Event::Text(part) => text += &part,
                Event::Code(part) => {
                    text += &part;
                    page.code.push(Span { line: line(), text: part.to_string() });
                }
                Event::End(TagEnd::Heading(_)) => page.headings.push(text.clone()),
                Event::End(TagEnd::CodeBlock) => page.blocks.push(Block {
                    line: line(),
                    language: language.clone(),
                    mark: mark.take().unwrap_or(Mark::None),
                    text: text.clone(),
                }),
                _ => {}
            }
        }
        page
    }

    pub fn fault(&self, line: usize, cause: &str) -> String {
        format!("{}:{line}: {cause}", self.path.display())
    }
}
