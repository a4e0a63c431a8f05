//! Opens a Vulkan 1.3 device with every feature that a kernel may ask for.

use anyhow::{Context, Result, ensure};
use ash::vk;

use crate::layout::{Independence, Shader};

pub struct Device {
    pub name: String,
    pub limits: vk::PhysicalDeviceLimits,
    pub memory: vk::PhysicalDeviceMemoryProperties,
    pub queue: vk::Queue,
    pub queue_family: u32,
    pub raw: ash::Device,
    features: Vec<&'static str>,
    denorm_independence: Independence,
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
            Ok(Self {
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
    let mut floats = vk::PhysicalDeviceFloatControlsProperties::default();
    let queues = [vk::DeviceQueueCreateInfo::default().queue_family_index(queue_family).queue_priorities(&[1.0])];
    // SAFETY: the caller passes a physical device of this instance, and one of its queue families.
    let (v10, device) = unsafe {
        instance.get_physical_device_properties2(
            physical,
            &mut vk::PhysicalDeviceProperties2::default().push_next(&mut floats),
        );
        instance.get_physical_device_features2(physical, &mut all);
        // OpenCL checks no bounds either, and the checks cost time.
        all.features.robust_buffer_access = vk::FALSE;
        let v10 = all.features;
        let info = vk::DeviceCreateInfo::default().queue_create_infos(&queues).push_next(&mut all);
        (v10, instance.create_device(physical, &info, None)?)
    };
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
