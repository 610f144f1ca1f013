//! libFuzzer's entry points.
#![no_main]

use kiln_fuzz_readers::READER;
use libfuzzer_sys::{fuzz_mutator, fuzz_target, fuzzer_mutate};

fuzz_target!(|bytes: &[u8]| READER.read(bytes));

fuzz_mutator!(|bytes: &mut [u8], size: usize, _largest: usize, seed: u32| {
    let part = READER.part_to_damage(&mut bytes[..size], seed);
    if !part.is_empty() {
        fuzzer_mutate(part, part.len(), part.len());
    }
    size
});
