//! Writes the shaders of one source file into a folder that other files may be compiled into as well.

use std::fs::{self, File};
use std::path::Path;

use super::Shader;
use crate::llvm::output::write_together;
use crate::llvm::{Error, Module, Result};
use crate::passes::vulkan::report::{Displaced, Kept};

const LAYOUT: &str = "layout.json";

pub fn write(folder: &Path, module: Module, shaders: &[Shader], mut report: Kept) -> Result<()> {
    let source = module.source_file_name();
    report
        .complete(&source, shaders.iter().map(|shader| (shader.interface.entry_point.as_str(), &shader.interface)))?;
    fs::create_dir_all(folder).map_err(|cause| Error::new(format!("cannot create '{}': {cause}", folder.display())))?;

    // A parallel build must not read the layout while another compiler is about to replace it. Some network file
    // systems have no locks, which is no reason to fail.
    let _lock = File::open(folder).and_then(|folder| folder.lock().map(|()| folder));
    let path = folder.join(LAYOUT);
    let earlier = path.is_file().then(|| fs::read(&path).ok()).flatten().and_then(|text| Kept::parse(&text));
    let displaced = earlier.map_or(Vec::new(), |earlier| report.merge(&source, earlier));

    // The layout goes last, so that it never names a file which is not there yet.
    let layout = report.to_text();
    let modules = shaders.iter().map(|shader| (folder.join(&shader.interface.module), &shader.bytes[..]));
    write_together(&modules.chain([(path.clone(), layout.as_bytes())]).collect::<Vec<_>>())?;

    for Displaced { kernels, source } in displaced {
        let (path, kernels) = (path.display(), kernels.join("', '"));
        let warning = format!("'{path}' no longer describes '{kernels}' of '{source}'; to keep both, use another out=");
        Error::new(warning).context("kerf-vulkan").warn(module);
    }
    Ok(())
}
