// SPDX-License-Identifier: MIT
pragma solidity ^0.8.30;

import {FreezeSwitch} from "../../contracts/FreezeSwitch.sol";
import {Governed} from "../../contracts/Governed.sol";
import {RegistryTest} from "./support/RegistryTest.sol";

abstract contract FreezeSwitchTest is RegistryTest {
    FreezeSwitch internal registry = new FreezeSwitch(OWNER, GUARDIAN);

    function _affirm(address[] memory authorities, uint64 freezesSeen) internal {
        vm.prank(OWNER);
        registry.affirm(WALLET, authorities, STORE, freezesSeen);
    }

    function _freeze(string memory reason) internal {
        vm.prank(GUARDIAN);
        registry.freeze(WALLET, reason);
    }
}

contract FreezeTest is FreezeSwitchTest {
    function setUp() public {
        _affirm(_list(NO_CODE, DELEGATE), 0);
    }

    function testFuzz_GuardianOrOwnerFreezes(bool byOwner) public {
        address caller = byOwner ? OWNER : GUARDIAN;
        vm.expectEmit(address(registry));
        emit FreezeSwitch.Frozen(WALLET, caller, 1, "leak");
        vm.prank(caller);
        registry.freeze(WALLET, "leak");

        assertTrue(registry.isFrozen(WALLET));
        assertTrue(registry.stateOf(WALLET).flagged);
        assertEq(registry.stateOf(WALLET).authorities, _list(NO_CODE, DELEGATE));
    }

    function test_HoldsUnderEveryAcceptedAuthority() public {
        _freeze("leak");
        _setAuthority(WALLET, DELEGATE);
        assertTrue(registry.isFrozen(WALLET));
    }

    function test_CountsEveryFreezeAndKeepsTheNewestReason() public {
        _freeze("first");
        _freeze("second");
        assertEq(registry.stateOf(WALLET).freezeCount, uint256(2));
        assertEq(registry.stateOf(WALLET).reason, "second");
    }

    function test_LeavesOtherWalletsAlone() public {
        vm.prank(GUARDIAN);
        registry.freeze(STRANGER, "leak");
        assertFalse(registry.isFrozen(WALLET));
    }

    function test_BoundsTheReason() public {
        _freeze(string(new bytes(256)));
        vm.expectRevert(abi.encodeWithSelector(FreezeSwitch.ReasonTooLong.selector, 257, 256));
        _freeze(string(new bytes(257)));
    }

    function testFuzz_NobodyElseFreezes(address caller) public {
        vm.assume(caller != OWNER && caller != GUARDIAN);
        _expectNotGuardianOrOwner(caller);
        vm.prank(caller);
        registry.freeze(WALLET, "");
    }
}

contract AffirmTest is FreezeSwitchTest {
    function test_ClearsTheFreezeAndStartsAnEpoch() public {
        _freeze("leak");
        vm.roll(70);
        vm.warp(900);
        vm.expectEmit(address(registry));
        emit FreezeSwitch.Affirmed(WALLET, 1, STORE, _list(NO_CODE));
        _affirm(_list(NO_CODE), 1);

        FreezeSwitch.WalletState memory expected = FreezeSwitch.WalletState({
            flagged: false,
            epoch: 1,
            freezeCount: 1,
            affirmedBlock: 70,
            affirmedAt: 900,
            storeId: STORE,
            reason: "",
            authorities: _list(NO_CODE)
        });
        assertEq(abi.encode(registry.stateOf(WALLET)), abi.encode(expected));
        assertFalse(registry.isFrozen(WALLET));
    }

    function test_KeepsEveryEpoch() public {
        vm.roll(5);
        _affirm(_list(NO_CODE), 0);
        vm.roll(9);
        vm.prank(OWNER);
        registry.affirm(WALLET, _list(NO_CODE), keccak256("next"), 0);

        FreezeSwitch.Affirmation[] memory epochs = registry.affirmationsOf(WALLET);
        assertEq(epochs.length, 2);
        assertEq(registry.stateOf(WALLET).epoch, uint256(2));
        assertEq(abi.encode(epochs[0], epochs[1]), abi.encode(STORE, 5, keccak256("next"), 9));
    }

    function test_ReplacesTheAuthorities() public {
        _affirm(_list(NO_CODE, OTHER_DELEGATE), 0);
        _affirm(_list(DELEGATE), 0);
        assertEq(registry.stateOf(WALLET).authorities, _list(DELEGATE));
        assertTrue(registry.isFrozen(WALLET));
        _setAuthority(WALLET, OTHER_DELEGATE);
        assertTrue(registry.isFrozen(WALLET));
    }

    function testFuzz_MustAnswerTheNewestFreeze(uint64 seen) public {
        vm.assume(seen != 2);
        _freeze("first");
        _freeze("second");
        vm.expectRevert(abi.encodeWithSelector(FreezeSwitch.StaleAffirmation.selector, seen, 2));
        _affirm(_list(NO_CODE), seen);
    }

    function test_BoundsTheAuthorities() public {
        _affirm(_distinct(16), 0);
        vm.expectRevert(abi.encodeWithSelector(FreezeSwitch.BadAuthorityCount.selector, 17, 16));
        _affirm(_distinct(17), 0);
        vm.expectRevert(abi.encodeWithSelector(FreezeSwitch.BadAuthorityCount.selector, 0, 16));
        _affirm(_distinct(0), 0);
    }

    function test_RejectsADuplicate() public {
        vm.expectRevert(abi.encodeWithSelector(FreezeSwitch.DuplicateAuthority.selector, DELEGATE));
        _affirm(_list(DELEGATE, DELEGATE), 0);
    }

    function test_RejectsAZeroStore() public {
        vm.expectRevert(FreezeSwitch.ZeroStoreId.selector);
        vm.prank(OWNER);
        registry.affirm(WALLET, _list(NO_CODE), 0, 0);
    }

    function test_RejectsTheOwnerAsWallet() public {
        vm.expectRevert(abi.encodeWithSelector(Governed.WalletIsOwner.selector, OWNER));
        vm.prank(OWNER);
        registry.affirm(OWNER, _list(NO_CODE), STORE, 0);
    }

    function testFuzz_OnlyTheOwnerAffirms(address caller) public {
        vm.assume(caller != OWNER);
        _expectNotOwner(caller);
        vm.prank(caller);
        registry.affirm(WALLET, _list(NO_CODE), STORE, 0);
    }

    function _distinct(uint160 count) private pure returns (address[] memory list) {
        list = new address[](count);
        for (uint160 i; i < count; ++i) {
            list[i] = address(i);
        }
    }
}

/// @dev A cheatcode newer than `@prb/test`.
interface DelegationVm {
    function signAndAttachDelegation(address implementation, uint256 privateKey) external;
}

contract IsFrozenTest is FreezeSwitchTest {
    function testFuzz_UnaffirmedWalletIsFrozen(address wallet) public {
        assertTrue(registry.isFrozen(wallet));
    }

    function test_FundingDoesNotFreeze() public {
        _affirm(_list(NO_CODE), 0);
        vm.deal(WALLET, 1 ether);
        assertFalse(registry.isFrozen(WALLET));
    }

    function testFuzz_OnlyTheAcceptedAuthorityPasses(address accepted, address other) public {
        vm.assume(accepted != other);
        _affirm(_list(accepted), 0);
        _setAuthority(WALLET, accepted);
        assertFalse(registry.isFrozen(WALLET));
        _setAuthority(WALLET, other);
        assertTrue(registry.isFrozen(WALLET));
    }

    function test_SignedDelegationFreezesInItsOwnTransaction() public {
        uint256 key = 0xA11CE;
        address wallet = vm.addr(key);
        vm.prank(OWNER);
        registry.affirm(wallet, _list(NO_CODE), STORE, 0);
        assertFalse(registry.isFrozen(wallet));

        DelegationVm(address(vm)).signAndAttachDelegation(DELEGATE, key);
        assertTrue(registry.isFrozen(wallet));
        assertFalse(registry.stateOf(wallet).flagged);
    }

    function testFuzz_LookalikeDesignatorIsFrozen(bytes3 prefix) public {
        // No code but a designator can start with 0xef (EIP-3541).
        vm.assume(prefix[0] != 0xef);
        _affirm(_list(NO_CODE, DELEGATE), 0);
        vm.etch(WALLET, abi.encodePacked(prefix, DELEGATE));
        assertTrue(registry.isFrozen(WALLET));
    }

    function testFuzz_ContractCodeIsFrozen(bytes calldata code) public {
        _affirm(_list(NO_CODE, DELEGATE), 0);
        vm.etch(WALLET, abi.encodePacked(hex"00", code));
        assertTrue(registry.isFrozen(WALLET));
    }

    function test_DesignatorOfZeroIsNotNoCode() public {
        _affirm(_list(NO_CODE), 0);
        vm.etch(WALLET, abi.encodePacked(hex"ef0100", address(0)));
        assertTrue(registry.isFrozen(WALLET));
    }

    function test_WalletThatBecomesOwnerIsFrozen() public {
        _affirm(_list(NO_CODE), 0);
        vm.prank(OWNER);
        registry.transferOwnership(WALLET);
        vm.prank(WALLET);
        registry.acceptOwnership();
        assertTrue(registry.isFrozen(WALLET));
    }
}
