// Connects a wallet to plan-conformance. It calls the wallet, and checks nothing itself.

import { Refusal, serve } from "plan-conformance/adapter";
import { InvalidPlan, resolve } from "./wallet.mjs";

await serve(
  {
    // Add "fetch" when the wallet takes https references.
    hello: () => ({ name: "my-wallet", version: "0.1.0", profiles: ["plan"] }),

    resolve({ reference }) {
      const plan = resolve(reference);
      // Give the values that the wallet parsed. The suite compares them with what it sent.
      const steps = plan.steps.map((step) => ({ ...step, value: step.value.toString() }));
      return { plan: { chain_id: plan.chainId.toString(), sender: plan.sender, steps } };
    },
  },
  // Only the wallet's own "no" is a refusal.
  { asRefusal: (error) => (error instanceof InvalidPlan ? Refusal.from(error) : undefined) },
);
