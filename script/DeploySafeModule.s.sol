// SPDX-License-Identifier: MIT
pragma solidity ^0.8.30;

import {VmSafe} from "@prb/test/Vm.sol";
import {FreezeSwitch} from "../contracts/FreezeSwitch.sol";
import {PolicyRegistry} from "../contracts/PolicyRegistry.sol";
import {ISafe, SafeModule} from "../contracts/safe/SafeModule.sol";

/// @title DeploySafeModule
/// @notice Deploys the module for `SAFE` and `OPERATOR`, bound to `FREEZE_SWITCH` and `POLICY_REGISTRY`.
/// @dev All four are addresses. The account that pays gets no role, and the module can do nothing until
/// `interlock safe install --module` has been carried out.
contract DeploySafeModule {
    VmSafe private constant VM = VmSafe(address(uint160(uint256(keccak256("hevm cheat code")))));

    /// @notice forge prints the module's address.
    function run() external returns (SafeModule module) {
        ISafe safe = ISafe(VM.envAddress("SAFE"));
        address operator = VM.envAddress("OPERATOR");
        FreezeSwitch freezeSwitch = FreezeSwitch(VM.envAddress("FREEZE_SWITCH"));
        PolicyRegistry policyRegistry = PolicyRegistry(VM.envAddress("POLICY_REGISTRY"));

        VM.startBroadcast();
        module = new SafeModule(safe, operator, freezeSwitch, policyRegistry);
        VM.stopBroadcast();
    }
}
