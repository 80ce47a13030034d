#!/usr/bin/env node
// Starts the program from this platform's package, and ends in the same way as it does.

import { spawn } from "node:child_process";
import { createRequire } from "node:module";
import { constants } from "node:os";
import process from "node:process";

const COULD_NOT_RUN = 2;
const IS_WINDOWS = process.platform === "win32";

/**
 * @param {string} message
 * @returns {never}
 */
function fail(message) {
  process.stderr.write(`error: ${message}\n`);
  process.exit(COULD_NOT_RUN);
}

function findProgram() {
  const name = `plan-conformance-${process.platform}-${process.arch}`;
  try {
    return createRequire(import.meta.url).resolve(`${name}/plan-conformance${IS_WINDOWS ? ".exe" : ""}`);
  } catch {
    return fail(
      `the package ${name}, which holds the program, is not installed.\n` +
        "Install again without --omit=optional. If this platform has no such package, build the program with cargo.",
    );
  }
}

/**
 * Kills `pid` if this process dies first. No handler runs on SIGKILL, but a pipe closes.
 * @param {number} pid
 */
function watch(pid) {
  const script = 'read -r _; kill -s KILL "$0"';
  const shell = spawn("/bin/sh", ["-c", script, String(pid)], { stdio: ["pipe", "ignore", "ignore"], detached: true });
  return shell.on("error", () => undefined);
}

const program = spawn(findProgram(), process.argv.slice(2), { stdio: "inherit" });
program.on("error", (error) => fail(`cannot start the program: ${error.message}`));
// On Windows, Node itself ends its children when it dies.
const watcher = IS_WINDOWS || program.pid === undefined ? undefined : watch(program.pid);

for (const signal of /** @type {const} */ (["SIGINT", "SIGTERM", "SIGHUP"])) {
  // On Windows the program gets Ctrl-C from the console, and `kill` would end it at once.
  process.on(signal, () => IS_WINDOWS || program.kill(signal));
}

program.on("exit", (status, signal) => {
  watcher?.kill("SIGKILL");
  if (signal === null) process.exit(status);
  process.removeAllListeners(signal);
  process.kill(process.pid, signal);
  // Node ignores some signals.
  process.exit(128 + constants.signals[signal]);
});
