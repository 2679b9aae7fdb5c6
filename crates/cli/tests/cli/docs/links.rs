//! Links, pictures and the names of source files must lead somewhere. Other sites are not asked.

use super::page::Page;
use super::repository;

pub fn faults(page: &Page) -> Vec<String> {
    let links = page.links.iter().filter(|link| !link.text.contains("://"));
    let broken = links.filter_map(|link| Some((link.line, follow(page, &link.text).err()?)));
    let sources = page.code.iter().filter(|code| names_a_source(&code.text));
    let missing = sources.filter(|code| !repository().join(&code.text).exists());
    let missing = missing.map(|code| (code.line, format!("there is no {}", code.text)));
    broken.chain(missing).map(|(line, cause)| page.fault(line, &cause)).collect()
}

fn names_a_source(code: &str) -> bool {
    (code.starts_with("crates/") || code.starts_with("xtask/")) && !code.contains(['*', ' '])
}

fn follow(page: &Page, link: &str) -> Result<(), String> {
    let (file, wanted) = link.split_once('#').unwrap_or((link, ""));
    let path = page.path.parent().unwrap().join(file);
    if !repository().join(&path).exists() {
        return Err(format!("there is no {file}"));
    }
    let has_heading = |page: &Page| page.headings.iter().any(|it| anchor(it) == wanted);
    let is_there = match (file, wanted) {
        (_, "") => true,
        ("", _) => has_heading(page),
        _ => has_heading(&Page::read(&path)),
    };
    if is_there { Ok(()) } else { Err(format!("no heading fits {link}")) }
}

/// The anchor that GitHub gives a heading.
fn anchor(heading: &str) -> String {
    let is_dropped = |letter: char| !letter.is_alphanumeric() && !" -_".contains(letter);
    heading.to_lowercase().replace(is_dropped, "").replace(' ', "-")
}
