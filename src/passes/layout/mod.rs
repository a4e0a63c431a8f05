//! Reports where each kernel's arrays, constants and arguments live, checks that they fit, and can move them there.
//!
//! ```text
//! before:  @k.a = internal addrspace(3) global [5 x i8] undef
//!          @k.b = internal addrspace(3) global [3 x <4 x float>] undef
//!          store i8 1, ptr addrspace(3) @k.a
//! apply:   @k.local = internal addrspace(3) global <{ [3 x <4 x float>], [5 x i8] }> undef, align 16
//!          store i8 1, ptr addrspace(3) getelementptr inbounds (i8, ptr addrspace(3) @k.local, i32 48)
//! ```
//!
//! Proves:  a kernel reaches no array but those in its arena, and a constant moves only if its name survives or is
//!          nobody else's.
//! Assumes: the device's library, which is what defines OpenCL's builtins and names that start with `__`, neither
//!          uses the module's local arrays nor calls back into it.
//! Refuses: a kernel over a limit, a malformed annotation, and to move an array that code out of sight may share.
//! Try it:  opt -load-pass-plugin=./libkerf.so -passes='print<kerf-layout>' -disable-output kernel.ll

mod apply;
mod data;
mod table;

use std::io::{self, Write};

use super::options::{OptionValue, options};
use super::{Definition, Phase, WithOptions};
use crate::analysis::layout::report::Report;
use crate::analysis::layout::{Layout, Placement, Settings};
use crate::llvm::host::{Changed, Session};
use crate::llvm::output::write_together;
use crate::llvm::{Error, Remark, Result};
use crate::target;
use crate::target::limits::{Limits, Profile, Resource};

options! {
    struct Options {
        /// Write the report
        json: Option<String> = "json=FILE",
        /// Write the constant buffers as AMDIL's data section
        data: Option<String> = "data=FILE",
        /// Move arrays and constants to where the report says
        apply: bool = "apply",
        ..device: DeviceOptions,
    }
}

options! {
    struct DeviceOptions {
        /// Default: that of the triple
        profile: Option<Profile> = format!("profile={}", Vec::from_iter(Profile::all().map(|it| it.name)).join("|")),
        /// Hardware constant buffers, under amdil
        constant_buffers: Option<u64> = "constant-buffers=N",
        /// Limit on a kernel's local arrays
        local_bytes: Option<u64> = "local-bytes=N",
        /// Limit on a kernel's region arrays
        region_bytes: Option<u64> = "region-bytes=N",
        /// Limit on the constants that a kernel reaches
        constant_bytes: Option<u64> = "constant-bytes=N",
        /// Limit on a kernel's arguments
        argument_bytes: Option<u64> = "argument-bytes=N",
        /// Limit on a kernel's readable images
        read_images: Option<u64> = "read-images=N",
        /// Limit on a kernel's writable images
        write_images: Option<u64> = "write-images=N",
        /// Limit on a kernel's samplers
        samplers: Option<u64> = "samplers=N",
        /// Limit on the work-items in a group
        group_size: Option<u64> = "group-size=N",
    }
}

impl OptionValue for Option<Profile> {
    fn parse(text: Option<&str>) -> Option<Self> {
        Profile::all().find(|profile| Some(profile.name) == text).map(Some)
    }
}

pub const PASS: Definition = Definition {
    name: "kerf-layout",
    summary: "Check each kernel's resources against the device's limits; report or apply their layout",
    phase: Phase::Late,
    run: &WithOptions(run),
};

pub const PRINTER: Definition = Definition {
    name: "print<kerf-layout>",
    summary: "Show each kernel's layout, and its use of each resource beside the limit",
    phase: Phase::Late,
    run: &WithOptions(print),
};

fn settings(options: &DeviceOptions) -> Result<Settings> {
    let limits = [
        (Resource::LocalBytes, options.local_bytes),
        (Resource::RegionBytes, options.region_bytes),
        (Resource::ConstantBytes, options.constant_bytes),
        (Resource::ArgumentBytes, options.argument_bytes),
        (Resource::ReadImages, options.read_images),
        (Resource::WriteImages, options.write_images),
        (Resource::Samplers, options.samplers),
        (Resource::GroupSize, options.group_size),
    ];
    let limits = limits.into_iter().filter_map(|(resource, limit)| Some((resource, limit?)));
    let constant_buffers = options.constant_buffers.map(u16::try_from).transpose();
    Ok(Settings {
        profile: options.profile.map(|profile| profile.name.to_owned()),
        limits: Limits(limits.collect()),
        constant_buffers: constant_buffers.map_err(|_| Error::new("constant-buffers must be below 65536"))?,
    })
}

fn run(session: &Session, options: &Options) -> Result<Changed> {
    // clang compiles that half last, and its empty report would replace the device's.
    if target::is_host_side(session.module) {
        return Ok(Changed::No);
    }
    let layout = session.analysis::<Layout>(&settings(&options.device)?)?;
    layout.check()?;
    // Everything that can refuse comes before the first file, and the files come before the first edit.
    let mut files = Vec::new();
    if let Some(path) = options.json.as_deref() {
        files.push((path, Report::new(&layout)?.to_text()));
    }
    if let Some(path) = options.data.as_deref() {
        files.push((path, data::text(&layout.constants, session.module.data_layout())?));
    }
    let plan = options.apply.then(|| apply::LayoutEdits::build(session.module, &layout)).transpose()?;
    write_together(&files)?;
    remark_on_spills(&layout);
    let Some(plan) = plan.filter(|plan| !plan.is_empty()) else { return Ok(Changed::No) };
    plan.apply();
    Ok(Changed::Yes)
}

fn remark_on_spills(layout: &Layout) {
    for (function, kernel) in &layout.kernels {
        let arrays = kernel.local.arrays.iter().chain(&kernel.region.arrays);
        for array in arrays.filter(|array| array.placement == Placement::Software) {
            let (name, size, kernel) = (array.variable.name(), array.shape.size, function.name());
            let message = format!("'{name}' ({size} bytes) does not fit in kernel '{kernel}', so software emulates it");
            Remark::Missed("Spilled").emit_at(*function, array.variable.location().as_ref(), &message);
        }
    }
}

fn print(session: &Session, options: &DeviceOptions) -> Result<Changed> {
    let layout = session.analysis::<Layout>(&settings(options)?)?;
    let text = table::Table(&layout).to_string();
    io::stderr().write_all(text.as_bytes()).map_err(|cause| Error::new(cause.to_string()))?;
    Ok(Changed::No)
}

/// Serves `-kerf-reflect`. The flag has no way to state the device's limits, so it reports them and enforces none.
pub fn reflect(session: &Session, path: &str) -> Result<()> {
    if target::is_host_side(session.module) {
        return Ok(());
    }
    Report::new(&*session.analysis::<Layout>(&Settings::default())?)?.write(path)
}
