//! Reads the input without copying it, and writes the output whole or not at all.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use crate::Failure;

/// The name that stands for standard input or output.
pub const STANDARD_STREAM: &str = "-";

/// A file's bytes, which stay until the process ends.
pub struct Input {
    /// What messages call it.
    pub name: String,
    pub bytes: &'static [u8],
}

impl Input {
    pub fn open(path: &Path) -> Result<Input, Failure> {
        let (name, bytes) = if path == Path::new(STANDARD_STREAM) {
            ("<stdin>".to_owned(), read_stream(io::stdin()))
        } else {
            (path.display().to_string(), File::open(path).and_then(map_or_read))
        };
        let bytes = bytes.map_err(|error| format!("{name}: error: cannot read the input: {error}"))?;
        Ok(Input { name, bytes })
    }
}

fn map_or_read(file: File) -> io::Result<&'static [u8]> {
    if !file.metadata()?.is_file() {
        return read_stream(file);
    }
    // SAFETY: like any compiler's, this input must not change while it is being compiled.
    let map = unsafe { memmap2::MmapOptions::new().populate().map(&file)? };
    Ok(Box::leak(Box::new(map)))
}

fn read_stream(mut stream: impl Read) -> io::Result<&'static [u8]> {
    let mut bytes = Vec::new();
    stream.read_to_end(&mut bytes)?;
    Ok(bytes.leak())
}

pub enum Destination {
    StandardOutput,
    File(PathBuf),
}

impl Destination {
    pub fn new(path: &Path) -> Destination {
        if path == Path::new(STANDARD_STREAM) {
            Destination::StandardOutput
        } else {
            Destination::File(path.to_owned())
        }
    }

    pub fn write(&self, bytes: &[u8]) -> Result<(), Failure> {
        let (name, outcome) = match self {
            Destination::StandardOutput => (Path::new("<stdout>"), write_standard_output(bytes)),
            Destination::File(path) => (path.as_path(), write_file(path, bytes)),
        };
        outcome.map_err(|error| format!("{}: error: cannot write the output: {error}", name.display()))
    }
}

fn write_standard_output(bytes: &[u8]) -> io::Result<()> {
    match io::stdout().write_all(bytes).and_then(|()| io::stdout().flush()) {
        // The reader, such as `head`, has all that it wants.
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        outcome => outcome,
    }
}

fn write_file(path: &Path, bytes: &[u8]) -> io::Result<()> {
    match fs::metadata(path) {
        // A device or a pipe has to be written to; it must not be replaced.
        Ok(metadata) if !metadata.is_file() => fs::write(path, bytes),
        // A symbolic link stays, and the file that it leads to is replaced.
        Ok(_) => replace(&fs::canonicalize(path)?, bytes),
        Err(_) => replace(path, bytes),
    }
}

/// Writes beside `path` and then renames, so that a full disk or a kill never leaves half a file under that name.
fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let usual_permissions = fs::Permissions::from_mode(0o666);
    let mut file = tempfile::Builder::new().prefix(".cairn").permissions(usual_permissions).tempfile_in(folder)?;
    file.as_file_mut().write_all(bytes)?;
    file.persist(path).map(drop).map_err(|failure| failure.error)
}
