//! Compiles the C++ bridge and the OpenCL builtin library with the selected LLVM.

#[path = "src/builtins/bitcode.rs"]
mod builtins;

use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

const BRIDGE: &str = "src/llvm/bridge";

fn output_of(program: &str, arguments: &[&str]) -> String {
    let output = Command::new(program).args(arguments).output().unwrap_or_else(|e| panic!("cannot run {program}: {e}"));
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).trim().to_owned()
}

fn main() {
    println!("cargo::rerun-if-changed={BRIDGE}");
    println!("cargo::rerun-if-env-changed=LLVM_CONFIG");

    let llvm_config = output_of("scripts/llvm-plugin-adapter/find-llvm-config", &[]);
    let ask = |query| output_of(&llvm_config, &[query]);
    let version = ask("--version");
    let major = version.split('.').next().unwrap_or_default();
    assert!(
        env::var_os(format!("CARGO_FEATURE_LLVM{major}")).is_some(),
        "{llvm_config} is LLVM {version}: build with `--no-default-features --features llvm{major}`, or set LLVM_CONFIG"
    );
    println!("cargo::rustc-env=KERF_LLVM_VERSION={version}");
    println!("cargo::rustc-env=KERF_LLVM_BINDIR={}", ask("--bindir"));

    // A host has loaded libLLVM already, but the unit tests, and the check for a wrong host, must find it.
    println!("cargo::rustc-link-arg=-Wl,-rpath,{}", ask("--libdir"));

    if let Err(why) = builtins::build(ask("--bindir").as_ref()) {
        println!("cargo::error=kerf embeds libclc's math functions, but {why}");
        println!("cargo::error=install this LLVM's libclc, as scripts/setup does, or set KERF_LIBCLC to its folder");
        println!("cargo::error=or set KERF_LIBCLC=none, and kerf-vulkan will lack sin, exp and their kin");
        return;
    }

    let entries = fs::read_dir(BRIDGE).expect("the bridge folder is part of the package");
    let mut sources: Vec<_> = entries.flatten().map(|entry| entry.path()).collect();
    sources.retain(|path| path.extension().is_some_and(|extension| extension == "cpp"));
    sources.sort();

    // Parsing LLVM's headers is most of the work, so one translation unit takes a quarter of the time.
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    let includes: String = sources.iter().map(|path| format!("#include \"{}\"\n", path.display())).collect();
    fs::write(out.join("bridge.cpp"), includes).expect("OUT_DIR is writable");

    let mut build = cc::Build::new();
    build.cpp(true).debug(false).include(".").file(out.join("bridge.cpp"));
    for flag in ask("--cxxflags").split_whitespace() {
        // As system headers, LLVM's stay out of the bridge's warnings.
        build.flag(flag.strip_prefix("-I").map_or(flag.to_owned(), |folder| format!("-isystem{folder}")));
    }
    build.compile("kerf-bridge");
}
