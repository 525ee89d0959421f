// SPDX-License-Identifier: MIT
pragma solidity ^0.8.30;

import {AuditAnchor} from "../../contracts/AuditAnchor.sol";
import {RegistryTest} from "./support/RegistryTest.sol";

contract AuditAnchorTest is RegistryTest {
    bytes32 private constant WALLET_KEY = bytes32(uint256(uint160(WALLET)));

    AuditAnchor private anchors = new AuditAnchor();

    function testFuzz_StartsEmpty(address author, bytes32 key) public {
        assertEq(anchors.headCount(author, key), 0);
        assertEq(anchors.lastDigest(author), bytes32(0));
        assertEq(abi.encode(anchors.lastHead(author, key)), abi.encode(0, 0));
    }

    function test_PlainAnchorIsKeyZero() public {
        vm.roll(42);
        vm.expectEmit(address(anchors));
        emit AuditAnchor.Anchored(WALLET, 0, DIGEST, 0);
        vm.prank(WALLET);
        anchors.anchor(DIGEST);

        assertEq(anchors.lastDigest(WALLET), DIGEST);
        assertEq(anchors.keyedDigest(WALLET, 0), DIGEST);
        assertEq(abi.encode(anchors.lastHead(WALLET, 0)), abi.encode(DIGEST, 42));
    }

    function test_AuthorsAndKeysAreSeparate() public {
        vm.prank(GUARDIAN);
        anchors.anchorKeyed(WALLET_KEY, DIGEST);
        vm.prank(STRANGER);
        anchors.anchorKeyed(WALLET_KEY, keccak256("forged"));

        assertEq(anchors.keyedDigest(GUARDIAN, WALLET_KEY), DIGEST);
        assertEq(anchors.lastDigest(GUARDIAN), bytes32(0));
        assertEq(anchors.lastDigest(WALLET), bytes32(0));
    }

    function test_RejectsAZeroDigest() public {
        vm.expectRevert(AuditAnchor.ZeroDigest.selector);
        anchors.anchor(0);
        vm.expectRevert(AuditAnchor.ZeroDigest.selector);
        anchors.anchorKeyed(WALLET_KEY, 0);
    }

    function testFuzz_PagesThroughEveryPastHead(uint256 start, uint256 limit) public {
        (start, limit) = (start % 8, limit % 8);
        _anchorFive();

        AuditAnchor.Head[] memory page = anchors.heads(address(this), 0, start, limit);
        uint256 found;
        for (uint256 i = start; i < 5 && found < limit; ++i) {
            assertEq(abi.encode(page[found++]), abi.encode(i + 1, 100 + i));
        }
        assertEq(page.length, found);
        assertEq(anchors.lastDigest(address(this)), bytes32(uint256(5)));
    }

    function test_HugeBoundsDoNotOverflow() public {
        _anchorFive();
        assertEq(anchors.heads(address(this), 0, 1, type(uint256).max).length, 4);
        assertEq(anchors.heads(address(this), 0, type(uint256).max, type(uint256).max).length, 0);
    }

    function _anchorFive() private {
        for (uint256 i; i < 5; ++i) {
            vm.roll(100 + i);
            anchors.anchor(bytes32(i + 1));
        }
    }
}
