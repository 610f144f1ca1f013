//! Assemblies that a running program loads or makes, and what the references of an assembly lead to.

use std::sync::atomic::Ordering::Relaxed;

use kiln_metadata::{File, Image, Token, flags, rows};

use crate::assembly::{display_name, key_token};
use crate::universe::CORELIB;
use crate::{Assembly, Result, TypeError, Universe};

/// Finds what an AssemblyRef of an assembly means. No lock is held while it runs, so it may use the universe.
pub type Binder = Box<dyn Fn(Assembly, u32) -> Option<Assembly> + Send + Sync>;

impl Universe {
    /// Adds an assembly that no name leads to, so any number may share one. Its stable hash, and with it those of its
    /// types and members, differs from that of every other assembly.
    pub fn load_apart(&'static self, file: File<'static>) -> Result<Assembly> {
        let assembly = Assembly::new(self, Image::read(file), "(unnamed)", self.last_serial.fetch_add(1, Relaxed) + 1)?;
        if assembly.name().eq_ignore_ascii_case(CORELIB) {
            return Err(TypeError::MissingAssembly { display_name: assembly.display_name().to_owned() });
        }
        Ok(assembly)
    }

    /// `binder` decides each reference of an assembly that was loaded apart, and any other that its name does not
    /// settle. Only the first binder counts.
    pub fn set_binder(&self, binder: Binder) {
        self.binder.get_or_init(|| binder);
    }
}

impl Assembly {
    /// Whether [`Universe::load_apart`] made it.
    pub fn is_apart(self) -> bool {
        self.0.serial != 0
    }

    /// The simple name, or "culture/name" for a satellite assembly.
    pub fn key(self) -> String {
        match self.metadata().assembly().map_or("", |row| row.culture) {
            "" => self.name().to_owned(),
            culture => format!("{culture}/{}", self.name()),
        }
    }

    /// Settles what an AssemblyRef means, unless it has been used already.
    pub fn bind_reference(self, token: u32, target: Assembly) {
        _ = self.0.tokens.assemblies.get_or_load(Token(token), || Ok(target));
    }

    pub(crate) fn referenced_assembly(self, token: Token) -> Result<Assembly> {
        self.0.tokens.assemblies.get_or_load(token, || {
            let row: rows::AssemblyRef = self.row(token)?;
            let binder = self.universe().binder.get();
            if !self.is_apart() || binder.is_none() {
                match self.universe().assembly(row.name) {
                    Err(TypeError::MissingAssembly { .. }) => {}
                    other => return other,
                }
            }
            binder.and_then(|binder| binder(self, token.0)).ok_or_else(|| {
                let key = row.public_key_or_token;
                let token = if row.flags & flags::assembly::PUBLIC_KEY != 0 { &key_token(key) } else { key };
                let version = [row.major, row.minor, row.build, row.revision];
                TypeError::MissingAssembly { display_name: display_name(row.name, version, row.culture, token) }
            })
        })
    }
}
