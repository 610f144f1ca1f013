use crate::*;

#[test]
fn each_gain_and_each_cost_stands_at_its_line() {
    let explanation = json(&["explain", COSTS]);
    let at = |source: &str| -> String {
        let remarks = items(&explanation["remarks"]).iter();
        let here = remarks.filter(|remark| remark["source"]["line"] == line_of(COSTS, source));
        here.map(|remark| format!("{} {}\n", remark["kind"].as_str().unwrap(), remark["text"].as_str().unwrap()))
            .collect()
    };
    assert_has(
        &at("=> shape.Area()"),
        &["devirtualized Shop.IShape.Area() goes straight to Shop.Square.Area(), inlined"],
    );
    assert_has(&at("var point = new"), &["off-heap Shop.Point"]);
    assert_eq!(at("return Length(point)"), "inlined Shop.Costs.Length(Shop.Point)\n");
    assert_eq!(at("total += numbers[index]"), "in-bounds an array index needs no check\n");

    assert_eq!(at("=> numbers[index]"), "check bounds: nothing here shows that the index is below the length\n");
    assert_has(&at("left[index] * right[index]"), &["check bounds: only for the odd turn"]);
    assert_has(&at("new int[count + 3]"), &["allocation int[]: its length is not a constant"]);
    assert_has(&at("Store(new Point"), &["allocation Shop.Point: it is stored"]);
    assert_has(&at("s_kept = x;"), &["box int: it is stored"]);
    assert_has(&at("=> animal.Legs()"), &["indirect-call Shop.Animal.Legs(): no target"]);
}

#[test]
fn the_text_quotes_the_source_however_it_was_saved() {
    let folder = tempfile::tempdir().unwrap();
    let text = std::fs::read_to_string(root().join(COSTS)).unwrap().replace('\n', "\r\n");
    let utf16: Vec<u8> = format!("\u{FEFF}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let saved = folder.path().join("Costs.cs").display().to_string();
    std::fs::write(&saved, utf16).unwrap();

    let clean = printed(&["explain", COSTS, "--method", "Costs.Sum"]);
    let line = line_of(COSTS, "total += numbers[index]");
    let remark = "        |   + in bounds      an array index needs no check";
    assert_eq!(clean, format!("{COSTS}\n{line:7} | total += numbers[index];\n{remark}\n"));
    assert_eq!(printed(&["explain", &saved, "--method", "Costs.Sum"]), clean.replace(COSTS, &saved));
}

#[test]
fn a_disabled_pass_is_given_as_the_reason() {
    let text = printed(&["explain", COSTS, "-m", "Costs.Boxes", "--disable-pass", "escape"]);
    assert_has(&text, &["- box            int: the pass escape is disabled"]);
}
