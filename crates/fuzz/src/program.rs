//! Cases put together as a C# file.

use crate::case::{Case, words};
use crate::generate;
use crate::grammar::GRAMMAR;
use fastrand::Rng;
use std::fmt::Write;

const PREAMBLE: &str = "\
#nullable disable
#pragma warning disable
using System.Numerics;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Text;
using static Harness;
";

/// With this declaration, kiln goes straight to the compiler that knows inline IL.
const INTRINSIC: &str = "\
using static Inline;

static class Inline
{
    [CompilerIntrinsic] public static extern void il(params object[] arguments);
}
";

/// What every program is compiled with.
pub(crate) const HARNESS: &str = include_str!("Harness.cs");

/// Much is concluded from what a whole program never does, so each lacks some features altogether.
const SHARE_OF_FEATURES: f64 = 0.8;

#[derive(Clone)]
pub struct Program {
    pub cases: Vec<Case>,
    /// Whether the C# compiler optimises, as in a Release build.
    pub is_optimised: bool,
}

impl Program {
    /// Odd seeds have inline IL, and one in eight is a Debug build. More cases only add to the end.
    pub fn generate(seed: u64, cases: usize) -> Self {
        let mut random = Rng::with_seed(seed);
        let mut features = GRAMMAR.features.clone();
        features.retain(|&feature| feature != "il" && random.f64() < SHARE_OF_FEATURES);
        if seed % 2 == 1 {
            // Several times, so that about half of the cases draw it.
            features.extend(["il"; 3]);
        }
        Self {
            cases: (0..cases).map(|_| generate::case(&mut random, &features)).collect(),
            is_optimised: seed % 8 != 6,
        }
    }

    pub fn with_cases(&self, cases: Vec<Case>) -> Self {
        Self { cases, is_optimised: self.is_optimised }
    }

    pub fn source(&self) -> String {
        let mut text = String::from("static unsafe class Program\n{\nstatic void Main(string[] args)\n{\n");
        (0..self.cases.len()).for_each(|number| _ = writeln!(text, "Test(args, {number}, &Case{number}.Run);"));
        text += "}\n}\n";
        for (number, case) in self.cases.iter().enumerate() {
            _ = writeln!(text, "static class Case{number}\n{{\n{}\n}}", case.text());
        }
        let intrinsic = if words(&text).contains("il") { INTRINSIC } else { "" };
        format!("{PREAMBLE}{intrinsic}{}", indented(&text))
    }
}

/// The number of the case that a line of a program's source is in. Lines count from 1.
pub(crate) fn case_at(source: &str, line: usize) -> Option<usize> {
    source.lines().take(line).filter_map(|line| line.strip_prefix("static class Case")?.parse().ok()).last()
}

fn indented(text: &str) -> String {
    let (mut result, mut depth) = (String::new(), 0);
    for line in text.lines().map(str::trim).filter(|line| !line.is_empty()) {
        depth -= usize::from(line.starts_with('}'));
        let gap = if depth == 0 && line.starts_with("static") { "\n" } else { "" };
        _ = writeln!(result, "{gap}{}{line}", "    ".repeat(depth));
        depth += usize::from(line.ends_with('{'));
    }
    result
}
