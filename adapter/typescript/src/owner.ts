// Turns a wallet's questions to its owner into `queued` and `review`.

import { AsyncLocalStorage } from "node:async_hooks";
import type { Accepted, Queued, Review, Sent } from "./messages.js";
import { Refusal } from "./refusal.js";

type Ending = Sent | Accepted;

/** The request in whose asynchronous flow the code runs. */
const flow = new AsyncLocalStorage<Request>();

/** The owner of one connection. */
export class Owner {
  private readonly requests: Request[] = [];
  private readonly reviews = new Map<string, { request: Request; ending: Promise<Ending> }>();
  /** The request that the suite has last sent or reviewed. */
  private latest?: Request;
  private hasLeft = false;

  /** Starts a request, and gives its ending, or `queued` if the wallet asks first. */
  async start(send: (ask: () => Promise<boolean>) => Promise<Ending>): Promise<Ending | Queued> {
    const request = new Request();
    this.requests.push(request);
    this.latest = request;
    const ending = flow.run(request, send, () => request.ask()).finally(() => {
      request.hasEnded = true;
    });
    const ended = await Promise.race([ending, request.asked.promise]);
    if (ended) return ended;
    const review = `r${this.requests.length}`;
    this.reviews.set(review, { request, ending });
    return { outcome: "queued", review };
  }

  /** A question that does not say which request it is about. */
  ask(): Promise<boolean> {
    if (this.hasLeft) return Promise.resolve(false);
    return this.subject()?.ask() ?? Promise.resolve(false);
  }

  /** Passes the decision on, and gives what the request ends in. */
  review({ review, decision }: Review): Promise<Ending> {
    const open = this.reviews.get(review);
    if (!open) throw new Refusal(`the review ${review} is unknown, or already answered`);
    this.reviews.delete(review);
    this.latest = open.request;
    open.request.decision.resolve(decision === "approve");
    return open.ending;
  }

  pendingReviews(): string[] {
    return [...this.reviews.keys()];
  }

  /** Says no to every open question, and to all later ones. */
  leave(): void {
    this.hasLeft = true;
    for (const request of this.requests) request.decision.resolve(false);
  }

  private subject(): Request | undefined {
    const own = flow.getStore();
    // The question comes from a listener or a timer that no request of this connection started.
    if (!own || !this.requests.includes(own)) return this.latest;
    // A worker keeps the flow of the request that started it. The approval of that request must
    // not pass to a new one, or the suite would blame the wallet for signing without consent.
    const isNew = this.latest && !this.latest.wasAsked && !this.latest.hasEnded;
    if (own.hasEnded && isNew) own.startedWorker = true;
    return own.startedWorker ? this.latest : own;
  }
}

/** One `calls_send`. All questions about it share one decision. */
class Request {
  readonly asked = deferred<undefined>();
  readonly decision = deferred<boolean>();
  wasAsked = false;
  hasEnded = false;
  /** Whether its flow also serves other requests. */
  startedWorker = false;

  ask(): Promise<boolean> {
    this.wasAsked = true;
    this.asked.resolve(undefined);
    return this.decision.promise;
  }
}

/** `Promise.withResolvers`, which Node 20 lacks. */
function deferred<T>(): { promise: Promise<T>; resolve: (value: T) => void } {
  let resolve!: (value: T) => void;
  const promise = new Promise<T>((given) => (resolve = given));
  return { promise, resolve };
}
