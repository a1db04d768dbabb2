//! Valid IR, made from the fuzzer's bytes. It must compile, and pass the verifiers and the allocation checker.

#![no_main]

use libfuzzer_sys::{Corpus, fuzz_target};

fuzz_target!(|input: &[u8]| -> Corpus {
    cairn_fuzz::run(input, |bytes| {
        if let [choice, rest @ ..] = bytes {
            cairn_fuzz::compile_valid(&cairn_fuzz::generate::module(rest), *choice);
        }
    })
});
