//! What OpenCL C looks like in IR, on every target: its symbols, and the names of its builtins.

use super::builtins::BUILTINS;
use crate::llvm::Module;

/// A kernel's metadata.
pub const REQUIRED_SIZE: &str = "reqd_work_group_size";
/// The same, where kerf keeps it from a back end that would take every group to have that size.
pub const HIDDEN_REQUIRED_SIZE: &str = "kerf.reqd_work_group_size";

/// clang makes a kernel a stub that calls its body, whose name has this prefix.
pub const KERNEL_BODY: &str = "__clang_ocl_kern_imp_";

/// Only in such a module does a mangled name such as `select`'s belong to the library.
pub fn is_language_of(module: Module) -> bool {
    module.has_named_metadata("opencl.ocl.version") || super::spir::TARGET.serves(module)
}

/// Splits an Itanium-mangled function into its name and the text of its parameters.
pub fn demangle(symbol: &str) -> Option<(&str, &str)> {
    split_identifier(symbol.strip_prefix("_Z")?)
}

/// Splits off a name that is preceded by its length.
pub fn split_identifier(text: &str) -> Option<(&str, &str)> {
    let (length, rest) = text.split_at(text.find(|character: char| !character.is_ascii_digit())?);
    rest.split_at_checked(length.parse().ok()?)
}

const NAMES: &str = "\
    abs abs_diff acos acosh acospi add_sat all any asin asinh asinpi async_work_group_copy \
    async_work_group_strided_copy atan atan2 atan2pi atanh atanpi barrier bit_reverse bitselect \
    capture_event_profiling_info cbrt ceil clamp clz copysign cos cosh cospi create_user_event cross ctz degrees \
    distance dot enqueue_marker erf erfc exp exp10 exp2 expm1 fabs fast_distance fast_length fast_normalize fdim \
    floor fma fmax fmin fmod fract frexp get_default_queue get_fence hadd hypot ilogb is_valid_event \
    is_valid_reserve_id isequal isfinite isgreater isgreaterequal isinf isless islessequal islessgreater isnan \
    isnormal isnotequal isordered isunordered ldexp length lgamma lgamma_r log log10 log1p log2 logb mad mad24 \
    mad_hi mad_sat max maxmag mem_fence min minmag mix modf mul24 mul_hi nan nextafter normalize popcount pow pown \
    powr prefetch radians read_mem_fence release_event remainder remquo retain_event rhadd rint rootn rotate round \
    rsqrt select set_user_event_status shuffle shuffle2 sign signbit sin sincos sinh sinpi smoothstep sqrt step \
    sub_sat tan tanh tanpi tgamma trunc upsample wait_group_events write_mem_fence";

/// Whatever follows one of these, the name is the library's.
const FAMILIES: &str = "\
    __ amd_ arm_dot atomic_work_item_fence atomic_flag_ bitfield_ clock_read_ dot_4x8packed_ dot_acc_sat get_image_ \
    get_sub_group_ half_ intel_ native_ ndrange_ sub_group_ work_group_";

const ATOMIC_OPERATIONS: &str = "\
    add and cmpxchg compare_exchange_strong compare_exchange_weak dec exchange inc init load max min or store sub \
    xchg xor";

const SCALARS: &str = "char double float half int long short uchar uint ulong ushort";

/// Mangling does not tell a builtin from a user's overloaded or C++ function.
pub fn is_builtin(name: &str) -> bool {
    let is_in = |list: &str, word: &str| list.split(' ').any(|known| known == word);
    let after = |prefixes: &[&str]| prefixes.iter().find_map(|prefix| name.strip_prefix(prefix));
    is_in(NAMES, name)
        || FAMILIES.split(' ').any(|prefix| name.starts_with(prefix))
        || BUILTINS.iter().any(|builtin| builtin.name == name)
        || after(&["atomic_fetch_", "atomic_", "atom_"])
            .is_some_and(|operation| is_in(ATOMIC_OPERATIONS, operation.trim_end_matches("_explicit")))
        || after(&["convert_"]).is_some_and(|ty| is_in(SCALARS, without_modifiers(ty)))
        || after(&["vload", "vstore"]).is_some_and(|ty| matches!(without_modifiers(ty), "" | "_half" | "a_half"))
        || after(&["read_image", "write_image"]).is_some_and(|ty| matches!(ty, "f" | "h" | "i" | "ui"))
}

/// Drops the lanes, saturation and rounding of a name such as `int4_sat_rte`.
fn without_modifiers(name: &str) -> &str {
    let stem = ["_rte", "_rtn", "_rtp", "_rtz", "_sat"].iter().fold(name, |name, end| name.trim_end_matches(end));
    stem.trim_end_matches(|c: char| c.is_ascii_digit())
}
