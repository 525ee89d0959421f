// SPDX-License-Identifier: MIT
pragma solidity ^0.8.30;

import {RegistryTest} from "./support/RegistryTest.sol";
import {ThiefHandler} from "./support/ThiefHandler.sol";

/// @dev With the operator's key, a thief gets no more than the cap in any day, and nothing while frozen.
contract SafeModuleInvariantTest is RegistryTest {
    struct FuzzSelector {
        address addr;
        bytes4[] selectors;
    }

    ThiefHandler private handler;

    function setUp() public {
        handler = new ThiefHandler();
    }

    function targetContracts() public view returns (address[] memory) {
        return _list(address(handler));
    }

    function targetSelectors() public view returns (FuzzSelector[] memory all) {
        bytes4[8] memory moves = [
            handler.pay.selector,
            handler.bundle.selector,
            handler.bundle.selector,
            handler.drawLater.selector,
            handler.forge.selector,
            handler.payWhatIsLeft.selector,
            handler.wait.selector,
            handler.govern.selector
        ];
        all = new FuzzSelector[](1);
        all[0] = FuzzSelector({addr: address(handler), selectors: new bytes4[](moves.length)});
        for (uint256 i; i < moves.length; ++i) {
            all[0].selectors[i] = moves[i];
        }
    }

    function invariant_AThiefIsHeldToTheFigure() public {
        assertLte(handler.worstDay(), 1000);
        assertEq(handler.standingAllowances(), 0);
        assertEq(handler.lostWhileFrozen(), 0);
        assertEq(handler.forgeriesLanded(), 0);
        assertEq(handler.honestRefused(), 0);
    }
}
