// SPDX-License-Identifier: MIT
pragma solidity ^0.8.30;

import {Governed} from "../../contracts/Governed.sol";
import {PolicyRegistry} from "../../contracts/PolicyRegistry.sol";
import {RegistryTest} from "./support/RegistryTest.sol";

abstract contract PolicyRegistryTest is RegistryTest {
    address internal constant TOKEN = address(0x7001);
    address internal constant OTHER_TOKEN = address(0x7002);

    PolicyRegistry internal registry = new PolicyRegistry(OWNER, GUARDIAN);

    function setUp() public {
        _setPolicy(_caps(_list(TOKEN)), 0);
    }

    function _setPolicy(PolicyRegistry.Cap[] memory caps, uint64 loweringsSeen) internal {
        vm.prank(OWNER);
        registry.setPolicy(WALLET, DIGEST, caps, loweringsSeen);
    }

    function _lower(address token, uint256 perSpender, uint256 aggregate) internal {
        vm.prank(GUARDIAN);
        registry.lowerCaps(WALLET, token, perSpender, aggregate);
    }

    function _assertCap(address token, uint256 perSpender, uint256 aggregate) internal {
        (uint256 actualPerSpender, uint256 actualAggregate) = registry.capOf(WALLET, token);
        assertEq(actualPerSpender, perSpender);
        assertEq(actualAggregate, aggregate);
    }

    function _assertPolicy(address wallet, bytes32 digest, uint256 version, uint256 lowerings) internal {
        (bytes32 actualDigest, uint64 actualVersion, uint64 actualLowerings) = registry.policyOf(wallet);
        assertEq(
            abi.encode(actualDigest, actualVersion, actualLowerings), abi.encode(digest, version, lowerings)
        );
        assertEq(registry.digestOf(wallet), digest);
    }

    /// @dev Caps of 300 per spender and 500 in all, on each token.
    function _caps(address[] memory tokens) internal pure returns (PolicyRegistry.Cap[] memory caps) {
        caps = new PolicyRegistry.Cap[](tokens.length);
        for (uint256 i; i < tokens.length; ++i) {
            caps[i] = PolicyRegistry.Cap({token: tokens[i], perSpender: 300, aggregate: 500});
        }
    }
}

contract SetPolicyTest is PolicyRegistryTest {
    function test_UnknownWalletHasNothing() public {
        _assertPolicy(STRANGER, 0, 0, 0);
        assertEq(registry.capsOf(STRANGER).length, 0);
    }

    function testFuzz_RecordsTheNextVersion(bytes32 digest, uint256 perSpender, uint256 aggregate) public {
        vm.assume(digest != 0);
        PolicyRegistry.Cap[] memory caps = _caps(_list(OTHER_TOKEN, TOKEN));
        (caps[1].perSpender, caps[1].aggregate) = (perSpender, aggregate);
        vm.expectEmit(address(registry));
        emit PolicyRegistry.PolicySet(WALLET, digest, 2, caps);
        vm.prank(OWNER);
        registry.setPolicy(WALLET, digest, caps, 0);

        _assertPolicy(WALLET, digest, 2, 0);
        _assertCap(TOKEN, perSpender, aggregate);
        assertEq(abi.encode(registry.capsOf(WALLET)), abi.encode(caps));
    }

    function test_TokenLeftOutFallsToZero() public {
        _setPolicy(_caps(new address[](0)), 0);
        _assertCap(TOKEN, 0, 0);
        assertEq(registry.capsOf(WALLET).length, 0);
    }

    function test_RaisesALoweredCapOnceTheLoweringIsSeen() public {
        _lower(TOKEN, 1, 1);
        _setPolicy(_caps(_list(TOKEN)), 1);
        _assertCap(TOKEN, 300, 500);
        _assertPolicy(WALLET, DIGEST, 2, 1);
    }

    function testFuzz_CannotUndoAnUnseenLowering(uint64 seen) public {
        vm.assume(seen != 1);
        _lower(TOKEN, 1, 1);
        vm.expectRevert(abi.encodeWithSelector(PolicyRegistry.StalePolicy.selector, seen, 1));
        _setPolicy(_caps(_list(TOKEN)), seen);
    }

    function test_RejectsADuplicate() public {
        vm.expectRevert(abi.encodeWithSelector(PolicyRegistry.DuplicateToken.selector, TOKEN));
        _setPolicy(_caps(_list(TOKEN, TOKEN)), 0);
    }

    function test_RejectsAZeroDigest() public {
        vm.expectRevert(PolicyRegistry.ZeroDigest.selector);
        vm.prank(OWNER);
        registry.setPolicy(WALLET, 0, _caps(_list(TOKEN)), 0);
    }

    function test_RejectsTheOwnerAsWallet() public {
        vm.expectRevert(abi.encodeWithSelector(Governed.WalletIsOwner.selector, OWNER));
        vm.prank(OWNER);
        registry.setPolicy(OWNER, DIGEST, _caps(_list(TOKEN)), 0);
    }

    function testFuzz_OnlyTheOwnerSets(address caller) public {
        vm.assume(caller != OWNER);
        _expectNotOwner(caller);
        vm.prank(caller);
        registry.setPolicy(WALLET, DIGEST, _caps(_list(TOKEN)), 0);
    }
}

contract LowerCapsTest is PolicyRegistryTest {
    function testFuzz_GuardianOrOwnerLowers(bool byOwner, uint256 perSpender, uint256 aggregate) public {
        address caller = byOwner ? OWNER : GUARDIAN;
        (perSpender, aggregate) = (perSpender % 301, aggregate % 501);
        vm.expectEmit(address(registry));
        emit PolicyRegistry.CapsLowered(WALLET, TOKEN, caller, perSpender, aggregate, 1);
        vm.prank(caller);
        registry.lowerCaps(WALLET, TOKEN, perSpender, aggregate);

        _assertCap(TOKEN, perSpender, aggregate);
        _assertPolicy(WALLET, DIGEST, 1, 1);
        assertEq(abi.encode(registry.capsOf(WALLET)[0]), abi.encode(TOKEN, perSpender, aggregate));
    }

    function test_NeitherCapRises() public {
        bytes memory wouldRise = abi.encodeWithSelector(PolicyRegistry.CapWouldRise.selector, TOKEN, 300, 500);
        vm.expectRevert(wouldRise);
        _lower(TOKEN, 301, 0);
        vm.expectRevert(wouldRise);
        _lower(TOKEN, 0, 501);
    }

    function test_UnlistedTokenStaysAtZero() public {
        vm.expectRevert(abi.encodeWithSelector(PolicyRegistry.CapWouldRise.selector, OTHER_TOKEN, 0, 0));
        _lower(OTHER_TOKEN, 1, 1);
    }

    function test_RestatingCountsAndAddsNoEntry() public {
        _lower(TOKEN, 300, 500);
        _lower(OTHER_TOKEN, 0, 0);
        _assertPolicy(WALLET, DIGEST, 1, 2);
        assertEq(abi.encode(registry.capsOf(WALLET)), abi.encode(_caps(_list(TOKEN))));
    }

    function testFuzz_NobodyElseLowers(address caller) public {
        vm.assume(caller != OWNER && caller != GUARDIAN);
        _expectNotGuardianOrOwner(caller);
        vm.prank(caller);
        registry.lowerCaps(WALLET, TOKEN, 0, 0);
    }
}
