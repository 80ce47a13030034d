import { describe, fieldsOf } from "./thrown.js";

/** The wallet said no. Pass on its own message: some cases look at it. */
export class Refusal extends Error {
  override readonly name = "Refusal";
  /** The code of the wallet's error, such as 4001. */
  readonly code: number | undefined;
  /** The cause, where the protocol has a word for it. */
  readonly reason: "expired" | "reserved_kind" | "digest_mismatch" | undefined;

  constructor(message: string, options: { code?: number; reason?: Refusal["reason"] } = {}) {
    super(message);
    this.code = options.code;
    this.reason = options.reason;
  }

  /** Takes anything that a wallet threw as its refusal, with its code and its whole message. */
  static from(error: unknown): Refusal {
    if (error instanceof Refusal) return error;
    // Only the outermost code counts, since an app sees that one.
    const { code } = fieldsOf(error);
    return new Refusal(describe(error), { code: Number.isSafeInteger(code) ? Number(code) : undefined });
  }
}
