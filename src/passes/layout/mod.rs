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

mod report;
mod table;

use std::io::{self, Write};

pub use report::Report;

use super::{Action, Definition, OptionSpec, Options, Phase, Takes};
use crate::analysis::layout::{Layout, Placement, Settings};
use crate::llvm::host::{Changed, Session};
use crate::llvm::output::write_together;
use crate::llvm::{Error, Remark, Result};
use crate::target;
use crate::target::limits::{Limits, Profile, Resource};

const fn limit(resource: Resource, help: &'static str) -> OptionSpec {
    OptionSpec { name: resource.option(), takes: Takes::Number, help }
}

fn profile_names() -> Vec<&'static str> {
    Profile::all().map(|profile| profile.name).collect()
}

/// The first three are about what to do, and the rest about the device.
const OPTIONS: &[OptionSpec] = &[
    OptionSpec { name: "json", takes: Takes::Text("FILE"), help: "Write the report" },
    OptionSpec { name: "data", takes: Takes::Text("FILE"), help: "Write the constant buffers as AMDIL's data section" },
    OptionSpec { name: "apply", takes: Takes::Nothing, help: "Move arrays and constants to where the report says" },
    OptionSpec { name: "profile", takes: Takes::RowOf(profile_names), help: "Default: that of the triple" },
    OptionSpec { name: "constant-buffers", takes: Takes::Number, help: "Hardware constant buffers, under amdil" },
    limit(Resource::LocalBytes, "Limit on a kernel's local arrays"),
    limit(Resource::RegionBytes, "Limit on a kernel's region arrays"),
    limit(Resource::ConstantBytes, "Limit on the constants that a kernel reaches"),
    limit(Resource::ArgumentBytes, "Limit on a kernel's arguments"),
    limit(Resource::ReadImages, "Limit on a kernel's readable images"),
    limit(Resource::WriteImages, "Limit on a kernel's writable images"),
    limit(Resource::Samplers, "Limit on a kernel's samplers"),
    limit(Resource::GroupSize, "Limit on the work-items in a group"),
];

pub const PASS: Definition = Definition {
    name: "kerf-layout",
    summary: "Check each kernel's resources against the device's limits; report or apply their layout",
    options: OPTIONS,
    action: Action::Pass(Phase::Late, run),
};

pub const PRINTER: Definition = Definition {
    name: "print<kerf-layout>",
    summary: "Show each kernel's layout, and its use of each resource beside the limit",
    options: OPTIONS.split_at(3).1,
    action: Action::Pass(Phase::Late, print),
};

fn settings(options: &Options) -> Result<Settings> {
    let limits = Resource::ALL.into_iter().filter_map(|resource| Some((resource, options.number(resource.option())?)));
    let constant_buffers = options.number("constant-buffers").map(u16::try_from).transpose();
    Ok(Settings {
        profile: options.text("profile").map(str::to_owned),
        limits: Limits(limits.collect()),
        constant_buffers: constant_buffers.map_err(|_| Error::new("constant-buffers must be below 65536"))?,
    })
}

fn run(session: &Session, options: &Options) -> Result<Changed> {
    // clang compiles that half last, and its empty report would replace the device's.
    if target::is_host_side(session.module) {
        return Ok(Changed::No);
    }
    let layout = session.analysis::<Layout>(&settings(options)?)?;
    layout.check()?;
    // Everything that can refuse comes before the first file, and the files come before the first edit.
    let mut files = Vec::new();
    if let Some(path) = options.text("json") {
        files.push((path, Report::new(&layout)?.to_text()));
    }
    if let Some(path) = options.text("data") {
        files.push((path, data::text(&layout.constants, session.module.data_layout())?));
    }
    let plan = options.has("apply").then(|| apply::Plan::build(session.module, &layout)).transpose()?;
    write_together(&files)?;
    remark_on_spills(&layout);
    Ok(plan.filter(|plan| !plan.is_empty()).map(apply::Plan::apply).is_some().into())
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

fn print(session: &Session, options: &Options) -> Result<Changed> {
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
