import type { RpcTransactionReceipt } from "viem";
import type { Call } from "./params.js";
import { NotSent, type Sender } from "./sender.js";

const STATUS = { pending: 100, confirmed: 200, notIncluded: 400, reverted: 500, partlyReverted: 600 };

/** The calls of one request. Each is mined before the next is signed, and a failure ends the batch. */
export class Batch {
  status = STATUS.pending;
  receipts: ReturnType<typeof shorten>[] = [];

  constructor(sender: Sender, calls: Call[]) {
    // Any other error leaves the fate of a call open, so the status must stay pending.
    this.run(sender, calls).catch((error: unknown) => {
      if (!sender.isClosed) console.error(error);
    });
  }

  private async run(sender: Sender, calls: Call[]): Promise<void> {
    for (const [index, call] of calls.entries()) {
      try {
        const receipt = await sender.send(call);
        this.receipts = [...this.receipts, shorten(receipt)];
        if (receipt.status === "0x1") continue;
        this.status = index === 0 ? STATUS.reverted : STATUS.partlyReverted;
      } catch (error) {
        if (!(error instanceof NotSent)) throw error;
        console.error(`call ${index} was not sent: ${error.message}`);
        this.status = index === 0 ? STATUS.notIncluded : STATUS.partlyReverted;
      }
      return;
    }
    this.status = STATUS.confirmed;
  }
}

/** The part of a receipt that EIP-5792 names. */
function shorten({ logs, status, blockHash, blockNumber, gasUsed, transactionHash }: RpcTransactionReceipt) {
  const shortLogs = logs.map(({ address, data, topics }) => ({ address, data, topics }));
  return { logs: shortLogs, status, blockHash, blockNumber, gasUsed, transactionHash };
}
