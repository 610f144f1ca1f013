import assert from "node:assert/strict";
import { mkdtempSync, readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type TestContext, test } from "node:test";
import { awaitBuild, built, choose, explore, line, lit, replaceLine } from "./session";

function folderWith(context: TestContext, files: Record<string, string>): string {
  const folder = mkdtempSync(join(tmpdir(), "kiln explore "));
  context.after(() => rmSync(folder, { recursive: true }));
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  return folder;
}

test("an edit changes every pane, and a line lights up its counterparts", async (context) => {
  const page = await explore(context);
  await choose(page, "Generic virtual methods");
  await page.getByRole("button", { name: "IR", exact: true }).click();
  await replaceLine(page, "operation.Apply(6, 7)", "return operation.Apply(6, 9) + Environment.ExitCode;");
  await built(page);

  await line(page, "source", "operation.Apply(6, 9)").hover();
  assert.match(await lit(page, "il"), /ldc\.i4\.s\s+9/);
  assert.match(await lit(page, "csharp"), /Apply<int>\(6, 9\)/);
  assert.match(await lit(page, "ir"), /add\(.*54/);
  assert.match(await lit(page, "cpp"), /return .*54/);
  assert.match(await lit(page, "asm"), /0x36/);
  assert.match(await page.locator(".group.lit").innerText(), /devirtualized.*Multiply\.Apply<int>/s);

  await line(page, "source", "Fold(new Add()").hover();
  await line(page, "csharp", "new Add()").waitFor();
  await line(page, "csharp", "Answer());").hover();
  assert.equal((await lit(page, "source")).trim(), "Console.WriteLine(Answer());");

  await page.getByLabel("Pass").selectOption("import");
  await built(page);
  await line(page, "source", "= new Multiply()").hover();
  assert.match(await lit(page, "ir"), /new "Multiply"/);
});

test("every example runs, and prints what it does on dotnet", async (context) => {
  const page = await explore(context);
  const titles = await page.locator("#programs option").allInnerTexts();
  assert.equal(titles.length, readdirSync("../../../samples/explorer").length);
  for (const title of titles) {
    await choose(page, title);
    await page.getByRole("button", { name: "Run" }).click();
    await awaitBuild(page, ".verdict");
    assert.match(await page.locator(".verdict").innerText(), /The outputs are the same/, title);
    assert.deepEqual(await page.locator(".ending").allInnerTexts(), ["exit code 0", "exit code 0"]);
    assert.match(await page.locator(".output").first().innerText(), /^kiln\s+[\d.]+ ms\s+exit code 0\s+\S/);
  }
});

test("a compile error shows at its line until it is mended", async (context) => {
  const page = await explore(context);
  await replaceLine(page, "yield return 100;", "yield return missing;");
  await awaitBuild(page, "#status.ready");
  assert.equal(await page.locator("#status").innerText(), "Error at line 19");
  assert.equal(await page.locator("#source .cm-lintRange-error").innerText(), "missing");
  assert.match(await page.locator(".errors").innerText(), /^iterators\.cs\(19,22\): error CS0103/m);

  await replaceLine(page, "yield return missing;", "yield return 7;");
  await built(page);
  assert.equal(await page.locator(".cm-lintRange-error").count(), 0);
  assert.ok((await page.locator(".margin .gain").count()) > 0);
});

test("a trace steps through the numbered states on the diagram", async (context) => {
  const page = await explore(context);
  await page.locator("#trace").click();
  await awaitBuild(page, "tr.current");
  assert.deepEqual(await page.locator(".state .number").allTextContents(), ["0", "1", "2", "3", "-1"]);
  const moves = await page.locator("tbody td:nth-child(3)").allInnerTexts();
  assert.deepEqual(moves.slice(0, 6), ["0 → 1", "1 → 2", "2 → 2", "2 → 2", "2 → 3", "3 → -1"]);

  await page.getByRole("button", { name: "Next" }).click();
  assert.equal(await page.locator(".state.left .number").textContent(), "1");
  assert.equal(await page.locator(".state.entered .number").textContent(), "2");
  assert.equal(await page.locator(".arrow.taken").count(), 1);
  assert.equal((await lit(page, "source")).trim(), "yield return next();");
});

test("the treemap opens an assembly and then a type", async (context) => {
  const page = await explore(context);
  await page.getByRole("button", { name: "Size" }).click();
  await page.locator('.depth-1[title^="System.Private.CoreLib:"]').click({ position: { x: 20, y: 8 } });
  await page.locator('.depth-1[title^="System.Number:"]').click({ position: { x: 20, y: 8 } });
  assert.match((await page.locator(".trail button").allInnerTexts()).join("/"), /^iterators\/System.Private.CoreLib\/System.Number · /);
});

test("the user's text stays text, and their file stays as it is", async (context) => {
  const markup = "<b id=made>bold</b>";
  const text = `\uFEFFforeach (var s in All())\r\n  Console.WriteLine(s);\r\nIEnumerable<string> All() {\r\n  yield return "${markup}";\r\n}`;
  const file = join(folderWith(context, { "<i id=made>.cs": text }), "<i id=made>.cs");
  const page = await explore(context, file);
  await replaceLine(page, "Console.WriteLine", "Console.Write(s);");
  await built(page);
  await page.getByRole("button", { name: "Run" }).click();
  await awaitBuild(page, ".verdict");
  assert.deepEqual(await page.locator(".output pre").allInnerTexts(), [markup, markup]);
  assert.equal(await page.locator("#made").count(), 0);
  assert.equal(readFileSync(file, "utf8"), text);
});

test("a project is shown with its sources", async (context) => {
  const project = `<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup><OutputType>Exe</OutputType>
    <TargetFramework>net10.0</TargetFramework></PropertyGroup></Project>`;
  const files = { "app.csproj": project, "A.cs": "System.Console.WriteLine(B.Get());", "B.cs": "class B {\n  public static int Get() => 77;\n}" };
  const page = await explore(context, folderWith(context, files));
  assert.deepEqual(await page.locator("#source .tabs button").allInnerTexts(), ["A.cs", "B.cs"]);
  await line(page, "csharp", "return 77;").hover();
  assert.match(await lit(page, "source"), /Get\(\) => 77/);
});
