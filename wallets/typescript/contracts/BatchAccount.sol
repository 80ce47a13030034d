// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.30;

/// The EIP-7702 delegate that runs a plan's steps as one transaction.
contract BatchAccount {
    error NotTheAccount(address caller);
    /// `step` counts from 1, as in a plan.
    error StepFailed(bytes returned, uint16 step);

    /// The wallet builds the three lists from one plan, so their lengths agree.
    function runSteps(address[] calldata targets, bytes[] calldata inputs, uint256[] calldata amounts)
        external
    {
        if (msg.sender != address(this)) revert NotTheAccount(msg.sender);
        for (uint256 i = 0; i < targets.length; i++) {
            (bool ok, bytes memory returned) = targets[i].call{value: amounts[i]}(inputs[i]);
            if (!ok) revert StepFailed(returned, uint16(i + 1));
        }
    }

    // An account with code must opt in to what a plain account receives anyway.
    receive() external payable {}

    fallback(bytes calldata) external payable returns (bytes memory) {
        // onERC721Received, onERC1155Received and onERC1155BatchReceived return their selector.
        if (msg.sig == 0x150b7a02 || msg.sig == 0xf23a6e61 || msg.sig == 0xbc197c81) {
            return abi.encode(msg.sig);
        }
        return "";
    }
}
