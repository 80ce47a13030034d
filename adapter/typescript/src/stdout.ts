// Keeps stdout for answers, since the suite would take a log line in JSON for one.

const write = process.stdout.write.bind(process.stdout);

/** From now on, `console.log` and `process.stdout.write` go to stderr. */
export function logToStderr(): void {
  process.stdout.write = process.stderr.write.bind(process.stderr);
}

/** Resolves once the line has left the process, so that an exit cannot cut it short. */
export function writeLine(line: string): Promise<void> {
  return new Promise((resolve) => {
    write(`${line}\n`, () => {
      resolve();
    });
  });
}
