//! Spells a request as one run of clang. No shell is involved, so options and paths stay text.

use std::ffi::{OsStr, OsString};
use std::path::Path;
use std::process::Command;

use super::request::{Device, Request};
use super::{Result, extensions, tools};

/// If it `locates`, the code gets line tables.
pub fn for_clang(request: &Request, clang: &Path, locates: bool) -> Result<Command> {
    let triple = if request.device.has_64_bit_pointers { "spir64" } else { "spir" };
    let mut command = Command::new(clang);
    command.args(["--no-default-config", "-target", triple, "-O2", "-c", "-emit-llvm"]);
    if request.reads_bitcode {
        // All are linked into an empty file. The linker warns of bitcode for the other width of pointers.
        command.args(["-x", "cl", "-cl-no-stdinc", "-Werror=linker-warnings", "/dev/null"]);
        for input in &request.inputs {
            command.args(["-Xclang", "-mlink-bitcode-file", "-Xclang"]).arg(as_argument(input));
        }
    } else {
        add_source_options(&mut command, request);
        command.args(locates.then_some("-gline-tables-only")).arg(as_argument(&request.inputs[0]));
    }
    if request.writes_bitcode {
        // kerf has to see the code before the optimiser does, and that waits for the last link.
        command.args(["-Xclang", "-disable-llvm-passes", "-o"]).arg(as_argument(&request.output));
    } else {
        // Vulkan gets scalar arithmetic, so the vectorisers' work would only be undone.
        command.args(["-fno-vectorize", "-fno-slp-vectorize", "-Xclang", "-emit-llvm-only", "-o", "/dev/null"]);
        command.arg(joined("-fpass-plugin=", tools::plugin()?));
        command.arg("-mllvm").arg(format!("-kerf-passes=kerf-vulkan<{}>", pipeline_options(&request.device)));
        command.arg("-mllvm").arg(joined("-kerf-path=module=", as_argument(&request.output)));
    }
    Ok(command)
}

fn add_source_options(command: &mut Command, request: &Request) {
    let language = request.language.as_deref().unwrap_or("CL1.2");
    let version = match language.to_uppercase().as_str() {
        "CL3.0" | "CLC++2021" => 300,
        "CL2.0" | "CLC++" | "CLC++1.0" => 200,
        _ => 120,
    };
    command.args(["-x", "cl", "-nostdlibinc", "-cl-kernel-arg-info", "-DVULKAN=100"]);
    command.args([format!("-cl-std={language}"), format!("-D__OPENCL_VERSION__={version}")]);
    command.args(extensions::flags(&request.device, version));
    command.args(&request.build_options);
}

fn pipeline_options(device: &Device) -> String {
    let switches = [
        ("global-offset", device.has_global_offset),
        ("non-uniform", device.has_non_uniform_groups),
        ("physical-addresses", device.has_physical_addresses),
        ("reorder-bgra-buffers", device.keeps_bgra_order),
        ("no-int8", device.lacks_8_bit_integers),
        ("8bit-storage", !device.lacks_8_bit_storage),
        ("16bit-storage", !device.lacks_16_bit_storage),
    ];
    let mut options = vec!["clspv=@module".to_owned()];
    options.extend(switches.into_iter().filter(|&(_, is_on)| is_on).map(|(name, _)| name.to_owned()));
    options.extend(device.settings.iter().map(|(name, value)| format!("{name}={value}")));
    options.join(";")
}

/// With `./` before a relative path, which clang could take for an option or, with `@`, for a file of options.
fn as_argument(path: &Path) -> OsString {
    Path::new(".").join(path).into()
}

fn joined(prefix: &str, rest: impl AsRef<OsStr>) -> OsString {
    [prefix.as_ref(), rest.as_ref()].into_iter().collect()
}
