//! Opens a Vulkan 1.3 device with every feature that a kernel may ask for.

use std::ops::RangeInclusive;

use anyhow::{Context, Result, bail, ensure};
use ash::vk;

use crate::image::Image;
use crate::layout::{Independence, Shader, Shape};

pub struct Device {
    pub name: String,
    pub limits: vk::PhysicalDeviceLimits,
    pub memory: vk::PhysicalDeviceMemoryProperties,
    pub queue: vk::Queue,
    pub queue_family: u32,
    pub raw: ash::Device,
    features: Vec<&'static str>,
    denorm_independence: Independence,
    /// Those that a pipeline may require.
    sub_group_sizes: RangeInclusive<u32>,
    physical: vk::PhysicalDevice,
    instance: ash::Instance,
    _loader: ash::Entry,
}

impl Device {
    /// Takes a device whose name contains `wanted`, a real GPU if there is one.
    pub fn open(wanted: &str) -> Result<Self> {
        // SAFETY: every handle comes from this instance, and every structure outlives the call that reads it.
        unsafe {
            let loader = ash::Entry::load().context("cannot load the Vulkan loader")?;
            let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_3);
            let instance =
                loader.create_instance(&vk::InstanceCreateInfo::default().application_info(&application), None);
            let instance = instance.context("no Vulkan driver")?;
            let (physical, properties) = (instance.enumerate_physical_devices()?.into_iter())
                .map(|physical| (physical, instance.get_physical_device_properties(physical)))
                .filter(|(_, found)| found.api_version >= vk::API_VERSION_1_3 && name(found).contains(wanted))
                .min_by_key(|(_, found)| found.device_type == vk::PhysicalDeviceType::CPU)
                .with_context(|| format!("no Vulkan 1.3 device has '{wanted}' in its name"))?;
            let queue_family = (instance.get_physical_device_queue_family_properties(physical).iter())
                .position(|family| family.queue_flags.contains(vk::QueueFlags::COMPUTE))
                .context("the device has no compute queue")? as u32;
            let (raw, features, denorm_independence) = create(&instance, physical, queue_family)?;
            let mut sizes = vk::PhysicalDeviceSubgroupSizeControlProperties::default();
            instance.get_physical_device_properties2(
                physical,
                &mut vk::PhysicalDeviceProperties2::default().push_next(&mut sizes),
            );
            Ok(Self {
                sub_group_sizes: sizes.min_subgroup_size..=sizes.max_subgroup_size,
                physical,
                name: name(&properties),
                limits: properties.limits,
                memory: instance.get_physical_device_memory_properties(physical),
                queue: raw.get_device_queue(queue_family, 0),
                queue_family,
                raw,
                features,
                denorm_independence,
                instance,
                _loader: loader,
            })
        }
    }

    pub fn check_support(&self, shader: &Shader) -> Result<()> {
        for feature in &shader.features {
            ensure!(self.features.contains(&feature.as_str()), "{} lacks the feature {feature}", self.name);
        }
        ensure!(
            self.denorm_independence >= shader.denorm_independence,
            "{} cannot keep subnormal numbers of only some widths; name them all in subnormals=",
            self.name
        );
        if let Some(size) = shader.required_sub_group_size.filter(|size| !self.sub_group_sizes.contains(size)) {
            let (least, most) = self.sub_group_sizes.clone().into_inner();
            bail!("it requires sub-groups of {size}, and {} has those of {least} to {most}", self.name);
        }
        Ok(())
    }

    pub fn check_format(&self, image: &Image) -> Result<()> {
        let mut found = vk::FormatProperties3::default();
        let mut all = vk::FormatProperties2::default().push_next(&mut found);
        // SAFETY: the physical device is one of this instance's.
        unsafe { self.instance.get_physical_device_format_properties2(self.physical, image.format, &mut all) };
        let offered = if image.shape == Shape::Buffer { found.buffer_features } else { found.optimal_tiling_features };
        ensure!(
            offered.contains(image.features()),
            "{} cannot use the format {:?} for such an image",
            self.name,
            image.format
        );
        Ok(())
    }
}

impl Drop for Device {
    fn drop(&mut self) {
        // SAFETY: whatever was made from the device borrows it, and so is gone.
        unsafe {
            self.raw.destroy_device(None);
            self.instance.destroy_instance(None);
        }
    }
}

fn name(properties: &vk::PhysicalDeviceProperties) -> String {
    properties.device_name_as_c_str().unwrap_or_default().to_string_lossy().into()
}

/// Creates the logical device, and lists its features under the names that `layout.json` uses.
unsafe fn create(
    instance: &ash::Instance,
    physical: vk::PhysicalDevice,
    queue_family: u32,
) -> Result<(ash::Device, Vec<&'static str>, Independence)> {
    let mut v11 = vk::PhysicalDeviceVulkan11Features::default();
    let mut v12 = vk::PhysicalDeviceVulkan12Features::default();
    let mut v13 = vk::PhysicalDeviceVulkan13Features::default();
    let mut all = vk::PhysicalDeviceFeatures2::default().push_next(&mut v11).push_next(&mut v12).push_next(&mut v13);
    let mut reconvergence = vk::PhysicalDeviceShaderMaximalReconvergenceFeaturesKHR::default();
    let mut extensions = Vec::new();
    // SAFETY: the caller passes a physical device of this instance.
    let offered = unsafe { instance.enumerate_device_extension_properties(physical) }?;
    if offered.iter().any(|it| it.extension_name_as_c_str() == Ok(ash::khr::shader_maximal_reconvergence::NAME)) {
        extensions.push(ash::khr::shader_maximal_reconvergence::NAME.as_ptr());
        all = all.push_next(&mut reconvergence);
    }
    let mut sub_groups = vk::PhysicalDeviceSubgroupProperties::default();
    let mut floats = vk::PhysicalDeviceFloatControlsProperties::default();
    let queues = [vk::DeviceQueueCreateInfo::default().queue_family_index(queue_family).queue_priorities(&[1.0])];
    // SAFETY: the caller passes a physical device of this instance, and one of its queue families.
    let (v10, device) = unsafe {
        instance.get_physical_device_properties2(
            physical,
            &mut vk::PhysicalDeviceProperties2::default().push_next(&mut floats).push_next(&mut sub_groups),
        );
        instance.get_physical_device_features2(physical, &mut all);
        // OpenCL checks no bounds either, and the checks cost time.
        all.features.robust_buffer_access = vk::FALSE;
        let v10 = all.features;
        let info = vk::DeviceCreateInfo::default().queue_create_infos(&queues).push_next(&mut all);
        (v10, instance.create_device(physical, &info.enabled_extension_names(&extensions), None)?)
    };
    let supports = |operations| sub_groups.supported_operations.contains(operations).into();
    let features = [
        ("shaderInt8", v12.shader_int8),
        ("shaderInt16", v10.shader_int16),
        ("shaderInt64", v10.shader_int64),
        ("shaderFloat16", v12.shader_float16),
        ("shaderFloat64", v10.shader_float64),
        ("storageBuffer8BitAccess", v12.storage_buffer8_bit_access),
        ("storageBuffer16BitAccess", v11.storage_buffer16_bit_access),
        ("shaderBufferInt64Atomics", v12.shader_buffer_int64_atomics),
        ("shaderSharedInt64Atomics", v12.shader_shared_int64_atomics),
        ("bufferDeviceAddress", v12.buffer_device_address),
        ("shaderIntegerDotProduct", v13.shader_integer_dot_product),
        ("shaderSubgroupExtendedTypes", v12.shader_subgroup_extended_types),
        ("shaderMaximalReconvergence", reconvergence.shader_maximal_reconvergence),
        ("VK_SUBGROUP_FEATURE_BASIC_BIT", supports(vk::SubgroupFeatureFlags::BASIC)),
        ("VK_SUBGROUP_FEATURE_VOTE_BIT", supports(vk::SubgroupFeatureFlags::VOTE)),
        ("VK_SUBGROUP_FEATURE_ARITHMETIC_BIT", supports(vk::SubgroupFeatureFlags::ARITHMETIC)),
        ("VK_SUBGROUP_FEATURE_BALLOT_BIT", supports(vk::SubgroupFeatureFlags::BALLOT)),
        ("VK_SUBGROUP_FEATURE_SHUFFLE_BIT", supports(vk::SubgroupFeatureFlags::SHUFFLE)),
        ("VK_SUBGROUP_FEATURE_CLUSTERED_BIT", supports(vk::SubgroupFeatureFlags::CLUSTERED)),
        ("shaderSignedZeroInfNanPreserveFloat16", floats.shader_signed_zero_inf_nan_preserve_float16),
        ("shaderSignedZeroInfNanPreserveFloat32", floats.shader_signed_zero_inf_nan_preserve_float32),
        ("shaderSignedZeroInfNanPreserveFloat64", floats.shader_signed_zero_inf_nan_preserve_float64),
        ("shaderDenormPreserveFloat16", floats.shader_denorm_preserve_float16),
        ("shaderDenormPreserveFloat32", floats.shader_denorm_preserve_float32),
        ("shaderDenormPreserveFloat64", floats.shader_denorm_preserve_float64),
    ];
    let independence = match floats.denorm_behavior_independence {
        vk::ShaderFloatControlsIndependence::ALL => Independence::All,
        vk::ShaderFloatControlsIndependence::TYPE_32_ONLY => Independence::Only32,
        _ => Independence::None,
    };
    let features = features.into_iter().filter(|&(_, has)| has == vk::TRUE).map(|(name, _)| name).collect();
    Ok((device, features, independence))
}
