// SPDX-License-Identifier: MIT
pragma solidity ^0.8.28;

import {ERC1155Holder} from "@openzeppelin/contracts/token/ERC1155/utils/ERC1155Holder.sol";
import {ERC721Holder} from "@openzeppelin/contracts/token/ERC721/utils/ERC721Holder.sol";
import {ECDSA} from "solady/utils/ECDSA.sol";
import {EIP712} from "solady/utils/EIP712.sol";
import {LibCall} from "solady/utils/LibCall.sol";

/// @title The sandbox's stand-in for the EIP-7702 delegate behind KeeperHub's sponsored sends
/// @notice Runs as the wallet. Like the live one it emits no events. For local chains only.
contract GasStationDelegate is EIP712, ERC721Holder, ERC1155Holder {
    /// @notice The wallet did not sign this call.
    error BadSignature();
    /// @notice The payload is not the next in the wallet's sequence.
    error BadNonce(uint128 expected);
    /// @notice The payload's deadline has passed.
    error Expired();

    struct State {
        uint128 nonce;
    }

    bytes32 private constant STATE_SLOT = 0x34d5be385818fa5c8c4e7f9d5a028251d28ebab8aaf203a072d1dde2d49a1100;
    bytes32 private constant EXECUTION_TYPE =
        keccak256("Execution(uint128 nonce,uint32 deadline,address to,uint256 value,bytes data)");

    receive() external payable {}

    /// @notice Makes a call that the wallet signed. Anyone may submit it.
    /// @param payload Packed: signature (65 bytes), nonce (16), deadline (4), then the calldata.
    function execute(address to, uint256 value, bytes calldata payload) external {
        uint128 nonce = uint128(bytes16(payload[65:81]));
        uint32 deadline = uint32(bytes4(payload[81:85]));
        bytes32 call =
            keccak256(abi.encode(EXECUTION_TYPE, nonce, deadline, to, value, keccak256(payload[85:])));
        if (!_isSigned(_hashTypedData(call), payload[:65])) revert BadSignature();
        // forge-lint: disable-next-line(block-timestamp)
        if (block.timestamp > deadline) revert Expired();
        if (nonce != _state().nonce) revert BadNonce(_state().nonce);

        _state().nonce = nonce + 1;
        (bool success, bytes memory result) = to.call{value: value}(payload[85:]);
        if (!success) LibCall.bubbleUpRevert(result);
    }

    /// @notice ERC-1271: accepts what the wallet's own key signed.
    function isValidSignature(bytes32 digest, bytes calldata signature) external view returns (bytes4) {
        return _isSigned(digest, signature) ? this.isValidSignature.selector : bytes4(0xffffffff);
    }

    function _domainNameAndVersion() internal pure override returns (string memory, string memory) {
        return ("TKGasDelegate", "1.1");
    }

    function _isSigned(bytes32 digest, bytes calldata signature) private view returns (bool) {
        return ECDSA.tryRecoverCalldata(digest, signature) == address(this);
    }

    function _state() private pure returns (State storage state) {
        assembly {
            state.slot := STATE_SLOT
        }
    }
}
