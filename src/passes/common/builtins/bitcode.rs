//! Part of the build script: makes the bitcode that `library.rs` embeds, from `library/` and libclc.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

const SOURCES: &str = "src/passes/common/builtins/library";

const PREFIX: &str = "kerf.cl._Z";
const PIECE_FUNCTIONS: usize = 64;

/// Vulkan's instructions for these are missing, or less accurate than OpenCL demands.
const FROM_LIBCLC: &str = "acos acosh acospi asin asinh asinpi atan atan2 atan2pi atanh atanpi cbrt cos cosh cospi \
    erf erfc exp exp10 exp2 expm1 fmod frexp hypot ilogb lgamma lgamma_r log log10 log1p log2 logb pow pown powr \
    remainder remquo rootn sin sincos sinh sinpi tan tanh tanpi tgamma \
    half_cos half_log half_log10 half_log2 half_powr half_sin half_tan";

/// The mangled parameter lists of their scalar overloads.
const OVERLOADS: [&str; 12] = ["f", "d", "ff", "dd", "fi", "di", "fPf", "dPd", "fPi", "dPi", "ffPi", "ddPi"];

const LIBCLC_EDITS: [(&str, &str); 7] = [
    // NVPTX's constant address space becomes SPIR's.
    ("addrspace(4)", "addrspace(2)"),
    // Inlining compares this attribute, but ignores one that it does not know.
    ("\"target-features\"", "\"libclc-features\""),
    // Vulkan has one minimum, whatever the kind of NaN.
    (".minimumnum.", ".minnum."),
    (".maximumnum.", ".maxnum."),
    // `power.inc` wraps these.
    ("@_Z3powdd(", "@_Z5__powdd("),
    ("@_Z4powrdd(", "@_Z6__powrdd("),
    ("@_Z4powndi(", "@_Z6__powndi("),
];

/// `tools` is LLVM's folder of programs.
pub fn build(tools: &Path) {
    println!("cargo::rerun-if-changed={SOURCES}");
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    let mut link = Command::new(tools.join("llvm-link"));
    let mut add = |name: &str, text: String| {
        fs::write(out.join(name), make_portable(&text)).expect("OUT_DIR is writable");
        link.arg(out.join(name));
    };
    add("own.ll", compile_own(tools).unwrap_or_else(|error| panic!("cannot compile {SOURCES}: {error}")));
    match extract_libclc(tools) {
        Ok(text) => add("libclc.ll", text),
        Err(error) => println!("cargo::warning=the OpenCL builtins will lack sin, exp and their kin: {error}"),
    }
    let table = output(link.arg("-S")).and_then(|whole| cut_up(tools, &whole, &out));
    fs::write(out.join("builtins.rs"), table.unwrap_or_else(|error| panic!("{error}"))).expect("OUT_DIR is writable");
}

/// Writes the library in pieces, and returns `PIECES` for `library.rs`. Even reading lazily takes time for each function.
fn cut_up(tools: &Path, whole: &str, out: &Path) -> Result<String, String> {
    let mut overloads = BTreeMap::<_, Vec<_>>::new();
    for line in whole.lines().filter(|line| line.starts_with("define ") && !line.starts_with("define internal")) {
        let symbol = line.split(['@', '(']).find(|part| part.starts_with(PREFIX));
        overloads.entry(symbol.and_then(name_in)).or_default().extend(symbol);
    }
    // libclc's functions share their tables, so they stay together.
    let (mut math, mut pieces) = (Piece::default(), vec![Piece::default()]);
    for (name, symbols) in overloads.into_iter().filter_map(|(name, symbols)| Some((name?, symbols))) {
        if pieces.last().is_some_and(|last| last.symbols.len() >= PIECE_FUNCTIONS) {
            pieces.push(Piece::default());
        }
        let is_math = FROM_LIBCLC.split(' ').any(|known| known == name);
        let piece = if is_math { &mut math } else { pieces.last_mut().expect("a piece") };
        piece.names.push(name);
        piece.symbols.extend(symbols);
    }
    let source = out.join("builtins.ll");
    fs::write(&source, whole).map_err(|error| error.to_string())?;
    let mut rows = String::new();
    for (number, Piece { names, symbols }) in pieces.into_iter().chain([math]).enumerate() {
        let file = out.join(format!("builtins{number}.bc"));
        output(keep_only(tools, &source, &symbols.join(",")).arg("-o").arg(&file))?;
        rows += &format!("(&{names:?}, include_bytes!({file:?})),\n");
    }
    Ok(format!("&[{rows}]"))
}

#[derive(Default)]
struct Piece<'a> {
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

fn compile_own(tools: &Path) -> Result<String, String> {
    let language = "-cl-std=CL1.2 -cl-no-stdinc -include opencl-c-base.h -fwrapv -ffp-contract=off";
    let code = "-target spir64 -O2 -S -emit-llvm -o -";
    let flags = language.split(' ').chain(code.split(' '));
    output(Command::new(tools.join("clang")).args(flags).arg(Path::new(SOURCES).join("library.cl")))
}

/// libclc's library for plain `nvptx64` is its generic code: the math in it uses nothing of that target.
fn extract_libclc(tools: &Path) -> Result<String, String> {
    println!("cargo::rerun-if-env-changed=KERF_LIBCLC");
    let chosen = env::var_os("KERF_LIBCLC").map(PathBuf::from);
    let usual = [tools.join("../share/clc"), "/usr/lib/clc".into(), "/usr/lib64/clc".into(), "/usr/share/clc".into()];
    let library = (chosen.into_iter().chain(usual).map(|folder| folder.join("nvptx64--.bc")))
        .find(|library| library.exists())
        .ok_or("install libclc and run `cargo clean -p kerf`, or set KERF_LIBCLC to the folder of nvptx64--.bc")?;
    println!("cargo::rerun-if-changed={}", library.display());

    let overloads = |name: &str| OVERLOADS.map(|params| format!("_Z{}{name}{params}", name.len()));
    let wanted: Vec<_> = FROM_LIBCLC.split(' ').flat_map(overloads).collect();
    let text = output(keep_only(tools, &library, &wanted.join(",")).arg("-S"))?;
    Ok(LIBCLC_EDITS.iter().fold(text, |text, (old, new)| text.replace(old, new)))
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
