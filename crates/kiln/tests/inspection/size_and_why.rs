use crate::*;

fn part<'a>(size: &'a Value, path: &[&str]) -> &'a Value {
    let step = |size: &'a Value, name: &&str| items(&size["parts"]).iter().find(|part| part["name"] == *name).unwrap();
    path.iter().fold(size, step)
}

fn assert_adds_up(size: &Value) {
    let parts = items(&size["parts"]);
    if !parts.is_empty() {
        assert_eq!(size["bytes"], parts.iter().map(|part| part["bytes"].as_u64().unwrap()).sum::<u64>());
        parts.iter().for_each(assert_adds_up);
    }
}

#[test]
fn sizes_are_those_of_the_executable_that_build_writes() {
    let folder = tempfile::tempdir().unwrap();
    let executable = folder.path().join("costs");
    printed(&["build", COSTS, "-o", executable.to_str().unwrap()]);
    let size = json(&["size", COSTS]);
    assert_eq!(size["bytes"], executable.metadata().unwrap().len());
    assert_adds_up(&size);

    let bytes = &part(&size, &["Costs", "Shop.Costs", "Keep(int)"])["bytes"];
    assert_has(&printed(&["show", COSTS, "-m", "Costs.Keep", "--as", "asm"]), &[&format!("Keep(int): {bytes} bytes")]);
    assert_has(
        &printed(&["size", COSTS, "--top", "1000"]),
        &["  assembly\n", "  Shop.Costs\n", "  Shop.Costs.Keep(int)\n"],
    );
}

#[test]
fn a_difference_lists_only_what_changed() {
    let folder = tempfile::tempdir().unwrap();
    let saved = folder.path().join("old.json").display().to_string();
    let mut old = json(&["size", COSTS]);
    let added = serde_json::json!({"name": "Old", "bytes": 7, "parts": [
        {"name": "Old.Type", "bytes": 7, "parts": [{"name": "Gone()", "bytes": 7}]},
    ]});
    old["parts"].as_array_mut().unwrap().push(added);
    old["bytes"] = (old["bytes"].as_u64().unwrap() + 7).into();
    std::fs::write(&saved, old.to_string()).unwrap();

    let difference = json(&["size", COSTS, "--diff", &saved]);
    assert_eq!(difference["methods"], serde_json::json!([{"name": "Old.Type.Gone()", "before": 7, "after": 0}]));
    assert_has(&printed(&["size", COSTS, "--diff", &saved]), &["Costs: -7 bytes", "-7           7           0  Old\n"]);
    assert_eq!(printed(&["size", COSTS, "--diff", COSTS]).lines().count(), 1);

    std::fs::write(&saved, "[1]").unwrap();
    assert_has(&complaint(&["size", COSTS, "--diff", &saved]), &["old.json is not what `kiln size --json` prints"]);
}

#[test]
fn a_chain_leads_from_the_start_to_what_is_kept() {
    let chains = json(&["why", COSTS, "Shop.Point"]);
    let steps = items(&chains[0]["steps"]);
    assert_eq!(steps[0]["relation"], "starts at");
    let [.., call, creation] = steps else { panic!("{steps:?}") };
    assert_eq!([&call["relation"], &call["name"]], ["calls", "Shop.Costs.Keep(int)"]);
    assert_eq!([&creation["relation"], &creation["name"]], ["creates", "Shop.Point"]);
    assert_eq!(creation["source"]["line"], line_of(COSTS, "Store(new Point"));

    assert_has(&printed(&["why", COSTS, "Costs.Length"]), &["only where it is inlined", "inlines  Shop.Costs.Length"]);
    assert_has(&printed(&["why", COSTS, "System.Linq"]), &["System.Linq is not in the program."]);
    assert_has(&complaint(&["why", COSTS, "Costs.Kept"]), &["Did you mean:\n  Shop.Costs.Keep\n"]);
}

#[test]
fn a_chain_leads_to_what_opens_the_program() {
    assert_has(&printed(&["why", COSTS, "open"]), &["The program is closed"]);
    let text = printed(&["why", "tests/programs/dynamic/emitted-code.cs", "open", "--dev"]);
    assert_has(&text, &["The program is open, since ", "emitted-code.cs:", "starts at"]);
}
