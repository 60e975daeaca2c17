#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| git_scars::fuzzing::scar_file(text));
