//! `sparkwhy.toml`, and the files that `--signatures` names.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use sparkwhy_engine::Signatures;

const DEFAULT_FILE: &str = "sparkwhy.toml";

pub fn signatures(files: &[PathBuf]) -> Result<Signatures> {
    let default = Path::new(DEFAULT_FILE).canonicalize().ok().filter(|default| {
        !files.iter().any(|file| file.canonicalize().is_ok_and(|file| file == *default))
    });
    let mut signatures = Signatures::default();
    for file in files.iter().map(PathBuf::as_path).chain(default.map(|_| Path::new(DEFAULT_FILE))) {
        let bytes =
            std::fs::read(file).with_context(|| format!("cannot read {}", file.display()))?;
        signatures.add(&file.display().to_string(), &encoding_rs::UTF_8.decode(&bytes).0)?;
    }
    Ok(signatures)
}
