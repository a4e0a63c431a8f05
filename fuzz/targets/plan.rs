#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    kerf_fuzz::properties::plan(text);
});
