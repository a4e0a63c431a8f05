//! Writing files so that no reader ever sees half of one, and a failure leaves what was there.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use super::{Error, Result};

/// Replaces the file at `path` in one step. `-` is standard output.
pub fn write_atomically(path: impl AsRef<Path>, bytes: &[u8]) -> Result<()> {
    write_together(&[(path, bytes)])
}

/// Replaces all these files, in order, or none of them.
pub fn write_together(files: &[(impl AsRef<Path>, impl AsRef<[u8]>)]) -> Result<()> {
    let failed = |path: &Path, cause: io::Error| Error::new(format!("cannot write '{}': {cause}", path.display()));
    let files = files.iter().map(|(path, bytes)| (path.as_ref(), bytes.as_ref()));
    let (streams, files): (Vec<_>, Vec<_>) = files.partition(|(path, _)| is_stream(path));
    let mut drafts = Vec::new();
    for (path, bytes) in files {
        drafts.push((path, Draft::new(path, bytes).map_err(|cause| failed(path, cause))?));
    }
    for (path, bytes) in streams {
        write_stream(path, bytes).map_err(|cause| failed(path, cause))?;
    }
    // A rename can still fail, for one over another user's file in /tmp.
    let mut replaced = Vec::new();
    for (path, draft) in drafts {
        let original = Original { contents: fs::read(&draft.target), path: draft.target.clone() };
        if let Err(cause) = draft.commit() {
            for original in replaced.into_iter().rev() {
                Original::restore(original);
            }
            return Err(failed(path, cause));
        }
        replaced.push(original);
    }
    Ok(())
}

/// Renaming over a device or a pipe would replace it.
fn is_stream(path: &Path) -> bool {
    path == Path::new("-") || fs::metadata(path).is_ok_and(|existing| !existing.is_file())
}

fn write_stream(path: &Path, bytes: &[u8]) -> io::Result<()> {
    if path != Path::new("-") {
        return fs::write(path, bytes);
    }
    let mut out = io::stdout().lock();
    out.write_all(bytes).and_then(|()| out.flush())
}

/// A whole file beside its target, which is deleted unless it is committed.
struct Draft {
    file: TempPath,
    target: PathBuf,
}

impl Draft {
    fn new(path: &Path, bytes: &[u8]) -> io::Result<Draft> {
        let target = fs::canonicalize(path).unwrap_or(path.to_owned()); // A link keeps pointing at the file.
        let folder = target.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        // Opened here, because tempfile's own files are for their owner alone, whatever the umask.
        let mut file = tempfile::Builder::new().prefix(".kerf").make_in(folder, |name| File::create_new(name))?;
        file.write_all(bytes)?;
        Ok(Draft { file: file.into_temp_path(), target })
    }

    fn commit(self) -> io::Result<()> {
        self.file.persist(&self.target).map_err(|failure| failure.error)
    }
}

/// What was at a path before it was replaced.
struct Original {
    path: PathBuf,
    contents: io::Result<Vec<u8>>,
}

impl Original {
    /// As far as it can. The failure that led here is the one to report.
    fn restore(self) {
        let _ = match self.contents {
            Ok(bytes) => Draft::new(&self.path, &bytes).and_then(Draft::commit),
            Err(_) => fs::remove_file(&self.path),
        };
    }
}
