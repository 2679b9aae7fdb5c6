//! What is stable about markers, whose texts often hold counters, addresses and times.

use std::collections::{HashMap, HashSet};

use rocspec_manifest::Glob;

use super::line::{Line, most_frequent, same};
use super::observe::{Run, tally};

/// More patterns than this with one first word become one pattern.
const MAX_VARIANTS: usize = 6;

pub(super) fn lines(runs: &[Run]) -> Vec<String> {
    let texts =
        tally(runs.iter().flat_map(|run| &run.markers).map(|(text, count)| (&**text, *count)));
    let patterns = patterns(runs, &texts);
    let families =
        tally(patterns.iter().zip(&texts).map(|(pattern, (_, count))| (&**pattern, *count)));
    let mut lines = Vec::new();
    for pattern in most_frequent(families).iter().filter(|pattern| *pattern != "*") {
        let members = patterns.iter().zip(&texts).filter(|(other, _)| *other == pattern);
        // No string of a manifest can hold NUL.
        let only = same(members.map(|(_, (text, _))| text)).filter(|text| !text.contains('\0'));
        let glob = Glob::new(pattern);
        let line =
            only.map_or_else(|| Line::matching("marker", pattern), |it| Line::named("marker", it));
        let fits = |text: &String| only.map_or_else(|| glob.matches(text), |only| only == text);
        let count = |run: &Run| -> usize {
            run.markers.iter().filter(|(text, _)| fits(text)).map(|(_, count)| count).sum()
        };
        lines.extend(line.counted(runs.iter().map(count)));
    }
    let totals = runs.iter().map(|run| run.markers.iter().map(|(_, count)| count).sum::<usize>());
    if lines.is_empty() || same(totals.clone()).is_some() {
        lines.extend(Line::matching("marker", "*").counted(totals));
    }
    lines.into_iter().map(Line::finish).collect()
}

/// A glob for each of `texts`, which it shares with those that differ only in what varies.
fn patterns(runs: &[Run], texts: &[(String, usize)]) -> Vec<String> {
    let of_run = |run: &Run| run.markers.iter().map(|(text, _)| without_numbers(text)).collect();
    let seen: Vec<HashSet<String>> = runs.iter().map(of_run).collect();
    let fine: Vec<_> = texts.iter().map(|(text, _)| without_numbers(text)).collect();
    let mut variants = HashMap::<String, HashSet<&str>>::new();
    for pattern in &fine {
        variants.entry(first_word(pattern)).or_default().insert(pattern);
    }
    let choose = |pattern: &String| {
        let coarse = first_word(pattern);
        let is_steady = seen.iter().all(|patterns| patterns.contains(pattern));
        if is_steady && variants[&coarse].len() <= MAX_VARIANTS { pattern.clone() } else { coarse }
    };
    fine.iter().map(choose).collect()
}

/// `text` with a `*` for each number: decimal, hexadecimal, or with a fraction.
fn without_numbers(text: &str) -> String {
    let mut pattern = String::new();
    for piece in text.split_inclusive(|next: char| !next.is_alphanumeric()) {
        let word = piece.trim_end_matches(|last: char| !last.is_alphanumeric());
        let digits = word.strip_prefix("0x").unwrap_or(word);
        // Short words such as `f32` or `add` are not taken for hexadecimal.
        let is_hexadecimal = (digits.len() >= 8 || digits != word)
            && digits.chars().all(|digit| digit.is_ascii_hexdigit());
        for (index, character) in piece.char_indices() {
            let varies = character.is_ascii_digit() || (is_hexadecimal && index < word.len());
            if !varies && !matches!(character, '*' | '\0') {
                pattern.push(character);
            } else if pattern.ends_with("*.") {
                pattern.pop();
            } else if !pattern.ends_with('*') {
                pattern.push('*');
            }
        }
    }
    pattern
}

/// A glob for all that begins as `pattern` does, up to the end of its first word.
fn first_word(pattern: &str) -> String {
    let mut pieces = pattern.split_inclusive(|next: char| !next.is_alphanumeric());
    let head = pieces.next().filter(|head| !head.ends_with(char::is_alphanumeric));
    format!("{}*", head.unwrap_or_default().trim_end_matches('*'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_fits_its_text() {
        for (text, fine, coarse) in [
            ("step 12 of 30", "step * of *", "step *"),
            ("loss=0.25.", "loss=*.", "loss=*"),
            ("free(0x7fab)", "free(*)", "free(*"),
            ("job deadbeefcafe", "job *", "job *"),
            ("f32 add", "f* add", "f*"),
            ("größe*7\0?", "größe*?", "größe*"),
            ("plain", "plain", "*"),
            ("", "", "*"),
        ] {
            assert_eq!((&*without_numbers(text), &*first_word(fine)), (fine, coarse));
            assert!(Glob::new(fine).matches(text) && Glob::new(coarse).matches(text), "{text}");
        }
    }
}
