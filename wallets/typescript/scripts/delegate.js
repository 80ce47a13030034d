// Compiles the delegate into contracts/BatchAccount.json. With --check, fails if that file is stale.
import { readFileSync, writeFileSync } from "node:fs";
import process from "node:process";
import { URL } from "node:url";
import solc from "solc";
import * as z from "zod";

const source = new URL("../contracts/BatchAccount.sol", import.meta.url);
const artifact = new URL("../contracts/BatchAccount.json", import.meta.url);

const input = {
  language: "Solidity",
  sources: { source: { content: readFileSync(source, "utf8") } },
  settings: {
    evmVersion: "prague",
    optimizer: { enabled: true, runs: 200 },
    // Without the metadata hash, a change of comment leaves the bytecode alone.
    metadata: { appendCBOR: false },
    outputSelection: { source: { BatchAccount: ["evm.deployedBytecode.object"] } },
  },
};
const compiler = /** @type {{ compile(input: string): string }} */ (solc);
const output = compiler.compile(JSON.stringify(input));

const contract = z.object({
  evm: z.object({ deployedBytecode: z.object({ object: z.string() }) }),
});
const compiled = z
  .object({ contracts: z.object({ source: z.object({ BatchAccount: contract }) }) })
  .safeParse(JSON.parse(output));
if (!compiled.success) throw new Error(`solc failed: ${output}`);

const code = `0x${compiled.data.contracts.source.BatchAccount.evm.deployedBytecode.object}`;
const text = `${JSON.stringify({ code }, null, 2)}\n`;
if (!process.argv.includes("--check")) {
  writeFileSync(artifact, text);
} else if (readFileSync(artifact, "utf8") !== text) {
  process.stderr.write("contracts/BatchAccount.json is stale: run `npm run delegate`\n");
  process.exitCode = 1;
}
