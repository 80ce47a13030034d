import { BaseError } from "viem";

/** The wallet said no. Any other error that leaves the library is a bug. */
export class Refusal extends Error {}

/** The producer no longer has the body. */
export class Expired extends Refusal {
  constructor() {
    super("the reference has expired or never existed: re-run the producer's preparation tool");
  }
}

/** An error's message, without the request that viem appends to its own. */
export function describe(error: unknown): string {
  if (error instanceof BaseError) return error.details || error.shortMessage;
  return error instanceof Error ? error.message : String(error);
}
