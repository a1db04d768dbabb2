//! Source files, places in them, and mistakes that point at those places.

use std::fmt;
use std::path::{Path, PathBuf};

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use indexmap::IndexMap;

const LONGEST_SUGGESTION: usize = 80;

/// A range of bytes in one of the [`Sources`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    pub file: u32,
    pub start: u32,
    pub end: u32,
}

/// The path under [`FOLDER`](crate::FOLDER) and the text of each built-in file, for a program that runs without those.
pub type Embedded = &'static [(&'static str, &'static str)];

/// Stands for the folder of the [`Embedded`] files.
pub const EMBEDDED_FOLDER: &str = "<built-in>";

struct File {
    path: PathBuf,
    text: String,
}

/// The files that a description was read from.
#[derive(Default)]
pub struct Sources {
    files: Vec<File>,
    embedded: Embedded,
}

impl Sources {
    pub fn with_embedded(embedded: Embedded) -> Sources {
        Sources { embedded, ..Sources::default() }
    }

    fn embedded_text(&self, path: &Path) -> Option<&'static str> {
        let path = path.strip_prefix(EMBEDDED_FOLDER).ok()?;
        self.embedded.iter().find(|(name, _)| path == Path::new(name)).map(|&(_, text)| text)
    }

    pub fn can_load(&self, path: &Path) -> bool {
        self.embedded_text(path).is_some() || path.is_file()
    }

    /// Reads a file, and gives its number.
    pub fn load(&mut self, path: &Path) -> std::io::Result<u32> {
        let text = self.embedded_text(path).map_or_else(|| std::fs::read_to_string(path), |text| Ok(text.into()))?;
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
        self.files.push(File { path: path.to_owned(), text });
        Ok(self.files.len() as u32 - 1)
    }

    pub fn text(&self, file: u32) -> &str {
        &self.files[file as usize].text
    }

    pub fn path(&self, file: u32) -> &Path {
        &self.files[file as usize].path
    }

    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.files.iter().map(|file| file.path.as_path())
    }

    pub fn line(&self, span: Span) -> usize {
        self.text(span.file)[..span.start as usize].matches('\n').count() + 1
    }

    /// Shows each mistake with its excerpt. One that a class or a loop repeats is shown once.
    pub fn render(&self, mistakes: &[Mistake]) -> String {
        let mut distinct: IndexMap<_, (&Mistake, usize)> = IndexMap::new();
        for mistake in mistakes {
            distinct.entry((mistake.span, &mistake.message)).or_insert((mistake, 0)).1 += 1;
        }
        distinct.values().map(|&(mistake, count)| self.render_one(mistake, count) + "\n\n").collect()
    }

    fn render_one(&self, mistake: &Mistake, count: usize) -> String {
        let level = if mistake.is_warning { Level::WARNING } else { Level::ERROR };
        let mut group = Group::with_title(level.primary_title(&mistake.message));
        let mut places: IndexMap<u32, Vec<_>> = IndexMap::new();
        let range = |span: Span| span.start as usize..span.end as usize;
        if let Some(span) = mistake.span {
            places.entry(span.file).or_default().push(AnnotationKind::Primary.span(range(span)));
        }
        for (span, label) in mistake.notes.iter().filter(|(span, _)| Some(*span) != mistake.span) {
            places.entry(span.file).or_default().push(AnnotationKind::Context.span(range(*span)).label(label));
        }
        for (file, annotations) in places {
            let path = self.path(file).display().to_string();
            group = group.element(Snippet::source(self.text(file)).path(path).annotations(annotations));
        }
        if let Some(help) = &mistake.help {
            group = group.element(Level::HELP.message(help));
        }
        if count > 1 {
            group = group.element(Level::NOTE.message(format!("this mistake occurs {count} times")));
        }
        Renderer::plain().render(&[group])
    }
}

/// Something wrong with a description: its place and its cause.
#[derive(Clone, Debug)]
pub struct Mistake {
    pub span: Option<Span>,
    pub message: String,
    pub notes: Vec<(Span, String)>,
    pub help: Option<String>,
    /// The description can be generated all the same.
    pub is_warning: bool,
}

impl Mistake {
    pub fn at(span: Span, message: impl Into<String>) -> Mistake {
        Mistake { span: Some(span), ..Mistake::general(message) }
    }

    pub fn general(message: impl Into<String>) -> Mistake {
        Mistake { span: None, message: message.into(), notes: Vec::new(), help: None, is_warning: false }
    }

    pub fn note(mut self, span: Span, label: impl Into<String>) -> Mistake {
        self.notes.push((span, label.into()));
        self
    }

    pub fn help(mut self, help: impl Into<String>) -> Mistake {
        self.help = Some(help.into());
        self
    }

    pub fn warning(mut self) -> Mistake {
        self.is_warning = true;
        self
    }

    /// Offers the candidate that `written` is most likely a misspelling of.
    pub fn suggest<S: AsRef<str>>(self, written: &str, candidates: impl IntoIterator<Item = S>) -> Mistake {
        // Comparing takes time in the square of the length.
        if written.len() > LONGEST_SUGGESTION {
            return self;
        }
        let distance = |name: &S| strsim::damerau_levenshtein(&written.to_lowercase(), &name.as_ref().to_lowercase());
        match candidates.into_iter().filter(|name| name.as_ref().len() <= LONGEST_SUGGESTION).min_by_key(distance) {
            Some(name) if distance(&name) <= written.len().div_ceil(3) => {
                self.help(format!("did you mean `{}`?", name.as_ref()))
            }
            _ => self,
        }
    }
}

/// Why work on one definition stopped: a new mistake, or `None` for the consequence of one that is already reported.
pub struct Stop(pub Option<Box<Mistake>>);

impl From<Mistake> for Stop {
    fn from(mistake: Mistake) -> Stop {
        Stop(Some(Box::new(mistake)))
    }
}

pub type Result<T> = std::result::Result<T, Stop>;

pub fn fail<T>(span: Span, message: impl Into<String>) -> Result<T> {
    Err(Mistake::at(span, message).into())
}

/// All the mistakes of a description, rendered.
#[derive(Debug)]
pub struct Report(pub String);

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.0.trim_end())
    }
}

impl std::error::Error for Report {}
