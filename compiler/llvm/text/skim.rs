//! Finds the top-level entities of a text without parsing them.
//!
//! An entity starts a line or follows a body. A body is skipped by looking only at closing braces: the last is the one
//! that begins its line or that another entity follows.

use super::lexer::Lexer;
use crate::error::Result;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// `target`, `source_filename` or `module asm`.
    Setting,
    Type,
    Comdat,
    /// A variable, alias or ifunc.
    Global,
    Declaration,
    Definition,
    Attributes,
    NamedMetadata,
    Metadata,
    /// A use-list order or an entry of a ThinLTO summary.
    Ignored,
}

#[derive(Clone, Copy)]
pub struct Entity {
    pub kind: Kind,
    pub start: usize,
    /// Where the next entity starts; for a definition, where its closing brace is.
    pub end: usize,
}

#[derive(Default)]
pub struct Outline {
    /// All but the numbered metadata nodes.
    pub entities: Vec<Entity>,
    /// The number and position of each metadata node.
    pub metadata: Vec<(u32, u32)>,
}

pub fn skim(text: &[u8]) -> Result<Outline> {
    const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();
    let mut lexer = Lexer::new(text, if text.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 });
    let mut outline = Outline::default();
    let mut next = entity_at(lexer);
    while !lexer.at_end() {
        let start = lexer.position;
        let kind = next.ok_or_else(|| lexer.expected("a top-level entity of LLVM IR"))?;
        if kind == Kind::Definition {
            let end = closing_brace(lexer)?;
            outline.entities.push(Entity { kind, start, end });
            lexer = Lexer::new(text, end + 1);
            next = entity_at(lexer);
            continue;
        }
        if kind == Kind::Metadata {
            outline.metadata.push((lexer.reference()?, start as u32));
        }
        next = None;
        while next.is_none() && !lexer.at_end() {
            lexer.skip_line();
            next = entity_at(lexer);
        }
        if kind != Kind::Metadata {
            outline.entities.push(Entity { kind, start, end: lexer.position });
        }
    }
    outline.metadata.sort_unstable();
    Ok(outline)
}

#[inline]
fn entity_at(mut lexer: Lexer) -> Option<Kind> {
    let kind = match lexer.peek() {
        b'!' if lexer.byte(1).is_ascii_digit() => Kind::Metadata,
        b'!' => Kind::NamedMetadata,
        b'^' => Kind::Ignored,
        b'@' => Kind::Global,
        b'$' => Kind::Comdat,
        b'%' => Kind::Type,
        _ => {
            let kind = lexer.keyword(|word| match word {
                b"define" => Some(Kind::Definition),
                b"declare" => Some(Kind::Declaration),
                b"attributes" => Some(Kind::Attributes),
                b"target" | b"source_filename" | b"module" => Some(Kind::Setting),
                b"uselistorder" | b"uselistorder_bb" => Some(Kind::Ignored),
                _ => None,
            });
            return kind.filter(|_| lexer.peek() != b':');
        }
    };
    lexer.name().ok()?;
    (lexer.eat(b'=') && (kind != Kind::Type || lexer.at_word("type"))).then_some(kind)
}

fn closing_brace(lexer: Lexer) -> Result<usize> {
    let text = lexer.text;
    let mut braces = memchr::memchr_iter(b'}', lexer.rest()).map(|offset| lexer.position + offset);
    let found = braces.find(|&brace| {
        let after = Lexer::new(text, brace + 1);
        let starts_line = text[brace - 1] == b'\n' && matches!(text.get(brace + 1), Some(b'\n' | b'\r'));
        (after.at_end() || entity_at(after).is_some()) && LineScan::default().is_code(text, brace)
            || starts_line && !in_type(after)
    });
    found.ok_or_else(|| Lexer::new(text, text.len()).expected("the rest of the function's definition"))
}

/// Whether what follows a brace may continue a type or constant that is spread over lines.
fn in_type(after: Lexer) -> bool {
    matches!(after.peek(), b',' | b'%' | b'}' | b']' | b')' | b'>' | b'{' | b'@')
}

/// Where `word` is in the text, outside comments and strings.
pub fn occurrences<'a>(text: &'a [u8], word: &'a str) -> impl Iterator<Item = usize> + 'a {
    let mut scan = LineScan::default();
    memchr::memmem::find_iter(text, word).filter(move |&position| scan.is_code(text, position))
}

/// What is known about a line, up to a position.
#[derive(Default)]
struct LineScan {
    position: usize,
    in_string: bool,
    in_comment: bool,
}

impl LineScan {
    /// Whether a later position is outside comments and strings.
    fn is_code(&mut self, text: &[u8], position: usize) -> bool {
        if let Some(newline) = memchr::memrchr2(b'\n', b'\r', &text[self.position..position]) {
            *self = LineScan { position: self.position + newline, ..Self::default() };
        }
        for &byte in &text[std::mem::replace(&mut self.position, position)..position] {
            self.in_string ^= byte == b'"';
            self.in_comment |= byte == b';' && !self.in_string;
        }
        !self.in_string && !self.in_comment
    }
}
