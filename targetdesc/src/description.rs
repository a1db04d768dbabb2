//! One description, from its root file to Rust.

use std::path::{Path, PathBuf};

use proc_macro2::TokenStream;

use crate::language::{self, Records};
use crate::model::Model;
use crate::source::{EMBEDDED_FOLDER, Embedded, Mistake, Report, Sources, Span};
use crate::{FOLDER, dump, generate};

/// The records of a description's files.
pub struct Description {
    sources: Sources,
    pub(crate) records: Records,
}

impl Description {
    /// Reads the root file at `path`, or the `target.td` of the folder there. What it includes is looked for next to
    /// it, then next to its folder, and then among the built-in descriptions.
    pub fn read(path: &Path) -> Result<Description, Report> {
        Description::read_from(path, FOLDER, Sources::default())
    }

    /// The same, with the built-in descriptions that [`write_embedded`](crate::write_embedded) has put into a program.
    pub fn read_with(path: &Path, embedded: Embedded) -> Result<Description, Report> {
        Description::read_from(path, EMBEDDED_FOLDER, Sources::with_embedded(embedded))
    }

    fn read_from(path: &Path, built_in: &str, mut sources: Sources) -> Result<Description, Report> {
        let root = if path.is_dir() { path.join("target.td") } else { path.to_owned() };
        let folder = root.parent().unwrap_or(Path::new(""));
        let above = if folder.file_name().is_some() { folder.with_file_name("") } else { folder.join("..") };
        match language::evaluate(&root, &[folder.to_owned(), above, PathBuf::from(built_in)], &mut sources) {
            Ok(records) => Ok(Description { sources, records }),
            Err(mistakes) => Err(Report(sources.render(&mistakes))),
        }
    }

    /// Every file that was read.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.sources.paths()
    }

    /// The records, in the shape of `llvm-tblgen --dump-json`.
    pub fn to_json(&self) -> serde_json::Value {
        language::to_json(&self.records, &self.sources)
    }

    fn judge(&self, mistakes: &[Mistake]) -> Result<String, Report> {
        let text = self.sources.render(mistakes);
        if mistakes.iter().all(|mistake| mistake.is_warning) { Ok(text) } else { Err(Report(text)) }
    }

    fn model(&self) -> Model<'_> {
        let is_base = |span: Span| self.sources.path(span.file).parent().is_some_and(|folder| folder.ends_with("base"));
        Model::new(&self.records, &is_base)
    }

    fn sound_model(&self) -> Result<Model<'_>, Report> {
        let model = self.model();
        self.judge(&model.mistakes).map(|_| model)
    }

    /// Checks the description, and gives its warnings.
    pub fn check(&self) -> Result<String, Report> {
        let mut model = self.model();
        self.judge(&model.mistakes)?;
        model.mistakes.extend(model.missing_operations());
        self.judge(&model.mistakes)
    }

    /// The records, the folds, and how each operation is provided.
    pub fn dump(&self) -> Result<String, Report> {
        Ok(dump::dump(&self.sound_model()?))
    }

    /// The items of the target's module. `shapes` is the path of the compiler's `target` module.
    pub(crate) fn generate(&self, shapes: &TokenStream) -> Result<String, Report> {
        Ok(generate::target_items(&self.sound_model()?, shapes))
    }
}
