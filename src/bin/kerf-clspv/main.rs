//! Stands in for clspv under the clvk runtime: it takes clspv's command line, and has clang and the plugin do the work.
//!
//! ```text
//! kerf-clspv source.cl -cl-std=CL3.0 -arch=spir -spv-version=1.6 -o compiled.spv
//! ```
//!
//! [`request`] reads the command line, [`command`] spells the same request for clang, and [`tools`] finds the two
//! programs. clvk keeps all that is printed as the build log.

mod command;
mod extensions;
mod request;
mod tools;

use std::ffi::OsString;
use std::io::Write;
use std::process::ExitCode;
use std::{env, fs, io};

use request::Request;

/// What went wrong, for the build log.
type Result<T> = std::result::Result<T, String>;

const USAGE: &str = "\
usage: kerf-clspv SOURCE.cl [OPTION...] -o MODULE.spv                       build
       kerf-clspv SOURCE.cl [OPTION...] --output-format=bc -o OBJECT.bc     compile
       kerf-clspv OBJECT.bc... -x ir --output-format=bc -o LIBRARY.bc       link a library
       kerf-clspv OBJECT.bc... [OPTION...] -x ir -o MODULE.spv              link an executable

The options are OpenCL's build options, and those that clvk gives to clspv. To run OpenCL programs
on Vulkan, set CLVK_CLSPV_PATH to this program. KERF_CLANG chooses another clang.";

fn main() -> ExitCode {
    let arguments: Vec<OsString> = env::args_os().skip(1).collect();
    let outcome = match arguments.first().and_then(|first| first.to_str()) {
        Some("-h" | "-help" | "--help") => {
            println!("{USAGE}");
            Ok(())
        }
        Some("-version" | "--version") => {
            println!("kerf-clspv {} for LLVM {}", env!("CARGO_PKG_VERSION"), env!("KERF_LLVM_VERSION"));
            Ok(())
        }
        _ => Request::parse(arguments).and_then(|request| compile(&request)),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(problem) => {
            // If nobody reads the log, the status still tells.
            let _ = writeln!(io::stderr(), "kerf-clspv: error: {problem}");
            ExitCode::FAILURE
        }
    }
}

fn compile(request: &Request) -> Result<()> {
    let outcome = run_clang(request);
    // clang may fail after the plugin has written, and an earlier build's output must not pass for this one's.
    if outcome.is_err() && request.output.is_file() {
        fs::remove_file(&request.output).map_err(|cause| format!("cannot remove the failed output: {cause}"))?;
    }
    outcome
}

fn run_clang(request: &Request) -> Result<()> {
    let clang = tools::clang()?;
    let run = |locates| {
        let outcome = command::for_clang(request, &clang, locates)?.output();
        outcome.map_err(|cause| format!("cannot run '{}': {cause}", clang.display()))
    };
    // kerf's messages need line tables to point into the source, and those add a quarter to the time of a build.
    let mut outcome = run(request.writes_bitcode)?;
    if !request.reads_bitcode && String::from_utf8_lossy(&outcome.stderr).contains("kerf-vulkan") {
        outcome = run(true)?;
    }
    io::stderr().write_all(&outcome.stderr).map_err(|cause| format!("cannot write the log: {cause}"))?;
    if outcome.status.success() { Ok(()) } else { Err(format!("the build failed (clang's {})", outcome.status)) }
}
