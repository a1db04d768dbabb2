//! The one error type of the library: what went wrong, where, and what to do about it.
//!
//! A place is only a byte offset, so that carrying it costs nothing. It becomes a line, a column and an excerpt when
//! the error is rendered.

use std::fmt::{self, Write};

/// The result of anything that can meet bad or unsupported input.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A byte offset into the text of a module.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span(pub u32);

impl Span {
    /// The place of what has no text: bitcode, and whatever the API or a pass builds.
    pub const NONE: Span = Span(u32::MAX);

    fn line_and_column(self, source: &[u8]) -> Option<(usize, usize)> {
        let before = source.get(..self.0 as usize).filter(|_| self != Span::NONE)?;
        let column = String::from_utf8_lossy(&before[line_start(before)..]).chars().count() + 1;
        Some((memchr::memchr_iter(b'\n', before).count() + 1, column))
    }
}

impl Default for Span {
    fn default() -> Self {
        Span::NONE
    }
}

/// Input that is wrong or unsupported.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    message: String,
    help: Option<String>,
    span: Span,
    line_and_column: Option<(usize, usize)>,
    function: Option<String>,
}

/// How many bytes of a long line an excerpt shows on each side of the place.
const EXCERPT_REACH: usize = 100;

impl Error {
    /// An error with no place.
    #[cold]
    pub fn new(message: impl Into<String>) -> Self {
        Self::at(Span::NONE, message)
    }

    /// An error at a place in the input.
    #[cold]
    pub fn at(span: Span, message: impl Into<String>) -> Self {
        Error(Box::new(Details { message: message.into(), help: None, span, line_and_column: None, function: None }))
    }

    /// Adds advice on what to do.
    #[must_use]
    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.0.help = Some(help.into());
        self
    }

    /// Gives the error a place, unless it has one.
    #[must_use]
    pub fn or_at(mut self, span: Span) -> Self {
        if self.0.span == Span::NONE {
            self.0.span = span;
        }
        self
    }

    /// Names the function at fault, unless one is named already. It is the only place that bitcode has.
    #[must_use]
    pub fn in_function(mut self, name: &str) -> Self {
        self.0.function.get_or_insert_with(|| name.to_owned());
        self
    }

    /// Works the line and column out, while the input is at hand.
    #[must_use]
    pub(crate) fn within(mut self, source: &[u8]) -> Self {
        self.0.line_and_column = self.0.span.line_and_column(source);
        self
    }

    /// Where the fault is in LLVM text, counted from one.
    pub fn line_and_column(&self) -> Option<(usize, usize)> {
        self.0.line_and_column
    }

    /// The cause, without place or advice.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The place, which may be [`Span::NONE`].
    pub fn span(&self) -> Span {
        self.0.span
    }

    /// Formats the error as `FILE:LINE:COLUMN: error: ...` with an excerpt of `source`. There is no final newline.
    pub fn render(&self, file: &str, source: &[u8]) -> String {
        let Some((line, column)) = self.0.span.line_and_column(source) else {
            return format!("{file}: error: {self}");
        };
        let offset = self.0.span.0 as usize;
        let start = line_start(&source[..offset]);
        let end = memchr::memchr(b'\n', &source[offset..]).map_or(source.len(), |newline| offset + newline);
        let before = printable(&source[start.max(offset.saturating_sub(EXCERPT_REACH))..offset]);
        let after = printable(source[offset..end.min(offset + EXCERPT_REACH)].trim_ascii_end());
        let indent = " ".repeat(before.chars().count());
        let mut text = format!("{file}:{line}:{column}: error: {}\n{before}{after}\n{indent}^", self.0.message);
        if let Some(help) = &self.0.help {
            let _ = write!(text, "\nhelp: {help}");
        }
        text
    }
}

/// The offset of the last line of some text.
fn line_start(text: &[u8]) -> usize {
    memchr::memrchr(b'\n', text).map_or(0, |newline| newline + 1)
}

/// Keeps the input's control characters away from the terminal.
fn printable(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).replace(char::is_control, " ")
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if let Some((line, column)) = self.0.line_and_column {
            write!(f, "line {line}, column {column}: ")?;
        }
        if let Some(function) = &self.0.function {
            write!(f, "in function @{function}: ")?;
        }
        f.write_str(&self.0.message)?;
        match &self.0.help {
            Some(help) => write!(f, "\nhelp: {help}"),
            None => Ok(()),
        }
    }
}

impl std::error::Error for Error {}
