// SPDX-License-Identifier: MIT
pragma solidity ^0.8.30;

import {Ownable} from "@openzeppelin/contracts/access/Ownable.sol";
import {PRBTest} from "@prb/test/PRBTest.sol";
import {Governed} from "../../../contracts/Governed.sol";

/// @dev The parties to the registries, and shorthand for what their tests share.
abstract contract RegistryTest is PRBTest {
    address internal constant OWNER = address(0xA001);
    address internal constant GUARDIAN = address(0xA002);
    address internal constant WALLET = address(0xA003);
    address internal constant STRANGER = address(0xA004);
    address internal constant NO_CODE = address(0);
    address internal constant DELEGATE = address(0xD001);
    address internal constant OTHER_DELEGATE = address(0xD002);
    bytes32 internal constant STORE = keccak256("store");
    bytes32 internal constant DIGEST = keccak256("policy");

    function _expectNotOwner(address caller) internal {
        vm.expectRevert(abi.encodeWithSelector(Ownable.OwnableUnauthorizedAccount.selector, caller));
    }

    function _expectNotGuardianOrOwner(address caller) internal {
        vm.expectRevert(abi.encodeWithSelector(Governed.NotGuardianOrOwner.selector, caller));
    }

    function _setAuthority(address wallet, address authority) internal {
        vm.etch(wallet, authority == NO_CODE ? bytes("") : abi.encodePacked(hex"ef0100", authority));
    }

    function _list(address first) internal pure returns (address[] memory list) {
        list = new address[](1);
        list[0] = first;
    }

    function _list(address first, address second) internal pure returns (address[] memory list) {
        list = new address[](2);
        (list[0], list[1]) = (first, second);
    }
}
