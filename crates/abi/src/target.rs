//! What a program is built for. The importer, the C++ compiler's flags and the cache's keys all read this one value.

/// The instructions that a program sees.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Processor {
    /// What every x86-64 processor has, which ends with SSE2.
    X64,
    X64V3,
    /// Armv8.0-A with NEON.
    Arm64,
}

impl Processor {
    /// In the order of their numbers.
    pub const ALL: [Self; 3] = [Self::X64, Self::X64V3, Self::Arm64];
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Target {
    pub processor: Processor,
    /// The C++ compiler may use all that the building machine has, which includes `processor`.
    pub is_native: bool,
    /// It has exports for C in place of an entry point.
    pub is_library: bool,
    /// An archive, or an executable that has the C library inside it.
    pub is_static: bool,
}

impl Target {
    pub const X64: Self = Self { processor: Processor::X64V3, is_native: false, is_library: false, is_static: false };
    pub const ARM64: Self = Self { processor: Processor::Arm64, ..Self::X64 };
    /// The default for the kind of machine that this code runs on.
    pub const HOST: Self = if cfg!(target_arch = "aarch64") { Self::ARM64 } else { Self::X64 };
    /// The default for each triple.
    pub const ALL: [Self; 2] = [Self::X64, Self::ARM64];

    pub fn is_arm(self) -> bool {
        self.processor == Processor::Arm64
    }

    /// Whether the output is for another kind of machine than this one.
    pub fn is_foreign(self) -> bool {
        self.triple() != Self::HOST.triple()
    }

    /// Whether the output can load shared libraries.
    pub fn has_loader(self) -> bool {
        self.is_library || !self.is_static
    }

    pub fn triple(self) -> &'static str {
        if self.is_arm() { "aarch64-linux-gnu" } else { "x86_64-linux-gnu" }
    }

    /// As Rust spells it.
    pub fn rust_triple(self) -> &'static str {
        if self.is_arm() { "aarch64-unknown-linux-gnu" } else { "x86_64-unknown-linux-gnu" }
    }

    /// The runtime identifiers that .NET's host accepts there, the best first.
    pub fn runtime_identifiers(self) -> [&'static str; 5] {
        let [linux, unix] = if self.is_arm() { ["linux-arm64", "unix-arm64"] } else { ["linux-x64", "unix-x64"] };
        [linux, "linux", unix, "unix", "any"]
    }

    pub fn pointer_size(self) -> u32 {
        8
    }

    /// The size of the widest vector that is a machine type, and so of `Vector<T>`.
    pub fn vector_size(self) -> u32 {
        if self.processor == Processor::X64V3 { 32 } else { 16 }
    }
}

impl Default for Target {
    fn default() -> Self {
        Self::HOST
    }
}
