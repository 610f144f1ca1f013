// Bundles the page into ../assets, which the executable embeds. With --check, fails if those files are out of date.

import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

const { outputFiles, metafile } = await build({
  entryPoints: ["src/main.ts", "src/style.css", "src/index.html"],
  loader: { ".html": "copy" },
  outdir: "../assets",
  banner: { js: "// Built from ../page by `npm run build`. The licences of the libraries in it are in licences.txt." },
  bundle: true,
  minify: true,
  metafile: true,
  write: false,
});

const inputs = Object.keys(metafile.inputs);
const libraries = new Set(inputs.flatMap((path) => /^node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(path)?.[1] ?? []));
const licences = [...libraries].sort().map((name) => `${name}\n\n${readFileSync(`node_modules/${name}/LICENSE`, "utf8")}`);

for (const { path, text } of [...outputFiles, { path: "../assets/licences.txt", text: licences.join("\n\n") }]) {
  if (!process.argv.includes("--check")) {
    writeFileSync(path, text);
  } else if (!existsSync(path) || readFileSync(path, "utf8") !== text) {
    console.error(`${path} is out of date; run \`npm run build\` in crates/explorer/page`);
    process.exitCode = 1;
  }
}
