//! A target description: evaluated, checked, dumped, and turned into Rust if it is sound.

#![no_main]

use cairn_targetdesc::Description;
use libfuzzer_sys::{Corpus, fuzz_mutator, fuzz_target};

fn describe(input: &[u8]) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("target.td");
    std::fs::write(&path, input).unwrap();
    let Ok(description) = Description::read(&path) else { return };
    description.to_json();
    if description.check().is_ok() {
        description.dump().unwrap();
        cairn_targetdesc::outside_target(&path).unwrap();
    }
}

fuzz_target!(|input: &[u8]| -> Corpus { cairn_fuzz::run(input, describe) });

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    cairn_fuzz::mutate::text(data, size, max_size, seed)
});
