// SPDX-License-Identifier: MIT
pragma solidity ^0.8.28;

import {LibCall} from "solady/utils/LibCall.sol";

/// @title The sandbox's stand-in for a Safe that a KeeperHub organisation routes its writes through
/// @notice The target sees this contract as the caller, and value leaves its balance. For local chains only.
contract GasStationSafe {
    /// @notice Only the organisation's wallet may call.
    error NotSigner();

    address private immutable SIGNER;

    constructor(address signer) {
        SIGNER = signer;
    }

    /// @notice Makes a call from this account.
    function execute(address to, uint256 value, bytes calldata data) external {
        if (msg.sender != SIGNER) revert NotSigner();
        (bool success, bytes memory result) = to.call{value: value}(data);
        if (!success) LibCall.bubbleUpRevert(result);
    }
}
