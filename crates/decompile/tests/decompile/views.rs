//! What the listings and diagrams of single methods say.

use anyhow::Result;
use kiln_decompile::{Decompiler, Listing, Names, StateKind, Subject};
use kiln_types::Method;
use libtest_mimic::Trial;

use crate::fixtures::{Build, compile, fixture, load};

pub fn trials() -> Vec<Trial> {
    crate::trials![
        csharp_has_names_loops_and_expressions,
        lines_know_their_source_and_il,
        il_has_blocks_and_quoted_text,
        a_method_comes_with_what_was_made_for_it,
        legal_names_replace_the_compilers,
        only_tangled_flow_has_gotos,
        diagrams_have_numbered_states,
    ]
}

fn method(name: &str) -> Result<(Decompiler<'static>, Method)> {
    let (assembly, decompiler) = load(&compile(&fixture("Views"), Build::Release)?)?;
    Ok((decompiler, assembly.find_type("Program")?.method(name)?))
}

fn csharp(name: &str, names: Names) -> Result<Listing> {
    let (decompiler, method) = method(name)?;
    Ok(decompiler.csharp(Subject::Method(method), names))
}

#[track_caller]
fn assert_has_in_order(listing: &Listing, expected: &[&str]) {
    let mut lines = listing.lines.iter();
    for text in expected {
        assert!(lines.any(|line| line.text.contains(text)), "{text:?} is missing or misplaced in:\n{listing}");
    }
}

fn csharp_has_names_loops_and_expressions() -> Result<()> {
    let expected = "\
internal static class Program
{
    private static int Total(int[] prices, int limit)
    {
        int total = 0;
        for (int i = 0; i < prices.Length && total < limit; i++)
        {
            total += prices[i] > 0 ? prices[i] : 1;
        }
        return total;
    }
}
";
    assert_eq!(csharp("Total", Names::Original)?.to_string(), expected);
    Ok(())
}

fn lines_know_their_source_and_il() -> Result<()> {
    let (decompiler, total) = method("Total")?;
    let (il, csharp) = (decompiler.il(Subject::Method(total)), csharp("Total", Names::Original)?);
    let sum = csharp.lines.iter().find(|line| line.text.contains("total +=")).unwrap();
    let (source, start) = (sum.source.unwrap(), sum.offset.unwrap());
    assert_eq!((source.span.start_line, source.span.start_column), (8, 13));
    assert!(csharp.documents[source.document].ends_with("Views.cs"));

    let covered =
        il.lines.iter().filter(|line| line.offset.is_some_and(|at| (start..start + sum.length).contains(&at)));
    let of_source = il.lines.iter().filter(|line| line.source == Some(source));
    assert_eq!(covered.collect::<Vec<_>>(), of_source.clone().collect::<Vec<_>>());
    assert!(of_source.clone().count() > 5 && of_source.clone().all(|line| line.method == Some(total)));
    Ok(())
}

fn il_has_blocks_and_quoted_text() -> Result<()> {
    let (decompiler, guarded) = method("Guarded")?;
    assert_has_in_order(
        &decompiler.il(Subject::Method(guarded)),
        &[
            ".method private hidebysig static void Guarded(class [System.Runtime]System.Action action) cil managed",
            ".try",
            ".try",
            "IL_0001: callvirt instance void [System.Runtime]System.Action::Invoke()",
            "filter",
            "isinst [System.Runtime]System.IO.IOException",
            r#"ldstr "a \"quoted\"\nline""#,
            "finally",
            "endfinally",
        ],
    );
    Ok(())
}

fn a_method_comes_with_what_was_made_for_it() -> Result<()> {
    let (decompiler, countdown) = method("Countdown")?;
    let types: Vec<_> = decompiler.companions(countdown).types.iter().map(|ty| ty.name()).collect();
    assert_eq!(types, ["<Countdown>d__1", "<>c__DisplayClass1_0"]);
    let listing = csharp("Countdown", Names::Original)?;
    assert_has_in_order(&listing, &["class <>c__DisplayClass1_0", "return this.left--;", "switch (state)", "case 2:"]);
    assert_eq!(listing.to_string().matches("new <>c__DisplayClass1_0()").count(), 1);

    // The class of lambdas that capture nothing is shared by the whole type.
    let main = csharp("Main", Names::Original)?.to_string();
    assert!(main.contains("return x + 1;") && !main.contains("Unrelated"), "{main}");
    Ok(())
}

fn legal_names_replace_the_compilers() -> Result<()> {
    assert_has_in_order(&csharp("Twice", Names::Original)?, &["struct <Twice>d__2", "private int <value>5__2;"]);
    assert_has_in_order(&csharp("Twice", Names::Legal)?, &["struct _Twice_d__2", "private int _value_5__2;"]);
    Ok(())
}

fn only_tangled_flow_has_gotos() -> Result<()> {
    assert!(csharp("Tangled", Names::Original)?.gotos > 0);
    for build in [Build::Release, Build::Debug] {
        let listing = load(&compile(&fixture("Structured"), build)?)?.1.csharp(Subject::Assembly, Names::Original);
        assert_eq!(listing.gotos, 0, "{listing}");
    }
    Ok(())
}

/// Each state with its line, then each transition. A `~` marks one that skips an `await`.
fn diagram(name: &str) -> Result<String> {
    let (decompiler, method) = method(name)?;
    let diagram = decompiler.state_diagram(method).unwrap();
    let states = diagram.states.iter().map(|state| match state.kind {
        StateKind::Start | StateKind::End => format!("{:?} {}", state.kind, state.number),
        kind => format!("{kind:?} {} at {}", state.number, state.source.unwrap().span.start_line),
    });
    let arrows =
        diagram.transitions.iter().map(|it| format!("{}{}{}", it.from, if it.skips_await { '~' } else { '>' }, it.to));
    Ok(format!("{}: {}", states.collect::<Vec<_>>().join(", "), arrows.collect::<Vec<_>>().join(" ")))
}

fn diagrams_have_numbered_states() -> Result<()> {
    assert_eq!(diagram("Countdown")?, "Start 0, Yield 1 at 17, Yield 2 at 18, End -1: 0>1 0>2 1>1 1>2 2>3");
    assert_eq!(diagram("Twice")?, "Start -1, Await 0 at 23, Await 1 at 24, End -2: 0>1 0~2 0~3 1>2 1~3 2>3");
    assert_eq!(diagram("Stream")?, "Start -3, Await 0 at 30, Yield -4 at 31, End -2: 0>1 0~2 1>2 2>3");
    let (decompiler, total) = method("Total")?;
    assert_eq!(decompiler.state_diagram(total), None);
    Ok(())
}
