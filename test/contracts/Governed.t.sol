// SPDX-License-Identifier: MIT
pragma solidity ^0.8.30;

import {Ownable} from "@openzeppelin/contracts/access/Ownable.sol";
import {FreezeSwitch} from "../../contracts/FreezeSwitch.sol";
import {Governed} from "../../contracts/Governed.sol";
import {RegistryTest} from "./support/RegistryTest.sol";

contract GovernedTest is RegistryTest {
    FreezeSwitch private registry = new FreezeSwitch(OWNER, GUARDIAN);

    function test_StartsWithBothRoles() public {
        assertEq(registry.owner(), OWNER);
        assertEq(registry.guardian(), GUARDIAN);
        assertEq(registry.guardianHistory(), _list(GUARDIAN));
    }

    function test_NeedsAnOwner() public {
        vm.expectRevert(abi.encodeWithSelector(Ownable.OwnableInvalidOwner.selector, address(0)));
        new FreezeSwitch(address(0), GUARDIAN);
    }

    function test_WithoutAGuardianZeroHasNoRole() public {
        registry = new FreezeSwitch(OWNER, address(0));
        assertEq(registry.guardianHistory().length, 0);

        _expectNotGuardianOrOwner(address(0));
        vm.prank(address(0));
        registry.freeze(WALLET, "");
    }

    function test_ReplacedGuardianLosesTheRole() public {
        vm.expectEmit(address(registry));
        emit Governed.GuardianSet(GUARDIAN, STRANGER);
        vm.prank(OWNER);
        registry.setGuardian(STRANGER);

        vm.prank(STRANGER);
        registry.freeze(WALLET, "");
        _expectNotGuardianOrOwner(GUARDIAN);
        vm.prank(GUARDIAN);
        registry.freeze(WALLET, "");
    }

    function test_HistoryListsEachGuardianOnce() public {
        vm.startPrank(OWNER);
        registry.setGuardian(STRANGER);
        registry.setGuardian(address(0));
        registry.setGuardian(GUARDIAN);
        assertEq(registry.guardianHistory(), _list(GUARDIAN, STRANGER));
    }

    function test_GuardianCannotNameASuccessor() public {
        _expectNotOwner(GUARDIAN);
        vm.prank(GUARDIAN);
        registry.setGuardian(STRANGER);
    }

    function test_OwnerCannotRenounce() public {
        vm.expectRevert(Governed.RenouncingDisabled.selector);
        vm.prank(OWNER);
        registry.renounceOwnership();
    }

    function test_OwnershipMovesOnlyWhenTheNomineeAccepts() public {
        vm.prank(OWNER);
        registry.transferOwnership(STRANGER);
        assertEq(registry.owner(), OWNER);

        _expectNotOwner(GUARDIAN);
        vm.prank(GUARDIAN);
        registry.acceptOwnership();

        vm.prank(STRANGER);
        registry.acceptOwnership();
        assertEq(registry.owner(), STRANGER);
    }
}
