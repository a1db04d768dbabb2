//! What becomes of each attribute that the IR has no flag for: a hint is dropped, and the rest are refused.

use super::unsupported;
use crate::error::Result;
use crate::ir::MemoryEffects;

/// Whether `word` is an attribute of parameters that only helps LLVM's optimiser.
#[inline]
pub fn is_param_hint(word: &[u8]) -> bool {
    matches!(
        word,
        b"allocalign"
            | b"allocptr"
            | b"dead_on_return"
            | b"dead_on_unwind"
            | b"dereferenceable"
            | b"dereferenceable_or_null"
            | b"initializes"
            | b"noext"
            | b"nofpclass"
            | b"nofree"
            | b"range"
            | b"writable"
    )
}

/// Whether `word` is an attribute of functions that is meant for LLVM's optimiser or its instrumenting passes.
pub fn is_function_hint(word: &[u8]) -> bool {
    matches!(
        word,
        b"allockind"
            | b"allocsize"
            | b"argmemonly"
            | b"builtin"
            | b"coro_only_destroy_when_complete"
            | b"denormal_fpenv"
            | b"disable_sanitizer_instrumentation"
            | b"flatten"
            | b"inaccessiblemem_or_argmemonly"
            | b"inaccessiblememonly"
            | b"jumptable"
            | b"mustprogress"
            | b"nocallback"
            | b"nocreateundeforpoison"
            | b"nodivergencesource"
            | b"nofree"
            | b"noipa"
            | b"nooutline"
            | b"noprofile"
            | b"norecurse"
            | b"nosanitize_bounds"
            | b"nosanitize_coverage"
            | b"nosync"
            | b"optdebug"
            | b"optforfuzzing"
            | b"sanitize_alloc_token"
            | b"sanitize_hwaddress"
            | b"sanitize_memory"
            | b"sanitize_numerical_stability"
            | b"sanitize_realtime"
            | b"sanitize_realtime_blocking"
            | b"sanitize_thread"
            | b"sanitize_type"
            | b"skipprofile"
            | b"speculatable"
            | b"vscale_range"
    )
}

/// Fails if `word` is an attribute that changes meaning in a way that cairn has no place for.
#[inline]
pub fn refuse_if_unsupported(word: &[u8]) -> Result<()> {
    match word {
        b"inalloca" | b"preallocated" | b"sanitize_memtag" | b"hybrid_patchable" => {
            Err(unsupported(format_args!("the attribute `{}`", word.escape_ascii())))
        }
        _ => Ok(()),
    }
}

/// Applies `readnone`, `readonly` or `writeonly`, which functions had before `memory(...)`.
pub fn apply_legacy_memory(memory: &mut MemoryEffects, word: &[u8]) -> bool {
    memory.reads &= !matches!(word, b"readnone" | b"writeonly");
    memory.writes &= !matches!(word, b"readnone" | b"readonly");
    matches!(word, b"readnone" | b"readonly" | b"writeonly")
}

/// Fails if a global has metadata of a kind that asks for something in the object file.
pub fn check_global_attachment(kind: &[u8]) -> Result<()> {
    match kind {
        b"kcfi_type" | b"pcsections" | b"exclude" => {
            Err(unsupported(format_args!("the metadata `!{}`", kind.escape_ascii())))
        }
        _ => Ok(()),
    }
}
