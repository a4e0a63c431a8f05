//! What OpenCL C looks like in IR, on every target: its symbols, and the names of its builtins.

use super::queries::WORK_ITEM_FUNCTIONS;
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

/// Names with these prefixes are reserved for the implementation and its vendor.
const RESERVED: &str = "__ intel_";

/// A prefix, and all that may follow it.
const FAMILIES: &[(&str, &str)] = &[
    ("amd_", "bfe bfm bitalign bytealign lerp max3 median3 min3 mqsad msad pack qsad sad sad4 sadd sadhi sadw"),
    ("amd_unpack", "0 1 2 3"),
    ("arm_", "dot dot_acc dot_acc_sat"),
    ("atomic_", "work_item_fence flag_clear flag_clear_explicit flag_test_and_set flag_test_and_set_explicit"),
    ("bitfield_", "extract_signed extract_unsigned insert"),
    ("clock_read_", "device sub_group work_group hilo_device hilo_sub_group hilo_work_group"),
    ("dot_", "acc_sat"),
    ("dot_4x8packed_", PACKED_SIGNS),
    ("dot_acc_sat_4x8packed_", PACKED_SIGNS),
    ("get_image_", "array_size channel_data_type channel_order depth dim height num_mip_levels num_samples width"),
    ("get_sub_group_", "eq_mask ge_mask gt_mask le_mask lt_mask"),
    ("half_", APPROXIMATIONS),
    ("native_", APPROXIMATIONS),
    ("ndrange_", "1D 2D 3D"),
];
const PACKED_SIGNS: &str = "ss_int su_int us_int uu_uint";
const APPROXIMATIONS: &str = "cos divide exp exp10 exp2 log log10 log2 powr recip rsqrt sin sqrt tan";

/// What follows `sub_group_` or `work_group_`, besides the folds.
const GROUP_OPERATIONS: &str = "\
    all all_equal any ballot ballot_bit_count ballot_bit_extract ballot_exclusive_scan ballot_find_lsb \
    ballot_find_msb ballot_inclusive_scan barrier broadcast broadcast_first elect inverse_ballot rotate shuffle \
    shuffle_down shuffle_up shuffle_xor";
const FOLDS: &str = "add and logical_and logical_or logical_xor max min mul or xor";

const ATOMIC_OPERATIONS: &str = "\
    add and cmpxchg compare_exchange_strong compare_exchange_weak dec exchange inc init load max min or store sub \
    xchg xor";

const SCALARS: &str = "char double float half int long short uchar uint ulong ushort";

/// Mangling does not tell a builtin from a user's overloaded or C++ function.
pub fn is_builtin(name: &str) -> bool {
    let after = |prefixes: &[&str]| prefixes.iter().find_map(|prefix| name.strip_prefix(prefix));
    is_in(NAMES, name)
        || RESERVED.split(' ').any(|prefix| name.starts_with(prefix))
        || FAMILIES.iter().any(|&(prefix, endings)| after(&[prefix]).is_some_and(|ending| is_in(endings, ending)))
        || after(&["sub_group_", "work_group_"]).is_some_and(is_group_operation)
        || WORK_ITEM_FUNCTIONS.iter().any(|builtin| builtin.name == name)
        || after(&["atomic_fetch_", "atomic_", "atom_"])
            .is_some_and(|operation| is_in(ATOMIC_OPERATIONS, operation.trim_end_matches("_explicit")))
        || after(&["convert_"]).is_some_and(|ty| is_in(SCALARS, without_modifiers(ty)))
        || after(&["vload", "vstore"]).is_some_and(|ty| matches!(without_modifiers(ty), "" | "_half" | "a_half"))
        || after(&["read_image", "write_image"]).is_some_and(|ty| matches!(ty, "f" | "h" | "i" | "ui"))
}

fn is_in(list: &str, word: &str) -> bool {
    list.split(' ').any(|known| known == word)
}

fn is_group_operation(name: &str) -> bool {
    let name = name.trim_start_matches("non_uniform_").trim_start_matches("clustered_");
    let fold = ["reduce_", "scan_exclusive_", "scan_inclusive_"].iter().find_map(|prefix| name.strip_prefix(prefix));
    is_in(GROUP_OPERATIONS, name) || fold.is_some_and(|operation| is_in(FOLDS, operation))
}

/// Drops the lanes, saturation and rounding of a name such as `int4_sat_rte`.
fn without_modifiers(name: &str) -> &str {
    let stem = ["_rte", "_rtn", "_rtp", "_rtz", "_sat"].iter().fold(name, |name, end| name.trim_end_matches(end));
    stem.trim_end_matches(|c: char| c.is_ascii_digit())
}
