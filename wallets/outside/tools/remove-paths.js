// Prints a result file without this machine's folders, which stack traces and messages hold.
// Usage: node remove-paths.js RESULT FOLDER...

import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

const [result = "", ...folders] = process.argv.slice(2);
let text = readFileSync(result, "utf8");
for (const folder of folders) {
  // Node names an ES module by its URL, in which some characters are escaped.
  for (const spelling of [pathToFileURL(folder).href, JSON.stringify(folder).slice(1, -1)]) {
    text = text.replaceAll(`${spelling}/`, "");
  }
}
process.stdout.write(text);
