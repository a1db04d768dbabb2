//! Enums and flag sets whose members have a spelling in LLVM text. Readers and the printer share each one's table.

/// Keywords are written as bytes, because matching those compiles to a decision tree.
pub(super) const fn text(keyword: &[u8]) -> &str {
    match str::from_utf8(keyword) {
        Ok(text) => text,
        Err(_) => panic!("a keyword is not UTF-8"),
    }
}

/// Declares a fieldless enum together with the keyword of each variant.
macro_rules! keyword_enum {
    ($(#[$meta:meta])* $name:ident { $($(#[$variant_meta:meta])* $variant:ident = $keyword:literal,)* }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum $name {
            $($(#[$variant_meta])* $variant,)*
        }

        impl $name {
            /// Every variant, indexed by its discriminant.
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            /// The spelling in LLVM text.
            pub const fn keyword(self) -> &'static str {
                match self {
                    $(Self::$variant => const { $crate::ir::keywords::text($keyword) },)*
                }
            }

            /// The variant that is spelled `word`.
            #[inline]
            pub fn from_keyword(word: &[u8]) -> Option<Self> {
                match word {
                    $($keyword => Some(Self::$variant),)*
                    _ => None,
                }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                f.write_str(self.keyword())
            }
        }
    };
}

/// Declares a set of flags together with the keyword of each.
macro_rules! keyword_flags {
    ($(#[$meta:meta])* $name:ident: $bits:ty { $($(#[$flag_meta:meta])* $flag:ident = $keyword:literal,)* }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
        pub struct $name($bits);

        impl $name {
            /// No flag.
            pub const NONE: Self = Self(0);
            const KEYWORDS: &[&str] = &[$($crate::ir::keywords::text($keyword),)*];
            $crate::ir::keywords::keyword_flags!(@constants 1; $($(#[$flag_meta])* $flag)*);

            /// Whether every flag of `other` is set.
            pub const fn contains(self, other: Self) -> bool {
                self.0 & other.0 == other.0
            }

            /// Whether any flag of `other` is set.
            pub const fn intersects(self, other: Self) -> bool {
                self.0 & other.0 != 0
            }

            /// These flags and those of `other`.
            #[must_use]
            pub const fn with(self, other: Self) -> Self {
                Self(self.0 | other.0)
            }

            /// These flags but for those of `other`.
            #[must_use]
            pub const fn without(self, other: Self) -> Self {
                Self(self.0 & !other.0)
            }

            /// The flag that is spelled `word`.
            #[inline]
            pub fn from_keyword(word: &[u8]) -> Option<Self> {
                match word {
                    $($keyword => Some(Self::$flag),)*
                    _ => None,
                }
            }

            /// The spellings of the flags that are set.
            pub fn keywords(self) -> impl Iterator<Item = &'static str> {
                Self::KEYWORDS.iter().enumerate().filter(move |(bit, _)| self.0 >> bit & 1 != 0).map(|(_, word)| *word)
            }
        }

        impl std::ops::BitOr for $name {
            type Output = Self;
            fn bitor(self, other: Self) -> Self {
                self.with(other)
            }
        }

        impl std::ops::BitOrAssign for $name {
            fn bitor_assign(&mut self, other: Self) {
                self.0 |= other.0;
            }
        }

        impl std::ops::BitAnd for $name {
            type Output = Self;
            fn bitand(self, other: Self) -> Self {
                Self(self.0 & other.0)
            }
        }
    };
    (@constants $bit:expr;) => {};
    (@constants $bit:expr; $(#[$meta:meta])* $flag:ident $($rest:tt)*) => {
        $(#[$meta])*
        pub const $flag: Self = Self($bit);
        $crate::ir::keywords::keyword_flags!(@constants Self::$flag.0 << 1; $($rest)*);
    };
}

pub(super) use {keyword_enum, keyword_flags};
