import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { fileURLToPath } from "node:url";

// This file runs only as a part of NAME/dist/adapter.js.
const folder = new URL("..", import.meta.url);

/** What `hello` says about an installed package. `remarks` tell the reader what was glued. */
export function identity(name: string, remarks: string[]) {
  const repeat = `Repeat this run with: scripts/run-outside ${basename(fileURLToPath(folder))}`;
  return { name, version: installedVersion(name), remarks: [...remarks, repeat] };
}

/** A package's name and installed version, for a remark. */
export function installed(name: string): string {
  return `${name} ${installedVersion(name)}`;
}

// Not through `import`, since many packages do not export their manifest.
function installedVersion(name: string): string {
  const manifest = readFileSync(new URL(`node_modules/${name}/package.json`, folder), "utf8");
  return (JSON.parse(manifest) as { version: string }).version;
}
