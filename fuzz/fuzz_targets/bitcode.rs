//! LLVM bitcode: read, and compiled if it reads.

#![no_main]

use libfuzzer_sys::{Corpus, fuzz_mutator, fuzz_target};

fuzz_target!(|input: &[u8]| -> Corpus { cairn_fuzz::run(input, cairn_fuzz::compile_anything) });

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    cairn_fuzz::mutate::bits(data, size, max_size, seed)
});
