//! The options of the C++ compiler and the linker, for kiln's own builds and for emitted projects.

use crate::cxx::Family;
use kiln_abi::{Processor, Target};

const COMMON_FLAGS: &[&str] = &[
    "-std=c++20",
    "-w",
    // IL's meaning: memory is reinterpreted freely, integers wrap, and each floating-point operation is rounded.
    "-fno-strict-aliasing",
    "-fwrapv",
    "-ffp-contract=off",
    "-fno-math-errno",
    // Stack traces follow frame pointers, and need each caller's frame.
    "-fno-omit-frame-pointer",
    "-momit-leaf-frame-pointer",
    "-fno-optimize-sibling-calls",
    // Compiled code checks its own bounds, and carries exceptions in a flag.
    "-fno-exceptions",
    "-fno-rtti",
    "-fno-stack-protector",
    "-ffunction-sections",
    "-fdata-sections",
];

/// Without a profile, clang takes branches to be predictable, and turns conditional moves back into them.
const CLANG_X64_RELEASE_FLAGS: &[&str] = &["-mllvm=-x86-cmov-converter=false"];

const GCC_RELEASE_FLAGS: &[&str] = &[
    "-fvect-cost-model=dynamic",
    // Copying or clearing no bytes may be given null, from which g++ would conclude that the pointer is not null.
    "-fno-delete-null-pointer-checks",
    // A method is known by its address, so it must stay one function that is no other's.
    "-fno-ipa-cp-clone",
    "-fno-ipa-sra",
    "-fno-partial-inlining",
    "-fno-ipa-icf",
    "-fno-reorder-blocks-and-partition",
    // A stack trace needs each call to keep its own mark, even where two calls have equal ones.
    "-fno-crossjumping",
];

/// Makes the output look for shared libraries in its own folder.
pub const BESIDE_ITSELF: &str = "-Wl,-rpath,$ORIGIN";

/// It shows only its exports, finds native libraries beside itself, and stays loaded because it may have threads.
const SHARED_LIBRARY_FLAGS: &[&str] =
    &["-shared", "-Wl,--exclude-libs,ALL,-z,start-stop-visibility=hidden,-z,defs,-z,nodelete", BESIDE_ITSELF];

/// The choices that decide the options.
#[derive(Clone, Copy, Debug, Default)]
pub struct Flags {
    pub dev: bool,
    pub target: Target,
}

impl Flags {
    /// For every unit.
    pub fn compile(&self, family: Family) -> Vec<&'static str> {
        let mut flags = COMMON_FLAGS.to_vec();
        flags.push(machine_flag(self.target));
        // Return addresses stay plain, for stack traces.
        flags.push(if self.target.is_arm() { "-mbranch-protection=none" } else { "-fcf-protection=none" });
        if self.target.is_library {
            flags.extend(["-fPIC", "-fvisibility=hidden"]);
            // A unique symbol would be shared with the process's other kiln libraries.
            flags.extend((family == Family::Gcc).then_some("-fno-gnu-unique"));
        } else {
            flags.push("-fno-pie");
        }
        if self.dev {
            flags.push("-g");
        } else {
            flags.push("-fno-asynchronous-unwind-tables");
            flags.extend(match family {
                Family::Gcc => GCC_RELEASE_FLAGS,
                Family::Clang if self.target.is_arm() => &[],
                Family::Clang => CLANG_X64_RELEASE_FLAGS,
            });
        }
        flags
    }

    pub fn optimisation(&self, is_cold: bool) -> &'static str {
        match (self.dev, is_cold) {
            (true, _) => "-O0",
            (false, true) => "-Os",
            (false, false) => "-O2",
        }
    }

    /// Identical functions are not folded: delegates and stack traces tell methods apart by address.
    pub fn link(&self) -> Vec<&'static str> {
        let mut flags = vec!["-nodefaultlibs", "-Wl,--gc-sections,--as-needed,-z,noexecstack"];
        flags.extend(match (self.target.is_library, self.target.is_static) {
            (true, _) => SHARED_LIBRARY_FLAGS,
            (false, true) => &["-no-pie", "-static"],
            (false, false) => &["-no-pie"],
        });
        if !self.dev {
            flags.push("-Wl,--strip-debug");
        }
        flags
    }

    /// The system's libraries that go before the program's archives, and those that go after. libm is in both,
    /// because Rust's archives carry their own `fmod`, `cbrt` and the like.
    pub fn system_libraries(&self) -> [Vec<&'static str>; 2] {
        // The static C library and libgcc need each other.
        [
            vec!["-lm"],
            vec!["-lm", "-lpthread", "-ldl", "-Wl,--start-group", "-lc", "-lgcc", "-lgcc_eh", "-Wl,--end-group"],
        ]
    }
}

pub(crate) fn machine_flag(target: Target) -> &'static str {
    match target.processor {
        _ if target.is_native => "-march=native",
        Processor::X64 => "-march=x86-64",
        Processor::X64V3 => "-march=x86-64-v3",
        Processor::Arm64 => "-march=armv8-a",
    }
}
