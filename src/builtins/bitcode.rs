//! Part of the build script: makes the bitcode that `library.rs` embeds, from `library/` and libclc.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

const SOURCES: &str = "src/builtins/library";

const PREFIX: &str = "kerf.cl._Z";
const LIBCLC_FILE: &str = "nvptx64--.bc";
const PIECE_FUNCTIONS: usize = 64;

/// Vulkan's instructions for these are missing, or less accurate than OpenCL demands.
const FROM_LIBCLC: &str = "acos acosh acospi asin asinh asinpi atan atan2 atan2pi atanh atanpi cbrt cos cosh cospi \
    erf erfc exp exp10 exp2 expm1 frexp hypot ilogb lgamma lgamma_r log log10 log1p log2 logb pow pown powr \
    rootn sin sincos sinh sinpi tan tanh tanpi \
    half_cos half_log half_log10 half_log2 half_powr half_sin half_tan";

/// The mangled parameter lists of their scalar overloads.
const OVERLOADS: [&str; 10] = ["f", "d", "ff", "dd", "fi", "di", "fPf", "dPd", "fPi", "dPi"];

/// Where `library/` defines a function that libclc has too, libclc's gets this before its name.
const REPLACED: &str = "libclc_";

const LIBCLC_EDITS: [(&str, &str); 4] = [
    // NVPTX's constant address space becomes SPIR's.
    ("addrspace(4)", "addrspace(2)"),
    // Inlining compares this attribute, but ignores one that it does not know.
    ("\"target-features\"", "\"libclc-features\""),
    // Vulkan has one minimum, whatever the kind of NaN.
    (".minimumnum.", ".minnum."),
    (".maximumnum.", ".maxnum."),
];

/// `tools` is LLVM's folder of programs. The error says why there is no libclc to use.
pub fn build(tools: &Path) -> Result<(), String> {
    println!("cargo::rerun-if-changed={SOURCES}");
    println!("cargo::rerun-if-env-changed=KERF_LIBCLC");
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    let mut link = Command::new(tools.join("llvm-link"));
    let mut add = |name: &str, text: &str| {
        fs::write(out.join(name), make_portable(text)).expect("OUT_DIR is writable");
        link.arg(out.join(name));
    };
    let has_libclc = env::var_os("KERF_LIBCLC").is_none_or(|folder| folder != "none");
    let own = compile_own(tools, has_libclc).unwrap_or_else(|error| panic!("cannot compile {SOURCES}: {error}"));
    if has_libclc {
        add("libclc.ll", &freeze_conversions(&rename_replaced(extract_libclc(tools)?, &own)));
    }
    println!("cargo::rustc-env=KERF_LEFT_OUT_BUILTINS={}", if has_libclc { "" } else { FROM_LIBCLC });
    add("own.ll", &own);
    let table = output(link.arg("-S")).and_then(|whole| cut_up(tools, &whole, &out));
    fs::write(out.join("builtins.rs"), table.unwrap_or_else(|error| panic!("{error}"))).expect("OUT_DIR is writable");
    Ok(())
}

/// Writes the library in pieces, and returns `PIECES` for `library.rs`. Even reading lazily takes time for each function.
fn cut_up(tools: &Path, whole: &str, out: &Path) -> Result<String, String> {
    let mut overloads = BTreeMap::<_, Vec<_>>::new();
    for line in whole.lines().filter(|line| line.starts_with("define ") && !line.starts_with("define internal")) {
        let symbol = line.split(['@', '(']).find(|part| part.starts_with(PREFIX));
        overloads.entry(symbol.and_then(name_in)).or_default().extend(symbol);
    }
    // libclc's functions share their tables, so they stay together.
    let (mut math, mut pieces) = (LibraryPart::default(), vec![LibraryPart::default()]);
    for (name, symbols) in overloads {
        let Some(name) = name.filter(|name| !name.starts_with(REPLACED)) else { continue };
        if pieces.last().is_some_and(|last| last.symbols.len() >= PIECE_FUNCTIONS) {
            pieces.push(LibraryPart::default());
        }
        let is_math = FROM_LIBCLC.split(' ').any(|known| known == name);
        let piece = if is_math { &mut math } else { pieces.last_mut().expect("a piece") };
        piece.names.push(name);
        piece.symbols.extend(symbols);
    }
    let source = out.join("builtins.ll");
    fs::write(&source, whole).map_err(|error| error.to_string())?;
    let flat = out.join("flat.ll");
    fs::write(&flat, whole.replace(" addrspace(2)", "")).map_err(|error| error.to_string())?;
    output(keep_only(tools, &flat, &math.symbols.join(",")).arg("-o").arg(out.join("flat-math.bc")))?;
    let mut rows = String::new();
    for (number, LibraryPart { names, symbols }) in pieces.into_iter().chain([math]).enumerate() {
        let file = out.join(format!("builtins{number}.bc"));
        output(keep_only(tools, &source, &symbols.join(",")).arg("-o").arg(&file))?;
        rows += &format!("(&{names:?}, include_bytes!({file:?})),\n");
    }
    Ok(format!("&[{rows}]"))
}

#[derive(Default)]
struct LibraryPart<'a> {
    names: Vec<&'a str>,
    symbols: Vec<&'a str>,
}

/// `sin` in `kerf.cl._Z3sinf`.
fn name_in(symbol: &str) -> Option<&str> {
    let rest = symbol.strip_prefix(PREFIX)?;
    let (length, rest) = rest.split_at(rest.find(|character: char| !character.is_ascii_digit())?);
    rest.get(..length.parse().ok()?)
}

fn keep_only(tools: &Path, module: &Path, symbols: &str) -> Command {
    let mut opt = Command::new(tools.join("opt"));
    opt.args(["-passes=internalize,globaldce", &format!("-internalize-public-api-list={symbols}")]).arg(module);
    opt
}

fn compile_own(tools: &Path, has_libclc: bool) -> Result<String, String> {
    let language = "-cl-std=CL1.2 -cl-no-stdinc -include opencl-c-base.h -fwrapv -ffp-contract=off";
    let code = "-target spir64 -O2 -S -emit-llvm -o -";
    let flags = language.split(' ').chain(code.split(' ')).chain(has_libclc.then_some("-DHAS_LIBCLC"));
    output(Command::new(tools.join("clang")).args(flags).arg(Path::new(SOURCES).join("library.cl")))
}

/// libclc's library for plain `nvptx64` is its generic code: the math in it uses nothing of that target.
fn extract_libclc(tools: &Path) -> Result<String, String> {
    let usual = [tools.join("../share/clc"), "/usr/lib/clc".into(), "/usr/lib64/clc".into(), "/usr/share/clc".into()];
    let folders = env::var_os("KERF_LIBCLC").map_or(usual.to_vec(), |chosen| vec![chosen.into()]);
    let Some(library) = folders.iter().map(|folder| folder.join(LIBCLC_FILE)).find(|library| library.exists()) else {
        return Err(format!("found no {LIBCLC_FILE} in {folders:?}"));
    };
    println!("cargo::rerun-if-changed={}", library.display());

    let wanted: Vec<_> = libclc_overloads().map(|(name, params)| mangle(name, params)).collect();
    let text = output(keep_only(tools, &library, &wanted.join(",")).arg("-S"))
        .map_err(|error| format!("cannot read it: {}", error.lines().next().unwrap_or_default()))?;
    Ok(LIBCLC_EDITS.iter().fold(text, |text, (old, new)| text.replace(old, new)))
}

/// Each name with each parameter list. Most of the pairs do not exist.
fn libclc_overloads() -> impl Iterator<Item = (&'static str, &'static str)> {
    FROM_LIBCLC.split(' ').flat_map(|name| OVERLOADS.map(|params| (name, params)))
}

fn mangle(name: &str, params: &str) -> String {
    format!("_Z{}{name}{params}", name.len())
}

fn rename_replaced(mut libclc: String, own: &str) -> String {
    for (name, params) in libclc_overloads() {
        let symbol = format!("@{}(", mangle(name, params));
        if own.contains(&symbol) {
            libclc = libclc.replace(&symbol, &format!("@{}(", mangle(&format!("{REPLACED}{name}"), params)));
        }
    }
    libclc
}

/// libclc converts any operand to an `int`, masks that, and indexes a table with it. For a constant out of range, as
/// in `exp(INFINITY)`, the conversion is poison, and the optimiser would delete the code around the load.
fn freeze_conversions(text: &str) -> String {
    let freeze = |(number, line): (usize, &str)| match line.split_once(" = fptosi ") {
        Some((result, operands)) => {
            let (_, ty) = operands.split_once(" to ").expect("a conversion names its type");
            format!("%whole{number} = fptosi {operands}\n{result} = freeze {ty} %whole{number}\n")
        }
        None => format!("{line}\n"),
    };
    text.lines().enumerate().map(freeze).collect()
}

/// Drops the target, its calling convention and the module's own metadata, and moves the functions out of the way of
/// the user's.
fn make_portable(text: &str) -> String {
    let is_named_metadata = |line: &str| line.starts_with('!') && !line[1..].starts_with(|c: char| c.is_ascii_digit());
    // The parser declares intrinsics itself, and renaming one may have declared it twice.
    let is_intrinsic = |line: &str| line.starts_with("declare ") && line.contains("@llvm.");
    let kept =
        text.lines().filter(|line| !(line.starts_with("target ") || is_named_metadata(line) || is_intrinsic(line)));
    kept.collect::<Vec<_>>().join("\n").replace(" spir_func ", " ").replace("@_Z", &format!("@{PREFIX}"))
}

fn output(command: &mut Command) -> Result<String, String> {
    let done = command.output().map_err(|error| format!("cannot run {}: {error}", command.get_program().display()))?;
    let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
    if done.status.success() { Ok(text(&done.stdout)) } else { Err(text(&done.stderr)) }
}
