// SPDX-License-Identifier: MIT
pragma solidity ^0.8.30;

import {GuardHandler} from "./support/GuardHandler.sol";
import {RegistryTest} from "./support/RegistryTest.sol";

/// @dev No stranger or callee makes the account act, and a run succeeds exactly when it ends within its bounds.
contract GuardedAccountInvariantTest is RegistryTest {
    GuardHandler private handler;

    function setUp() public {
        handler = new GuardHandler();
    }

    function targetContracts() public view returns (address[] memory) {
        return _list(address(handler));
    }

    function invariant_OnlyTheWalletActsAndOnlyWithinBounds() public {
        assertEq(handler.breaches(), 0);
        assertEq(handler.falseAlarms(), 0);
        assertTrue(handler.booksBalance());
    }
}
