//! Names and strings as LLVM text spells them.

use std::fmt::{self, Write};

/// Displays what follows `@`, `%` or `$`, in quotes if it needs them.
pub struct Name<'a>(pub &'a str);

/// Displays bytes as a string in quotes.
pub struct Quoted<'a>(pub &'a [u8]);

impl Name<'_> {
    /// Whether a name may hold this byte without quotes.
    pub const fn is_plain(byte: u8) -> bool {
        byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'$' | b'.' | b'_')
    }
}

impl fmt::Display for Name<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.0.starts_with(|first: char| !first.is_ascii_digit()) && self.0.bytes().all(Name::is_plain) {
            f.write_str(self.0)
        } else {
            Quoted(self.0.as_bytes()).fmt(f)
        }
    }
}

impl fmt::Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_char('"')?;
        for &byte in self.0 {
            match byte {
                b' '..=b'~' if byte != b'"' && byte != b'\\' => f.write_char(byte.into())?,
                _ => write!(f, "\\{byte:02X}")?,
            }
        }
        f.write_char('"')
    }
}
