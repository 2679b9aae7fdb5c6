//! Users' text, made to stay text in a terminal, HTML, XML and Markdown.

use std::fmt::{self, Write};

/// `text` with a visible sign for each character that XML forbids or a terminal obeys.
/// Line feeds and tabs stay.
pub fn printable(text: &str) -> String {
    text.chars().map(visible).collect()
}

/// A value for one line of a terminal. Control characters would break the line or command the
/// terminal, so they are shown as escapes.
pub fn on_one_line(value: impl fmt::Display) -> String {
    let mut shown = String::new();
    for character in value.to_string().chars() {
        if character.is_control() {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    shown
}

fn visible(character: char) -> char {
    const CONTROL_PICTURES: u32 = 0x2400;
    let picture = match character {
        '\n' | '\t' => Some(character),
        '\0'..='\x1f' => char::from_u32(CONTROL_PICTURES + u32::from(character)),
        '\x7f'..='\u{9f}' | '\u{fffe}' | '\u{ffff}' => None,
        _ => Some(character),
    };
    picture.unwrap_or(char::REPLACEMENT_CHARACTER)
}

/// Shows a value as the text of an HTML element or of a quoted attribute.
#[derive(Debug, Clone, Copy)]
pub struct Html<T>(pub T);

impl<T: fmt::Display> fmt::Display for Html<T> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.to_string().chars().try_for_each(|character| match character {
            '&' => out.write_str("&amp;"),
            '<' => out.write_str("&lt;"),
            '>' => out.write_str("&gt;"),
            '"' => out.write_str("&quot;"),
            '\'' => out.write_str("&#39;"),
            _ => out.write_char(visible(character)),
        })
    }
}

/// Shows a value as one line of Markdown, which may stand in the cell of a table.
#[derive(Debug, Clone, Copy)]
pub struct Markdown<T>(pub T);

impl<T: fmt::Display> fmt::Display for Markdown<T> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.to_string().chars().try_for_each(|character| match character {
            '\n' | '\t' => out.write_char(' '),
            _ if character.is_ascii_punctuation() => write!(out, "\\{character}"),
            _ => out.write_char(visible(character)),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_stays_text() {
        let text = "<a href='é'>&\"|*\n\x1b\0\u{ffff}";
        assert_eq!(printable(text), "<a href='é'>&\"|*\n␛␀�");
        assert_eq!(Html(text).to_string(), "&lt;a href=&#39;é&#39;&gt;&amp;&quot;|*\n␛␀�");
        assert_eq!(Markdown(text).to_string(), r#"\<a href\=\'é\'\>\&\"\|\* ␛␀�"#);
    }
}
