//! Drawing the README's chart from the table in `docs/performance.md`.

use crate::commands::root;
use anyhow::{Result, ensure};
use std::fs;

const ROW: usize = 20;
const LEFT: f64 = 250.0;
/// The axis is logarithmic, and starts at half of CoreCLR's speed.
const PIXELS_PER_DOUBLING: f64 = 90.0;
const BARS: [(&str, &str); 2] = [("default", "#2f6fb3"), ("--pgo", "#e69f00")];

pub fn write() -> Result<()> {
    Ok(fs::write(root().join("docs/performance.svg"), draw(&fs::read_to_string(root().join("docs/performance.md"))?)?)?)
}

fn draw(page: &str) -> Result<String> {
    let rows: Vec<_> = page.lines().filter_map(workload).collect();
    ensure!(!rows.is_empty(), "docs/performance.md has no table of workloads");
    let (x, bottom) =
        (|ratio: f64| (LEFT + (2.0 * ratio).log2() * PIXELS_PER_DOUBLING).round(), ROW * (rows.len() + 2));
    let mut parts = vec![
        format!(
            "<svg xmlns='http://www.w3.org/2000/svg' width='800' height='{}' font-family='sans-serif' font-size='12'>",
            bottom + ROW
        ),
        "<rect width='100%' height='100%' fill='white'/>".into(),
        "<text x='10' y='20' font-weight='bold'>Speed against warm CoreCLR</text>".into(),
    ];
    for (index, (name, colour)) in BARS.iter().enumerate() {
        parts.push(format!(
            "<text x='{}' y='20' fill='{colour}'>&#9632; {name}</text>",
            LEFT + 90.0 * (index + 1) as f64
        ));
    }
    for ratio in [0.5, 1.0, 2.0, 4.0, 8.0, 16.0] {
        let (x, colour) = (x(ratio), if ratio == 1.0 { "black" } else { "#ccc" });
        parts.push(format!("<path d='M{x} 30V{bottom}' stroke='{colour}'/>"));
        parts.push(format!("<text x='{x}' y='{}' text-anchor='middle'>{ratio}x</text>", bottom + 14));
    }
    for (top, (name, ratios)) in (2 * ROW..).step_by(ROW).zip(rows) {
        parts.push(format!("<text x='10' y='{}'>{name}</text>", top + 10));
        for ((y, ratio), (_, colour)) in [top + 3, top + 10].into_iter().zip(ratios).zip(BARS) {
            parts.push(format!("<path d='M{} {y}H{}' stroke='{colour}' stroke-width='7'/>", x(1.0), x(ratio)));
        }
    }
    Ok(parts.join("\n") + "\n</svg>\n")
}

/// A row that starts with a workload's name and two ratios.
fn workload(line: &str) -> Option<(&str, [f64; 2])> {
    let mut cells = line.strip_prefix("| `")?.split('|').map(str::trim);
    let name = cells.next()?.strip_suffix('`').filter(|name| name.contains('/'))?;
    Some((name, [cells.next()?.parse().ok()?, cells.next()?.parse().ok()?]))
}

#[test]
fn the_chart_shows_the_current_table() {
    let read = |name| fs::read_to_string(root().join(name)).unwrap();
    assert!(draw(&read("docs/performance.md")).unwrap() == read("docs/performance.svg"), "run `cargo xtask chart`");
}
