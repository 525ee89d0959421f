// SPDX-License-Identifier: MIT
pragma solidity ^0.8.30;

import {SandboxToken} from "../../contracts/sandbox/SandboxToken.sol";
import {RegistryTest} from "./support/RegistryTest.sol";

contract SandboxTokenTest is RegistryTest {
    bytes32 private constant PERMIT_TYPEHASH =
        keccak256("Permit(address owner,address spender,uint256 value,uint256 nonce,uint256 deadline)");

    SandboxToken private token = new SandboxToken("Sandbox Dollar", "USDC", 6);

    function test_AnyoneMints() public {
        vm.prank(STRANGER);
        token.mint(WALLET, 5e6);
        assertEq(token.balanceOf(WALLET), 5e6);
        assertEq(token.decimals(), uint256(6));
    }

    function test_PermitSetsAnAllowance() public {
        uint256 key = 0xA11CE;
        address holder = vm.addr(key);
        bytes32 permit = keccak256(abi.encode(PERMIT_TYPEHASH, holder, STRANGER, 9, 0, block.timestamp));
        (uint8 v, bytes32 r, bytes32 s) =
            vm.sign(key, keccak256(abi.encodePacked(hex"1901", token.DOMAIN_SEPARATOR(), permit)));

        token.permit(holder, STRANGER, 9, block.timestamp, v, r, s);
        assertEq(token.allowance(holder, STRANGER), 9);
    }
}
