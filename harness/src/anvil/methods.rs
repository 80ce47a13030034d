//! The JSON-RPC methods that the proxy offers.

pub(super) const SEND: &str = "eth_sendRawTransaction";
/// EIP-7966: it answers with the receipt.
pub(super) const SEND_SYNC: &str = "eth_sendRawTransactionSync";

/// Those that anvil answers, since a public node offers them too.
pub(super) const PUBLIC: &[&str] = &[
    "debug_traceCall",
    "debug_traceTransaction",
    "eth_blobBaseFee",
    "eth_blockNumber",
    "eth_call",
    "eth_chainId",
    "eth_config",
    "eth_createAccessList",
    "eth_estimateGas",
    "eth_feeHistory",
    "eth_fillTransaction",
    "eth_gasPrice",
    "eth_getAccount",
    "eth_getAccountInfo",
    "eth_getBalance",
    "eth_getBlockByHash",
    "eth_getBlockByNumber",
    "eth_getBlockReceipts",
    "eth_getBlockTransactionCountByHash",
    "eth_getBlockTransactionCountByNumber",
    "eth_getCode",
    "eth_getFilterChanges",
    "eth_getFilterLogs",
    "eth_getLogs",
    "eth_getProof",
    "eth_getRawTransactionByHash",
    "eth_getStorageAt",
    "eth_getTransactionByBlockHashAndIndex",
    "eth_getTransactionByBlockNumberAndIndex",
    "eth_getTransactionByHash",
    "eth_getTransactionBySenderAndNonce",
    "eth_getTransactionCount",
    "eth_getTransactionReceipt",
    "eth_getUncleCountByBlockHash",
    "eth_getUncleCountByBlockNumber",
    "eth_maxPriorityFeePerGas",
    "eth_newBlockFilter",
    "eth_newFilter",
    "eth_newPendingTransactionFilter",
    "eth_protocolVersion",
    "eth_simulateV1",
    "eth_syncing",
    "eth_uninstallFilter",
    "net_listening",
    "net_version",
    "trace_transaction",
    "txpool_content",
    "txpool_status",
    "web3_clientVersion",
    "web3_sha3",
];

/// Those that run a call which is not in a block.
pub(super) const RUN_CALLS: &[&str] = &[
    "debug_traceCall",
    "eth_call",
    "eth_createAccessList",
    "eth_estimateGas",
    "eth_fillTransaction",
    "eth_simulateV1",
];

pub(super) fn is_broadcast(method: &str) -> bool {
    [SEND, SEND_SYNC].contains(&method)
}
