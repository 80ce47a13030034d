// Reads what was thrown, which need not be an `Error`.

import { inspect } from "node:util";

/** Where libraries keep more about an error: the language, viem, ethers and JSON-RPC. */
const INNER = ["details", "data", "cause", "error", "originalError"];
/** Ends a chain of causes that loops. */
const MAX_DEPTH = 8;

export function fieldsOf(value: unknown): Record<string, unknown> {
  return typeof value === "object" && value !== null ? (value as Record<string, unknown>) : {};
}

/** The message of an error, followed by those of its causes that say something new. */
export function describe(error: unknown): string {
  const whole = messages(error, MAX_DEPTH).reduce((text, next) => {
    if (text.includes(next)) return text;
    return text ? `${text}: ${next}` : next;
  }, "");
  return whole || inspect(error);
}

function messages(value: unknown, depth: number): string[] {
  if (typeof value === "string") return [value];
  if (depth === 0 || typeof value !== "object") return [];
  const fields = fieldsOf(value);
  const several: unknown[] = value instanceof AggregateError ? value.errors : [];
  const parts = [fields.message, ...INNER.map((name) => fields[name]), ...several];
  return parts.flatMap((part) => messages(part, depth - 1));
}
