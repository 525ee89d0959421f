// SPDX-License-Identifier: MIT
pragma solidity ^0.8.30;

import {VmSafe} from "@prb/test/Vm.sol";
import {AuditAnchor} from "../contracts/AuditAnchor.sol";
import {FreezeSwitch} from "../contracts/FreezeSwitch.sol";
import {PolicyRegistry} from "../contracts/PolicyRegistry.sol";

/// @title Deploy
/// @notice Deploys one set of registries for `INTERLOCK_OWNER` and, if it is set, `INTERLOCK_GUARDIAN`.
/// @dev Both are addresses. The account that pays for the deployment gets no role.
contract Deploy {
    VmSafe private constant VM = VmSafe(address(uint160(uint256(keccak256("hevm cheat code")))));

    /// @notice forge prints the three addresses, under the names that `interlock.json` gives them.
    function run()
        external
        returns (FreezeSwitch freezeSwitch, PolicyRegistry policyRegistry, AuditAnchor auditAnchor)
    {
        address owner = VM.envAddress("INTERLOCK_OWNER");
        // Read as text first: `envOr` would take a mistyped address for a missing one.
        bool hasGuardian = bytes(VM.envOr("INTERLOCK_GUARDIAN", string(""))).length > 0;
        address guardian = hasGuardian ? VM.envAddress("INTERLOCK_GUARDIAN") : address(0);

        VM.startBroadcast();
        freezeSwitch = new FreezeSwitch(owner, guardian);
        policyRegistry = new PolicyRegistry(owner, guardian);
        auditAnchor = new AuditAnchor();
        VM.stopBroadcast();
    }
}
