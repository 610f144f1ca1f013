use crate::*;

fn show(file: &str, method: &str, view: &str) -> String {
    printed(&["show", file, "--method", method, "--as", view])
}

#[test]
fn an_iterator_has_numbered_states_and_one_closure_for_both_lambdas() {
    let lowered = show(ITERATORS, "Program.Countdown", "csharp");
    assert_has(
        &lowered,
        &["<>1__state = 1;", "<>1__state = 2;", "<>1__state = 3;", "<Countdown>b__0", "<Countdown>b__1"],
    );
    assert_eq!(lowered.matches("new <>c__DisplayClass").count(), 1, "{lowered}");
    assert_has(&show(ITERATORS, "Countdown", "il"), &["'<Countdown>d__1'", "MoveNext"]);
}

#[test]
fn an_async_method_comes_with_its_state_machine() {
    assert_has(&show(ASYNC, "Program.Brew", "cpp"), &["Program.Brew(System.Int32)", "Program.<Brew>d__1.MoveNext()"]);
}

#[test]
fn a_generic_virtual_call_folds_to_a_constant() {
    let after = |pass| printed(&["show", GENERIC_VIRTUAL, "-m", "Program.Answer", "--as", "ir", "--after", pass]);
    assert_has(&after("import"), &["new \"Multiply\"", "call "]);
    assert_has(&after("escape"), &["return(42)"]);
    assert_has(&show(GENERIC_VIRTUAL, "Program.Answer", "asm"), &["    mov     eax, 0x2a\n    ret\n"]);
}

#[test]
fn a_generic_method_shows_each_instantiation() {
    let view = json(&["show", GENERIC_VIRTUAL, "-m", "Program.Fold", "--as", "ir"]);
    let titles: Vec<_> = items(&view["sections"]).iter().map(|section| &section["title"]).collect();
    assert_eq!(titles, ["Program.Fold<int>(Operation, int[])", "Program.Fold<long>(Operation, long[])"]);
}

#[test]
fn machine_code_has_the_programs_names_and_lines() {
    let view = json(&["show", COSTS, "-m", "Costs.Keep", "--as", "asm"]);
    let lines = items(&view["sections"][0]["lines"]);
    let sources = |name: &str| {
        let line = lines.iter().find(|line| line["text"].as_str().unwrap().contains(name));
        let line = line.unwrap_or_else(|| panic!("no {name} in {lines:#?}"));
        items(&line["source"]).iter().map(|place| place["line"].as_u64().unwrap() as usize).collect::<Vec<_>>()
    };
    let call = line_of(COSTS, "Store(new Point");
    assert_eq!(sources(", typeof(Shop.Point)"), [call]);
    assert_eq!(sources("[Shop.Costs.s_kept]"), [line_of(COSTS, "static void Store"), call]);
}

#[test]
fn a_method_without_code_of_its_own_says_where_it_went() {
    let place = format!("Shop.Costs.Local(int) at {COSTS}:{}", line_of(COSTS, "return Length(point)"));
    assert_has(&show(COSTS, "Costs.Length", "cpp"), &["is inlined everywhere", &place, "Costs_Local"]);
    assert_has(&show(COSTS, "Costs.Unused", "ir"), &["Shop.Costs.Unused() is not in the program"]);
}

#[test]
fn names_pick_overloads_and_reach_into_the_class_library() {
    let titles = |name| {
        let view = json(&["show", COSTS, "-m", name, "--as", "il"]);
        items(&view["sections"]).iter().map(|section| section["title"].as_str().unwrap().to_owned()).collect::<Vec<_>>()
    };
    assert_eq!(titles("Shop.Costs.Twice").len(), 2);
    assert_eq!(titles("Twice(long)"), ["Shop.Costs.Twice(System.Int64)"]);
    assert_eq!(titles("Generic.Stack<T>.Push"), ["System.Collections.Generic.Stack<T>.Push(T)"]);
}

#[test]
fn mistakes_get_advice() {
    let complain = |name| complaint(&["show", COSTS, "-m", name, "--as", "asm"]);
    assert_has(&complain("Costs.Lenght"), &["no method is named Costs.Lenght", "Did you mean:\n  Shop.Costs.Length\n"]);
    assert_has(&complain("Twice(string)"), &["Shop.Costs.Twice(int)", "Shop.Costs.Twice(long)"]);
    assert_has(&complain(""), &["Type.Name"]);
    assert_has(&complaint(&["show", COSTS, "--as", "il", "--after", "escape"]), &["only with --as ir"]);
    assert_has(&complaint(&["show", COSTS, "--as", "ir", "--after", "escape", "--dev"]), &["escape does not run"]);
}
