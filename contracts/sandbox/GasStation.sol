// SPDX-License-Identifier: MIT
pragma solidity ^0.8.28;

import {GasStationDelegate} from "./GasStationDelegate.sol";

/// @title The sandbox's stand-in for the gas station behind KeeperHub's sponsored sends
/// @notice A relayer calls this and pays the gas. For local chains only.
contract GasStation {
    /// @notice The wallet's code does not point at this station's delegate.
    error NotDelegated();

    address private immutable DELEGATE;

    constructor(address delegate) {
        DELEGATE = delegate;
    }

    /// @notice Hands a signed call to `wallet`, which checks the signature and makes the call.
    function execute(address payable wallet, address to, uint256 value, bytes calldata payload) external {
        if (keccak256(wallet.code) != keccak256(abi.encodePacked(hex"ef0100", DELEGATE))) {
            revert NotDelegated();
        }
        GasStationDelegate(wallet).execute(to, value, payload);
    }
}
