//! Lets one run find many faults. libFuzzer stops at the first, and a shallow one hides those behind it.

use std::cell::Cell;
use std::fs;
use std::panic::{self, PanicHookInfo, UnwindSafe};
use std::path::PathBuf;
use std::sync::LazyLock;

use libfuzzer_sys::Corpus;

static FOLDER: LazyLock<Option<PathBuf>> = LazyLock::new(|| {
    let folder = std::env::var_os("CAIRN_SURVEY")?;
    panic::set_hook(Box::new(|panic| LAST_PANIC.set((fault_name(panic), panic.to_string()))));
    Some(folder.into())
});

thread_local! {
    static LAST_PANIC: Cell<(String, String)> = Cell::default();
}

/// Tests one input. If `CAIRN_SURVEY` names a folder, a panic doesn't end the run: the shortest input for each fault is
/// kept there, beside its message.
pub fn run(input: &[u8], test: impl FnOnce(&[u8]) + UnwindSafe) -> Corpus {
    let Some(folder) = &*FOLDER else {
        test(input);
        return Corpus::Keep;
    };
    if panic::catch_unwind(|| test(input)).is_ok() {
        return Corpus::Keep;
    }
    let (name, message) = LAST_PANIC.take();
    let path = folder.join(name);
    if !fs::metadata(&path).is_ok_and(|earlier| earlier.len() <= input.len() as u64) {
        fs::write(&path, input).and_then(|()| fs::write(path.with_extension("txt"), message)).expect("cannot save");
    }
    Corpus::Reject
}

/// The place of a panic and the first words of its message, which are much the same for every input with that fault.
fn fault_name(panic: &PanicHookInfo<'_>) -> String {
    let message = panic.payload().downcast_ref::<String>().map_or("", String::as_str);
    let words = message.split(' ').filter(|word| word.bytes().all(|byte| byte.is_ascii_lowercase())).take(4);
    let place = panic.location().map(|place| format!("{} {}", place.file(), place.line())).unwrap_or_default();
    let file = place.rsplit('/').next().unwrap_or_default();
    [file].into_iter().chain(words).collect::<Vec<_>>().join(" ").replace([' ', '.'], "-")
}
