#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| _ = kerf_fuzz::properties::options(text));
