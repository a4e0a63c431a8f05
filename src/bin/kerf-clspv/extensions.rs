//! Tells clang which of OpenCL's extensions and features exist. clvk names only some; the rest follow from its flags.

use super::request::Device;

#[rustfmt::skip]
const ALWAYS: &[&str] = &[
    "cl_khr_byte_addressable_store", "cl_khr_global_int32_base_atomics", "cl_khr_global_int32_extended_atomics",
    "cl_khr_local_int32_base_atomics", "cl_khr_local_int32_extended_atomics", "cl_clang_storage_class_specifiers",
];

const SUB_GROUPS: &[&str] = &[
    "cl_khr_subgroup_ballot",
    "cl_khr_subgroup_non_uniform_vote",
    "cl_khr_subgroup_rotate",
    "cl_khr_subgroup_shuffle",
];

/// clang knows these as macros only.
#[rustfmt::skip]
const ARM_DOT_PRODUCTS: &[&str] = &[
    "cl_arm_integer_dot_product_int8", "cl_arm_integer_dot_product_accumulate_int8",
    "cl_arm_integer_dot_product_accumulate_int16", "cl_arm_integer_dot_product_accumulate_saturate_int8",
];

/// `version` is that of the language, as in `__OPENCL_C_VERSION__`.
pub fn flags(device: &Device, version: u32) -> Vec<String> {
    let has_sub_groups = device.spirv_version() >= "1.3";
    let optional: [(bool, &[&str]); 6] = [
        (!device.lacks_half, &["cl_khr_fp16"]),
        (!device.lacks_double, &["cl_khr_fp64", "__opencl_c_fp64"]),
        (!device.lacks_images, &["cl_khr_3d_image_writes", "__opencl_c_3d_image_writes", "__opencl_c_images"]),
        (has_sub_groups, SUB_GROUPS),
        // From 3.0 on, clvk offers them as a feature.
        (has_sub_groups && version == 200, &["cl_khr_subgroups"]),
        (device.has_dot_product, &["cl_khr_integer_dot_product"]),
    ];
    let mut names = ALWAYS.to_vec();
    names.extend(optional.into_iter().filter(|&(is_there, _)| is_there).flat_map(|(_, names)| names));
    names.extend(device.features.iter().map(String::as_str));

    let mut flags = vec!["-Xclang".to_owned(), format!("-cl-ext=-all,+{}", names.join(",+"))];
    if device.has_dot_product {
        flags.extend(ARM_DOT_PRODUCTS.iter().map(|name| format!("-D{name}")));
    }
    if device.lacks_images {
        flags.push("-U__IMAGE_SUPPORT__".to_owned());
    }
    flags
}
