// SPDX-License-Identifier: MIT
pragma solidity ^0.8.30;

import {Math} from "@openzeppelin/contracts/utils/math/Math.sol";

/// @title AuditAnchor
/// @notice Append-only lists of audit trail heads, one per author and key. It has no owner.
/// @dev Anyone may anchor anything in their own space, so a head means only as much as its author does.
/// A wallet uses key zero. A guardian uses the wallet's address, left-padded to 32 bytes.
contract AuditAnchor {
    /// @notice An anchored digest, and the block that recorded it.
    struct Head {
        bytes32 digest;
        uint64 blockNumber;
    }

    /// @notice Zero is kept for "nothing anchored".
    error ZeroDigest();

    /// @notice A head was added at position `index` of the author's list under `key`.
    event Anchored(address indexed author, bytes32 indexed key, bytes32 digest, uint256 index);

    mapping(address author => mapping(bytes32 key => Head[])) private _heads;

    /// @notice Adds a head to the caller's list under key zero.
    function anchor(bytes32 digest) external {
        anchorKeyed(0, digest);
    }

    /// @notice Adds a head to the caller's list under `key`.
    function anchorKeyed(bytes32 key, bytes32 digest) public {
        if (digest == 0) revert ZeroDigest();

        Head[] storage list = _heads[msg.sender][key];
        list.push(Head({digest: digest, blockNumber: uint64(block.number)}));

        emit Anchored(msg.sender, key, digest, list.length - 1);
    }

    /// @notice The author's newest digest under key zero, or zero if there is none.
    function lastDigest(address author) external view returns (bytes32) {
        return lastHead(author, 0).digest;
    }

    /// @notice The author's newest digest under `key`, or zero if there is none.
    function keyedDigest(address author, bytes32 key) external view returns (bytes32) {
        return lastHead(author, key).digest;
    }

    /// @notice The author's newest head under `key`, or zeros if there is none.
    function lastHead(address author, bytes32 key) public view returns (Head memory head) {
        Head[] storage list = _heads[author][key];
        if (list.length > 0) head = list[list.length - 1];
    }

    /// @notice How many heads the author has anchored under `key`.
    function headCount(address author, bytes32 key) external view returns (uint256) {
        return _heads[author][key].length;
    }

    /// @notice Up to `limit` heads from position `start`, oldest first. Empty past the end of the list.
    function heads(address author, bytes32 key, uint256 start, uint256 limit)
        external
        view
        returns (Head[] memory page)
    {
        Head[] storage list = _heads[author][key];
        page = new Head[](Math.min(limit, Math.saturatingSub(list.length, start)));
        for (uint256 i; i < page.length; ++i) {
            page[i] = list[start + i];
        }
    }
}
