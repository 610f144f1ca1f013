//! Training runs, and the profiles that they leave.

use super::{Folder, HELLO, fails, messages_of, succeeds};
use std::fs;
use std::process::Command;

/// Six classes are more than the optimiser guesses at without a profile.
const SHAPES: &str = r#"
Shape[] all = [new A(), new B(), new C(), new D(), new E(), new F()];
var shapes = new Shape[1000];
for (int i = 0; i < shapes.Length; i++) shapes[i] = all[i < all.Length ? i : args[0].Length];
Console.WriteLine(Shape.Sum(shapes));

abstract class Shape
{
    public abstract int Sides();

    [System.Runtime.CompilerServices.MethodImpl(System.Runtime.CompilerServices.MethodImplOptions.NoInlining)]
    public static int Sum(Shape[] shapes) { int sum = 0; foreach (var shape in shapes) sum += shape.Sides(); return sum; }
}
class A : Shape { public override int Sides() => 101; }
class B : Shape { public override int Sides() => 102; }
class C : Shape { public override int Sides() => 103; }
class D : Shape { public override int Sides() => 104; }
class E : Shape { public override int Sides() => 105; }
class F : Shape { public override int Sides() => 106; }
"#;

#[test]
fn a_saved_profile_guides_a_build_after_an_edit_and_other_inputs_still_work() {
    let folder = Folder::with(&[("shapes.cs", SHAPES)]);
    let train = ["build", "shapes.cs", "--pgo", "--save-profile", "my profile", "--", "four"];
    assert_eq!(succeeds(&mut folder.kiln(&train)), "104991\n");
    assert_eq!(succeeds(Command::new(folder.path("shapes")).arg("1")), "102009\n");

    folder.write("shapes.cs", SHAPES.replace("105", "777").replace("class A", "class G { }\nclass A"));
    let show = ["show", "shapes.cs", "--method", "Shape.Sum", "--as", "cpp"];
    assert!(!succeeds(&mut folder.kiln(&show)).contains("777"));
    let guided = succeeds(folder.kiln(&show).args(["--profile", "my profile"]));
    assert!(guided.contains("777") && !guided.contains("102"), "{guided}");
}

#[test]
fn what_is_no_profile_is_refused_and_never_overwritten() {
    let folder = Folder::with(&[("app.cs", HELLO), ("notes.txt", "mine"), ("new.profile", "{\"kiln_profile\": 99}")]);
    fails(&mut folder.kiln(&["build", "app.cs", "--profile", "notes.txt"]), &["notes.txt", "not a profile"]);
    fails(&mut folder.kiln(&["build", "app.cs", "--profile", "new.profile"]), &["new.profile", "format 99"]);
    fails(&mut folder.kiln(&["build", "app.cs", "--pgo", "--save-profile", "app.cs"]), &["app.cs"]);
    fails(&mut folder.kiln(&["build", "app.cs", "--pgo", "--lib"]), &["--save-profile"]);
    assert_eq!(fs::read_to_string(folder.path("app.cs")).unwrap(), HELLO);
}

#[test]
#[ignore = "cargo xtask shipping"]
fn a_training_run_may_be_stopped_but_may_not_fail() {
    let program = "if (args.Length == 0) return 3; Console.WriteLine(\"serving\"); kill(Environment.ProcessId, 15); \
        Thread.Sleep(-1); return 0; [System.Runtime.InteropServices.DllImport(\"libc\")] static extern int kill(int process, int signal);";
    let folder = Folder::with(&[("server.cs", program)]);
    let train = ["build", "server.cs", "--pgo", "--save-profile", "profile"];
    fails(&mut folder.kiln(&train), &["the training run failed", "3"]);
    assert!(!folder.path("profile").exists() && !folder.path("server").exists());
    assert_eq!(succeeds(folder.kiln(&train).args(["--", "serve"])), "serving\n");
    assert!(fs::read_to_string(folder.path("profile")).unwrap().contains("<Main>$"));
}

#[test]
#[ignore = "cargo xtask shipping"]
fn what_the_training_run_interpreted_is_compiled() {
    let program = "var type = typeof(Cell<>).MakeGenericType(Type.GetType(args[0])!); Console.WriteLine(Activator.CreateInstance(type)); \
        class Cell<T> { public override string ToString() => $\"{default(T)} in a cell\"; }";
    let folder = Folder::with(&[("cells.cs", program)]);
    let interprets_cell = |options: &[&str]| {
        succeeds(folder.kiln(&["build", "cells.cs"]).args(options));
        messages_of(Command::new(folder.path("cells")).arg("System.UInt16").env("KILN_INTERPRETED", "1"))
            .contains("Cell<")
    };
    assert!(interprets_cell(&[]));
    assert!(!interprets_cell(&["--pgo", "--", "System.UInt16"]));
}
