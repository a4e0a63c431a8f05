//! Reads clspv's command line: the application's build options, and the flags by which clvk describes the device.

use std::ffi::{OsStr, OsString};
use std::path::PathBuf;

use super::Result;

#[derive(Default)]
pub struct Request {
    pub inputs: Vec<PathBuf>,
    pub output: PathBuf,
    /// The inputs are bitcode, not source.
    pub reads_bitcode: bool,
    /// The output is an object or a library, not a Vulkan module.
    pub writes_bitcode: bool,
    /// What follows `-cl-std=`.
    pub language: Option<String>,
    /// The application's options that clang takes as they are.
    pub build_options: Vec<OsString>,
    pub device: Device,
}

#[derive(Default)]
pub struct Device {
    pub has_64_bit_pointers: bool,
    pub lacks_images: bool,
    pub lacks_half: bool,
    pub lacks_double: bool,
    pub lacks_8_bit_integers: bool,
    pub lacks_8_bit_storage: bool,
    pub lacks_16_bit_storage: bool,
    pub has_dot_product: bool,
    pub has_physical_addresses: bool,
    pub has_global_offset: bool,
    pub has_non_uniform_groups: bool,
    pub keeps_bgra_order: bool,
    /// Its `__opencl_c_*` macros.
    pub features: Vec<String>,
    /// Options of `kerf-vulkan` with their values, from [`PASSED_ON`].
    pub settings: Vec<(&'static str, String)>,
}

impl Device {
    pub fn spirv_version(&self) -> &str {
        self.settings.iter().find(|(name, _)| *name == "spirv-version").map_or("1.5", |(_, version)| version)
    }
}

/// What a flag's value may be.
#[derive(Clone, Copy)]
enum Values {
    Number,
    OneOf(&'static [&'static str]),
    ListOf(&'static [&'static str]),
}

const FLOAT_WIDTHS: Values = Values::ListOf(&["16", "32", "64"]);
const STORAGE_CLASSES: Values = Values::ListOf(&["ssbo", "ubo", "pushconstant"]);

/// The flags that are an option of `kerf-vulkan` by another name.
const PASSED_ON: &[(&str, &str, Values)] = &[
    ("spv-version", "spirv-version", Values::OneOf(&["1.0", "1.1", "1.2", "1.3", "1.4", "1.5", "1.6"])),
    ("max-pushconstant-size", "push-constant-bytes", Values::Number),
    ("max-ubo-size", "uniform-bytes", Values::Number),
    ("printf-buffer-size", "printf-bytes", Values::Number),
    ("rounding-mode-rte", "round-to-even", FLOAT_WIDTHS),
    ("denorm-preserve", "subnormals", FLOAT_WIDTHS),
    ("denorm-flush-to-zero", "flush-subnormals", FLOAT_WIDTHS),
];

/// OpenCL's build options that clang has under the same name.
#[rustfmt::skip]
const BUILD_OPTIONS: &[&str] = &[
    "w", "cl-single-precision-constant", "cl-denorms-are-zero", "cl-fp32-correctly-rounded-divide-sqrt",
    "cl-mad-enable", "cl-no-signed-zeros", "cl-unsafe-math-optimizations", "cl-finite-math-only",
    "cl-fast-relaxed-math", "cl-kernel-arg-info",
];

/// The flags that change nothing here.
#[rustfmt::skip]
const WITHOUT_EFFECT: &[&str] = &[
    // kerf always does this.
    "inline-entry-points", "rewrite-packed-structs", "long-vector", "enable-printf", "hack-convert-to-float",
    "hack-mul-extended", "g",
    // These allow something that kerf has no use for.
    "std430-ubo-layout", "decorate-nonuniform", "use-native-builtins", "module-constants-in-storage-buffer",
    "cl-native-math", "cl-no-subgroup-ifp", "cl-strict-aliasing", "cl-no-signed-zeroes", "enable-link-options",
    // clvk then leaves out -cl-arm-non-uniform-work-group-size.
    "cl-uniform-work-group-size", "uniform-workgroup-size",
    // These choose among clspv's layouts, and clvk learns the layout from the module.
    "pod-ubo", "pod-pushconstant", "cluster-pod-kernel-args", "constant-args-ubo",
    // A shader needs the optimiser, to take pointers out of memory.
    "cl-opt-disable", "O0", "O1", "O2", "O3", "Os", "Oz",
];

impl Request {
    pub fn parse(arguments: Vec<OsString>) -> Result<Request> {
        let (mut request, mut arguments) = (Request::default(), arguments.into_iter());
        while let Some(argument) = arguments.next() {
            let text = argument.to_string_lossy();
            let mut value = || arguments.next().ok_or_else(|| format!("'{text}' needs a value"));
            match text.as_ref() {
                "-o" | "--o" => request.output = value()?.into(),
                "-x" | "--x" => request.read_flag(&format!("-x={}", value()?.display()))?,
                "-D" | "-U" | "-I" => request.build_options.extend([argument.clone(), value()?]),
                _ if is_for_the_front_end(&text) => request.build_options.push(argument),
                _ if text.starts_with('-') => request.read_flag(&text)?,
                _ => request.inputs.push(argument.into()),
            }
        }
        request.check()?;
        Ok(request)
    }

    fn read_flag(&mut self, flag: &str) -> Result<()> {
        let bare = flag.strip_prefix("--").unwrap_or(&flag[1..]);
        let (name, value) = bare.split_once('=').map_or((bare, None), |(name, value)| (name, Some(value)));
        let checked = |values: Values| values.check(name, value.unwrap_or_default());
        let is_on = || match value {
            None | Some("1" | "true") => Ok(true),
            Some("0" | "false") => Ok(false),
            Some(other) => Err(format!("'-{name}' takes 0 or 1, not '{other}'")),
        };
        let names_buffers = || checked(STORAGE_CLASSES).map(|classes| classes.split(',').any(|it| it == "ssbo"));
        let device = &mut self.device;
        match name {
            "x" => self.reads_bitcode = checked(Values::OneOf(&["cl", "ir"]))? == "ir",
            "output-format" => self.writes_bitcode = checked(Values::OneOf(&["spv", "bc"]))? == "bc",
            "cl-std" => self.language = Some(value.unwrap_or_default().to_owned()),
            "arch" => device.has_64_bit_pointers = checked(Values::OneOf(&["spir", "spir64"]))? == "spir64",
            "images" => device.lacks_images = !is_on()?,
            "fp16" => device.lacks_half = !is_on()?,
            "fp64" => device.lacks_double = !is_on()?,
            "int8" => device.lacks_8_bit_integers = !is_on()?,
            // Uniform blocks and push constants are read in whole words anyway.
            "no-8bit-storage" => device.lacks_8_bit_storage |= names_buffers()?,
            "no-16bit-storage" => device.lacks_16_bit_storage |= names_buffers()?,
            "cl-arm-integer-dot-product" => device.has_dot_product = is_on()?,
            "physical-storage-buffers" => device.has_physical_addresses = is_on()?,
            "hack-image1d-buffer-bgra" => device.keeps_bgra_order = is_on()?,
            "global-offset" => device.has_global_offset = is_on()?,
            "cl-arm-non-uniform-work-group-size" => device.has_non_uniform_groups = is_on()?,
            "enable-feature-macros" => {
                let features = value.unwrap_or_default().split(',').filter(|feature| !feature.is_empty());
                device.features.extend(features.map(str::to_owned));
            }
            _ if BUILD_OPTIONS.contains(&bare) => self.build_options.push(format!("-{bare}").into()),
            _ if WITHOUT_EFFECT.contains(&name) => {}
            _ => {
                let row = PASSED_ON.iter().find(|row| row.0 == name);
                let &(_, option, values) = row.ok_or_else(|| format!("unknown option '{flag}'"))?;
                device.settings.retain(|&(earlier, _)| earlier != option);
                device.settings.push((option, checked(values)?.replace(',', "+")));
            }
        }
        Ok(())
    }

    fn check(&self) -> Result<()> {
        let real_output = self.output.canonicalize().ok();
        let is_output = |input: &PathBuf| input.canonicalize().is_ok_and(|it| Some(it) == real_output);
        let problem = if self.inputs.is_empty() {
            "no input file; see --help"
        } else if self.inputs.len() > 1 && !self.reads_bitcode {
            &format!("'{}' is a second input; only bitcode can be linked, with -x ir", self.inputs[1].display())
        } else if self.inputs[0].extension() == Some(OsStr::new("bc")) && !self.reads_bitcode {
            &format!("'{}' is named like bitcode; add -x ir", self.inputs[0].display())
        } else if self.output == OsStr::new("") {
            "no output file; add -o FILE"
        } else if self.inputs.iter().any(is_output) {
            "the output would replace an input"
        } else if self.device.has_physical_addresses && !self.device.has_64_bit_pointers {
            "-physical-storage-buffers needs -arch=spir64; under clvk, set CLVK_SPIRV_ARCH=spir64"
        } else {
            return Ok(());
        };
        Err(problem.to_owned())
    }
}

/// A macro, an include folder or a warning. `-Wl,`, `-Wp,` and `-Wa,` are no warnings, but hand options to other tools.
fn is_for_the_front_end(argument: &str) -> bool {
    ["-D", "-U", "-I"].iter().any(|prefix| argument.starts_with(prefix))
        || argument.starts_with("-W") && !argument.contains(',')
}

impl Values {
    fn check<'a>(self, flag: &str, value: &'a str) -> Result<&'a str> {
        let (is_valid, expected) = match self {
            Values::Number => (value.parse::<u32>().is_ok(), "a number".to_owned()),
            Values::OneOf(words) => (words.contains(&value), format!("one of {}", words.join(", "))),
            Values::ListOf(words) => {
                (value.split(',').all(|word| words.contains(&word)), format!("a list of {}", words.join(", ")))
            }
        };
        if is_valid { Ok(value) } else { Err(format!("'-{flag}' takes {expected}, not '{value}'")) }
    }
}
