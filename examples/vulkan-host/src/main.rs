//! Launches kernels that `kerf-vulkan` compiled, knowing nothing about them but their `layout.json`.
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
mod layout;
mod plan;
mod range;
mod request;
mod resources;

use std::io::stdin;
use std::process::ExitCode;

use anyhow::{Context, Result, bail};
use serde_json::json;

use device::Device;
use layout::Kernel;
use plan::LaunchPlan;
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

    let mut status = ExitCode::SUCCESS;
    for line in stdin().lines() {
        match launch(&device, &line?) {
            Ok(seconds) => println!("{}", json!({"seconds": seconds})),
            Err(error) => {
                println!("{}", json!({"error": format!("{error:#}")}));
                status = ExitCode::FAILURE;
            }
        }
    }
    Ok(status)
}

fn launch(device: &Device, line: &str) -> Result<Vec<f64>> {
    let request: Request = serde_json::from_str(line).context("malformed request")?;
    let kernel = Kernel::read(&request.layout, &request.kernel)?;
    LaunchPlan::new(&kernel, &request, &device.limits)
        .and_then(|plan| execute::run(device, &kernel.vulkan, &plan, request.repeat))
        .with_context(|| format!("cannot launch '{}'", kernel.name))
}
