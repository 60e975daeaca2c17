#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| git_scars::fuzzing::bundle(text));
