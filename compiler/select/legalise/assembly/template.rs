//! The `$` escapes of an inline assembly template.

use crate::error::{Error, Result};

#[derive(Clone, Copy)]
pub enum Piece<'t> {
    Text(&'t str),
    /// An operand's number, and its modifier.
    Operand(usize, &'t str),
}

/// `variant` says which of `$(a$|b$)` counts.
pub fn split<'t>(mut template: &'t str, variant: i32, comment: &'t str) -> Result<Vec<Piece<'t>>> {
    let (mut pieces, mut inside) = (Vec::new(), None);
    while !template.is_empty() {
        let (text, escape) = template.split_at(template.find('$').unwrap_or(template.len()));
        let counts = inside.is_none_or(|inside| inside == variant);
        let invalid = || {
            let shown = escape.split_whitespace().next().unwrap_or_default();
            Error::new(format!("`{shown}` means nothing in inline assembly"))
        };
        let (piece, length) = match escape.as_bytes() {
            [] => (None, 0),
            [_, b'$', ..] => (Some(Piece::Text("$")), 2),
            [_, mark @ (b'(' | b'|' | b')'), ..] => {
                inside = match mark {
                    b'(' => Some(0),
                    b'|' => Some(inside.ok_or_else(invalid)? + 1),
                    _ => None,
                };
                (None, 2)
            }
            [_, b'{', ..] => {
                let (braced, _) = escape[2..].split_once('}').ok_or_else(invalid)?;
                (Some(in_braces(braced, comment).ok_or_else(invalid)?), braced.len() + 3)
            }
            [_, digits @ ..] => {
                let end = 1 + digits.iter().take_while(|digit| digit.is_ascii_digit()).count();
                (Some(Piece::Operand(escape[1..end].parse().map_err(|_| invalid())?, "")), end)
            }
        };
        pieces.extend([Piece::Text(text)].into_iter().chain(piece).filter(|_| counts));
        template = &escape[length..];
    }
    Ok(pieces)
}

fn in_braces<'t>(text: &'t str, comment: &'t str) -> Option<Piece<'t>> {
    Some(match text.split_once(':').unwrap_or((text, "")) {
        // Each statement has labels of its own, so any number makes them unique.
        ("", "uid") => Piece::Text("0"),
        ("", "private") => Piece::Text(".L"),
        ("", "comment") => Piece::Text(comment),
        (number, modifier) => Piece::Operand(number.parse().ok()?, modifier),
    })
}
