//! Writes the shaders of one source file into a folder that other files may be compiled into as well.

use std::fs::{self, File};
use std::path::{Component, Path, PathBuf};

use super::interface::Interface;
use crate::llvm::output::write_together;
use crate::llvm::{Error, Module, Result};
use crate::passes::vulkan::report::LayoutFile;

const LAYOUT: &str = "layout.json";

pub struct Shader {
    pub interface: Interface,
    pub bytes: Vec<u8>,
}

pub fn write(folder: &Path, module: Module, shaders: &[Shader], mut report: LayoutFile) -> Result<()> {
    let source: PathBuf =
        Path::new(&module.source_file()).components().filter(|&part| part != Component::CurDir).collect();
    let sections: Vec<_> = shaders.iter().map(|it| (it.interface.entry_point.as_str(), &it.interface)).collect();
    report.complete(&source.to_string_lossy(), &sections)?;
    for (kernel, shader) in shaders.iter().enumerate() {
        for &argument in &shader.interface.atomically_written {
            report.mark_written(kernel, argument);
        }
    }
    fs::create_dir_all(folder).map_err(|cause| Error::new(format!("cannot create '{}': {cause}", folder.display())))?;

    // A parallel build must not read the layout while another compiler is about to replace it. Some network file
    // systems have no locks, which is no reason to fail.
    let _lock = File::open(folder).and_then(|folder| folder.lock().map(|()| folder));
    let path = folder.join(LAYOUT);
    // Reading a pipe of that name would never end.
    let earlier = if path.is_file() { LayoutFile::load(&path) } else { None };
    let real_source = source.canonicalize().ok();
    let is_own =
        |file: &str| source == Path::new(file) || fs::canonicalize(file).is_ok_and(|it| Some(it) == real_source);
    let lost = earlier.map(|earlier| report.merge(is_own, earlier)).unwrap_or_default();

    // The layout goes last, so that it never names a file which is not there yet.
    let layout = report.to_text();
    let modules = shaders.iter().map(|shader| (folder.join(&shader.interface.module), &shader.bytes[..]));
    write_together(&modules.chain([(path.clone(), layout.as_bytes())]).collect::<Vec<_>>())?;

    for (source, kernels) in lost {
        let (path, kernels) = (path.display(), kernels.join("', '"));
        let warning = format!("'{path}' no longer describes '{kernels}' of '{source}'; to keep both, use another out=");
        Error::new(warning).context("kerf-vulkan").warn(module);
    }
    Ok(())
}
