//! The shell of an HTML page that is one file and loads nothing.

use std::fmt;

use crate::markup::Html;

/// A page in the reader's light or dark theme. `page.css` names the colours that `style` can use.
#[derive(Debug)]
pub struct Page<'a, Body> {
    /// Plain text.
    pub title: &'a str,
    /// The page's own CSS.
    pub style: &'a str,
    /// Its JavaScript, which runs once the body is there.
    pub script: &'static str,
    /// HTML, in which users' text has gone through [`Html`].
    pub body: Body,
}

impl<Body: fmt::Display> fmt::Display for Page<'_, Body> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { title, style, script, body } = self;
        let (title, shared) = (Html(title), include_str!("page.css"));
        writeln!(
            out,
            r#"<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<title>{title}</title>
<style>
{shared}{style}</style>
</head>
<body>
<main>
{body}</main>
<script>
{script}</script>
</body>
</html>"#
        )
    }
}
