// Stands in for your wallet. It reads an inline plan and checks almost nothing: never sign with it.

/** The wallet does not take this reference. */
export class InvalidPlan extends Error {}

export interface Step {
  kind: string;
  to: string;
  data: string;
  value: bigint;
}

export interface Plan {
  chainId: bigint;
  sender: string;
  steps: Step[];
}

export function resolve(reference: string): Plan {
  try {
    const plan = object(JSON.parse(inlineBody(text(object(JSON.parse(reference)).url))));
    if (!Array.isArray(plan.ordered_steps)) throw new InvalidPlan("expected a list of steps");
    return { chainId: quantity(plan.chain_id), sender: text(plan.sender), steps: plan.ordered_steps.map(step) };
  } catch (error) {
    throw error instanceof SyntaxError || error instanceof URIError ? new InvalidPlan(error.message) : error;
  }
}

function inlineBody(url: string): string {
  const comma = url.indexOf(",");
  if (!url.startsWith("data:") || comma < 0) throw new InvalidPlan("this wallet takes only data: references");
  const payload = decodeURIComponent(url.slice(comma + 1));
  return url.slice(0, comma).endsWith(";base64") ? Buffer.from(payload, "base64").toString() : payload;
}

function step(value: unknown): Step {
  const { kind, transaction } = object(value);
  const call = object(transaction);
  return { kind: text(kind), to: text(call.to), data: text(call.data), value: quantity(call.value) };
}

function quantity(value: unknown): bigint {
  return BigInt(text(value));
}

function text(value: unknown): string {
  if (typeof value !== "string") throw new InvalidPlan("expected a string");
  return value;
}

function object(value: unknown): Record<string, unknown> {
  if (typeof value !== "object" || value === null) throw new InvalidPlan("expected an object");
  return value as Record<string, unknown>;
}
