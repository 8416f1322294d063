//! Finds the files that the command line names.

use std::path::{Path, PathBuf};
use walkdir::{DirEntry, WalkDir};

pub fn is_stdin(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// A link counts if it leads to a file, or to nothing, which is then reported.
fn is_module(entry: &DirEntry) -> bool {
    let is_linked_file = || entry.path_is_symlink() && entry.path().metadata().map_or(true, |target| target.is_file());
    entry.path().extension().is_some_and(|extension| extension.eq_ignore_ascii_case("spv"))
        && (entry.file_type().is_file() || is_linked_file())
}

/// The files in the order given, with each folder's sorted by name; and what went wrong in the folders.
pub fn expand(paths: &[PathBuf]) -> (Vec<PathBuf>, Vec<String>) {
    let (mut files, mut problems) = (Vec::new(), Vec::new());
    for path in paths {
        if is_stdin(path) || !path.is_dir() {
            files.push(path.clone());
            continue;
        }
        let (first, earlier_problems) = (files.len(), problems.len());
        for entry in WalkDir::new(path) {
            match entry {
                Ok(entry) if is_module(&entry) => files.push(entry.into_path()),
                Ok(_) => {}
                Err(error) => problems.push(error.to_string()),
            }
        }
        files[first..].sort_unstable_by(|left, right| left.as_os_str().cmp(right.as_os_str()));
        if files.len() == first && problems.len() == earlier_problems {
            problems.push(format!("the folder {} has no .spv files", path.display()));
        }
    }
    (files, problems)
}
