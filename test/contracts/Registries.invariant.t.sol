// SPDX-License-Identifier: MIT
pragma solidity ^0.8.30;

import {AuditAnchor} from "../../contracts/AuditAnchor.sol";
import {FreezeSwitch} from "../../contracts/FreezeSwitch.sol";
import {Governed} from "../../contracts/Governed.sol";
import {RegistryHandler} from "./support/RegistryHandler.sol";
import {RegistryTest} from "./support/RegistryTest.sol";

/// @dev No sequence of calls by the wallet, the guardian or a stranger loosens anything.
contract RegistriesInvariantTest is RegistryTest {
    struct FuzzSelector {
        address addr;
        bytes4[] selectors;
    }

    RegistryHandler private handler;

    function setUp() public {
        handler = new RegistryHandler();
    }

    function targetContracts() public view returns (address[] memory) {
        return _list(address(handler));
    }

    /// @dev The handler inherits `failed()`, which is no action.
    function excludeSelectors() public view returns (FuzzSelector[] memory excluded) {
        excluded = new FuzzSelector[](1);
        excluded[0] = FuzzSelector({addr: address(handler), selectors: new bytes4[](1)});
        excluded[0].selectors[0] = handler.failed.selector;
    }

    function invariant_OnlyTheOwnerEndsAFreeze() public {
        FreezeSwitch registry = handler.freezeSwitch();
        bool frozen = handler.flagged() || handler.epoch() == 0 || handler.current() != handler.accepted();
        assertEq(registry.isFrozen(WALLET), frozen);

        FreezeSwitch.WalletState memory state = registry.stateOf(WALLET);
        assertEq(state.flagged, handler.flagged());
        assertEq(state.epoch, uint256(handler.epoch()));
        assertEq(state.freezeCount, uint256(handler.freezes()));
    }

    function invariant_OnlyTheOwnerChangesThePolicy() public {
        (bytes32 digest, uint256 version, uint256 lowerings) = handler.policyRegistry().policyOf(WALLET);
        assertEq(digest, handler.version() == 0 ? bytes32(0) : DIGEST);
        assertEq(version, handler.version());
        assertEq(lowerings, handler.lowerings());
    }

    function invariant_OnlyTheOwnerRaisesACap() public {
        for (uint8 i; i < 2; ++i) {
            (uint256 perSpender, uint256 aggregate) = handler.policyRegistry().capOf(WALLET, handler.token(i));
            (, uint256 expectedPerSpender, uint256 expectedAggregate) = handler.ceiling(handler.token(i));
            assertEq(perSpender, expectedPerSpender);
            assertEq(aggregate, expectedAggregate);
        }
    }

    function invariant_RolesStayPut() public {
        Governed[2] memory registries = [Governed(handler.freezeSwitch()), handler.policyRegistry()];
        for (uint256 i; i < 2; ++i) {
            assertEq(registries[i].owner(), OWNER);
            assertEq(registries[i].pendingOwner(), address(0));
            assertEq(registries[i].guardian(), GUARDIAN);
        }
    }

    function invariant_EachAuthorOnlyAppendsToItsOwnHeads() public {
        // Six seeds reach every pair of three actors and two keys.
        for (uint8 seed; seed < 6; ++seed) {
            (address author, bytes32 key) = (handler.actor(seed), handler.key(seed));
            bytes32[] memory expected = handler.anchored(author, key);
            AuditAnchor.Head[] memory heads = handler.auditAnchor().heads(author, key, 0, type(uint256).max);
            assertEq(heads.length, expected.length);
            for (uint256 i; i < heads.length; ++i) {
                assertEq(heads[i].digest, expected[i]);
            }
        }
    }
}
