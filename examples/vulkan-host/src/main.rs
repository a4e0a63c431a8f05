//! Launches kernels that `kerf-vulkan` compiled, knowing nothing about them but their `layout.json`, or the
//! [`reflection`] in a module of clspv's form.
//!
//! Each line of standard input is a [`Request`], and is answered by one line of standard output:
//!
//! ```text
//! {"layout": "out/layout.json", "kernel": "scale", "global_size": [1024], "args": [{"buffer": "x.bin"}, {"float": 2}]}
//! {"seconds": [0.000012]}
//! ```
//!
//! [`plan`] and [`range`] are what a runtime of your own needs too: they turn the layout and an OpenCL-style launch
//! into bindings, push constants and specialization constants. The other modules are ordinary Vulkan.

mod device;
mod execute;
mod image;
mod layout;
mod plan;
mod print;
mod range;
mod reflection;
mod request;
mod resources;

use std::fs;
use std::io::stdin;
use std::process::ExitCode;

use anyhow::{Context, Result, bail};
use serde_json::{Value, json};

use device::Device;
use layout::Kernel;
use plan::{Destination, LaunchPlan, Variables};
use request::Request;

fn main() -> Result<ExitCode> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let wanted = match arguments.as_slice() {
        [] => "",
        [option, name] if option == "--device" => name,
        _ => bail!("usage: vulkan-host [--device PART_OF_NAME] < LAUNCHES"),
    };
    let device = Device::open(wanted)?;
    println!("{}", json!({"device": device.name}));

    let (mut status, mut variables) = (ExitCode::SUCCESS, Variables::new());
    for line in stdin().lines() {
        match launch(&device, &line?, &mut variables) {
            Ok(answer) => println!("{answer}"),
            Err(error) => {
                println!("{}", json!({"error": format!("{error:#}")}));
                status = ExitCode::FAILURE;
            }
        }
    }
    Ok(status)
}

fn launch(device: &Device, line: &str, variables: &mut Variables) -> Result<Value> {
    let request: Request = serde_json::from_str(line).context("malformed request")?;
    let is_module = request.layout.extension().is_some_and(|extension| extension == "spv");
    let kernel = if is_module { reflection::read } else { Kernel::read }(&request.layout, &request.kernel)?;
    let failed = || format!("cannot launch '{}'", kernel.name);
    let mut plan = LaunchPlan::new(&kernel, &request, &device.limits, variables).with_context(failed)?;
    let (seconds, results) = execute::run(device, &kernel.vulkan, &mut plan, request.repeat).with_context(failed)?;

    let mut answer = json!({"seconds": seconds});
    for (destination, contents) in results {
        match destination {
            Destination::File(path) => {
                fs::write(path, contents).with_context(|| format!("cannot write {}", path.display()))?
            }
            Destination::Variable(key) => _ = variables.insert(key.clone(), contents),
            Destination::Printer => {
                let texts = kernel.vulkan.printf.as_ref().map_or(&[][..], |buffer| &buffer.texts);
                let (text, is_cut) = print::format(&contents, texts)?;
                answer["printed"] = text.into();
                answer["printed_all"] = (!is_cut).into();
            }
        }
    }
    Ok(answer)
}
