//! The names of entries.

use anyhow::{Context, Result};
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::{env, fs};

/// A digest of everything that decides an entry's content.
#[derive(Clone)]
pub struct Key {
    kind: &'static str,
    hasher: blake3::Hasher,
}

impl Key {
    /// `kind` starts the entry's name, for people who look inside the cache.
    pub fn new(kind: &'static str) -> Self {
        Self { kind, hasher: blake3::Hasher::new() }
    }

    pub fn bytes(&mut self, bytes: impl AsRef<[u8]>) -> &mut Self {
        let bytes = bytes.as_ref();
        self.hasher.update(&(bytes.len() as u64).to_le_bytes()).update(bytes);
        self
    }

    pub fn path(&mut self, path: &Path) -> &mut Self {
        self.bytes(path.as_os_str().as_encoded_bytes())
    }

    /// Adds the values of environment variables that a tool reads.
    pub fn variables(&mut self, names: &[&str]) -> &mut Self {
        names.iter().fold(self, |key, name| key.bytes(env::var_os(name).unwrap_or_default().as_encoded_bytes()))
    }

    /// Adds a file's path and content.
    pub fn file(&mut self, path: &Path) -> Result<&mut Self> {
        let content = fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
        Ok(self.path(path).bytes(content))
    }

    /// Adds a file's path, size and modification time: for installed tools, which are too large to read each time.
    pub fn stamp(&mut self, path: &Path) -> Result<&mut Self> {
        let file = fs::metadata(path).with_context(|| format!("cannot read {}", path.display()))?;
        Ok(self.path(path).bytes(format!("{} {} {}", file.size(), file.mtime(), file.mtime_nsec())))
    }

    /// The name of the entry that this key stands for.
    pub fn name(&self) -> String {
        format!("{}-{}", self.kind, &self.hasher.finalize().to_hex()[..32])
    }
}
