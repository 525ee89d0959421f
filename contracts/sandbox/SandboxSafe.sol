// SPDX-License-Identifier: MIT
pragma solidity ^0.8.30;

/// @title The demo's stand-in for a Safe
/// @notice One owner, one module, and only what Interlock asks of a Safe. For local chains only: the tests use the real one.
contract SandboxSafe {
    error NotAllowed();

    event ExecutionFromModuleSuccess(address indexed module);

    string public constant VERSION = "1.4.1";

    address private immutable OWNER = msg.sender;
    address private module;
    uint256 public nonce;

    receive() external payable {}

    /// @notice The owner calls it directly, where a Safe would take signatures.
    function enableModule(address enabled) external {
        if (msg.sender != OWNER) revert NotAllowed();
        module = enabled;
        nonce += 1;
    }

    function execTransactionFromModule(address to, uint256 value, bytes calldata data, uint8 operation)
        external
        returns (bool success)
    {
        if (msg.sender != module || operation != 0) revert NotAllowed();
        (success,) = to.call{value: value}(data);
        if (success) emit ExecutionFromModuleSuccess(module);
    }

    function isModuleEnabled(address one) external view returns (bool) {
        return one == module && one != address(0);
    }

    function getModulesPaginated(address, uint256) external view returns (address[] memory all, address) {
        all = new address[](module == address(0) ? 0 : 1);
        if (all.length > 0) all[0] = module;
        return (all, address(1));
    }

    function isOwner(address one) external view returns (bool) {
        return one == OWNER;
    }

    function getOwners() external view returns (address[] memory all) {
        all = new address[](1);
        all[0] = OWNER;
    }

    function getThreshold() external pure returns (uint256) {
        return 1;
    }

    /// @notice It has no guard and no fallback handler.
    function getStorageAt(uint256, uint256 words) external pure returns (bytes memory) {
        return new bytes(32 * words);
    }
}
