//! Writing a file so that no reader ever sees half of it.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use crate::llvm::{Error, Result};

/// Replaces the file at `path` in one step; a failure leaves what was there. `-` is standard output.
pub fn write_atomically(path: impl AsRef<Path>, bytes: &[u8]) -> Result<()> {
    let path = path.as_ref();
    write(path, bytes).map_err(|cause| Error::new(format!("cannot write '{}': {cause}", path.display())))
}

fn write(path: &Path, bytes: &[u8]) -> io::Result<()> {
    if path == Path::new("-") {
        let mut out = io::stdout().lock();
        return out.write_all(bytes).and_then(|()| out.flush());
    }
    // Renaming over a device or a pipe would replace it.
    if fs::metadata(path).is_ok_and(|existing| !existing.is_file()) {
        return fs::write(path, bytes);
    }
    let path = fs::canonicalize(path).unwrap_or(path.to_owned()); // A link keeps pointing at the file.
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    // Opened here, because tempfile's own files are for their owner alone, whatever the umask.
    let mut draft = tempfile::Builder::new().prefix(".kerf").make_in(folder, |name| File::create_new(name))?;
    draft.write_all(bytes)?;
    draft.persist(&path).map(drop).map_err(|failure| failure.error)
}
