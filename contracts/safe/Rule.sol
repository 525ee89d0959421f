// SPDX-License-Identifier: MIT
pragma solidity ^0.8.30;

/// @notice What a rule's calls do, which says how they are charged.
/// `Transfer` and `TransferFrom` are an ERC-20's. `Approve` is its `approve` or `increaseAllowance`, and
/// `Permit2Approve` is Permit2's. `Other` is any other call, and `PayAnyone` is one whose target is left open.
/// `Inner` allows a call only inside another, as in a `multicall`.
enum Kind {
    Transfer,
    TransferFrom,
    Approve,
    Permit2Approve,
    Other,
    PayAnyone,
    Inner
}

/// @notice A value in the calldata must lie from `min` to `max`. Of neighbours with one path, any one will do.
/// @param path Up to eight steps of four bytes, the first one lowest. From its lowest byte, a step has an
/// operation, the words to skip before it, the words in one item of a list, and the item's signed index.
struct Range {
    uint256 path;
    uint256 min;
    uint256 max;
}

/// @notice A bound on what leaves of a token.
/// @param key Stands in PolicyRegistry's `token` field for this budget's cap, and names its meter.
/// @param token The token, or `NATIVE`.
/// @param recipient Zero counts all that leaves, `EACH_RECIPIENT` each recipient apart, and any other only that one.
/// @param window In seconds.
struct Budget {
    address key;
    address token;
    address recipient;
    uint32 window;
}

/// @notice A Merkle leaf, less its target, and with its proof.
/// @param maxSize The longest calldata. Zero allows only empty calldata, and anything else needs `selector`.
/// @param tokens The balances to measure. A transfer measures its own token instead.
struct Rule {
    Kind kind;
    bytes4 selector;
    uint256 maxValue;
    uint256 maxSize;
    Range[] ranges;
    address[] tokens;
    Budget[] budgets;
    bytes32[] proof;
}

/// @notice A leaf for one ERC-20 `transfer` alone, less its token and recipient, and with its proof.
/// It allows nothing that some `Rule` does not, and costs less gas.
struct Payment {
    bool toAnyone;
    uint256 min;
    uint256 max;
    Budget[] budgets;
    bytes32[] proof;
}

/// @notice One call from the Safe. The first rule allows it, and any others allow the calls inside it.
struct Call {
    address to;
    uint256 value;
    bytes data;
    Rule[] rules;
}

/// @title Rules
/// @notice Matches calldata to a rule. It follows offsets as the callee's decoder will, so moving a value hides nothing.
library Rules {
    /// @dev Compares the word here.
    uint256 private constant WORD = 0;
    /// @dev Goes where the offset here points.
    uint256 private constant FOLLOW = 1;
    /// @dev Goes to one item of the list here, counted from its end if the index is negative.
    uint256 private constant ITEM = 2;
    /// @dev Goes to every item of the list here.
    uint256 private constant EACH = 3;
    /// @dev Compares the hash of the bytes here. The only other operation takes them as a call, which needs a rule.
    uint256 private constant HASH = 4;

    /// @dev A place in some calldata, and where the offsets around it count from.
    struct Cursor {
        uint256 base;
        uint256 place;
    }

    /// @notice The leaf of a rule for a target. Its preimage is longer than a node's, so neither can pose as the other.
    function leafOf(Rule calldata rule, address to) internal pure returns (bytes32) {
        return keccak256(
            abi.encode(
                to,
                rule.kind,
                rule.selector,
                rule.maxValue,
                rule.maxSize,
                rule.ranges,
                rule.tokens,
                rule.budgets
            )
        );
    }

    /// @notice The leaf of a payment. Its first word is no address, so it cannot pose as a rule's.
    function leafOf(Payment calldata payment, address token, address recipient)
        internal
        pure
        returns (bytes32)
    {
        bool toAnyone = payment.toAnyone;
        if (toAnyone) recipient = address(0);
        return keccak256(
            abi.encode(
                type(uint256).max, token, toAnyone, recipient, payment.min, payment.max, payment.budgets
            )
        );
    }

    /// @notice Whether a rule allows `data`, which is the call's own or lies inside it.
    function allows(Rule calldata rule, Call calldata call, bytes calldata data)
        internal
        pure
        returns (bool)
    {
        uint256 maxSize = rule.maxSize;
        if (call.value > rule.maxValue) return false;
        if (data.length > maxSize) return false;
        // forge-lint: disable-next-line(unsafe-typecast) Keeps the first 4 bytes.
        if (maxSize > 0 && (data.length < 4 || bytes4(data) != rule.selector)) return false;

        Range[] calldata ranges = rule.ranges;
        for (uint256 first; first < ranges.length;) {
            uint256 path = ranges[first].path;
            uint256 end = first + 1;
            while (end < ranges.length && ranges[end].path == path) ++end;
            if (!_holds(call, data, ranges[first:end], path, Cursor({base: 4, place: 4}))) return false;
            first = end;
        }
        return true;
    }

    /// @notice The word at a position. It reverts past the end, where a callee might read zeros.
    function wordAt(bytes calldata data, uint256 place) internal pure returns (uint256) {
        return uint256(bytes32(data[place:place + 32]));
    }

    function _holds(
        Call calldata call,
        bytes calldata data,
        Range[] calldata ranges,
        uint256 path,
        Cursor memory from
    ) private pure returns (bool) {
        uint256 place = from.place + 32 * ((path >> 8) & 0xff);
        uint256 word = wordAt(data, place);
        uint256 operation = path & 0xff;
        if (operation == WORD) return _isWithin(ranges, word);
        if (operation == FOLLOW) {
            place = from.base + word;
            return _holds(call, data, ranges, path >> 32, Cursor({base: place, place: place}));
        }

        // The word is a length, and the content comes after it.
        place += 32;
        if (operation == ITEM || operation == EACH) return _itemsHold(call, data, ranges, path, place, word);
        if (operation == HASH) return _isWithin(ranges, uint256(keccak256(data[place:place + word])));
        return _hasInnerRule(call, data[place:place + word]);
    }

    function _itemsHold(
        Call calldata call,
        bytes calldata data,
        Range[] calldata ranges,
        uint256 path,
        uint256 base,
        uint256 end
    ) private pure returns (bool) {
        uint256 item;
        if (path & 0xff == ITEM) {
            item = (path >> 24) & 0xff;
            if (item < 128 ? item >= end : 256 - item > end) return false;
            if (item >= 128) item = end - (256 - item);
            end = item + 1;
        }
        for (; item < end; ++item) {
            Cursor memory cursor = Cursor({base: base, place: base + 32 * item * ((path >> 16) & 0xff)});
            if (!_holds(call, data, ranges, path >> 32, cursor)) return false;
        }
        return true;
    }

    function _isWithin(Range[] calldata ranges, uint256 value) private pure returns (bool) {
        for (uint256 i; i < ranges.length; ++i) {
            Range calldata range = ranges[i];
            if (value >= range.min && value <= range.max) return true;
        }
        return false;
    }

    function _hasInnerRule(Call calldata call, bytes calldata data) private pure returns (bool) {
        for (uint256 i = 1; i < call.rules.length; ++i) {
            if (call.rules[i].kind == Kind.Inner && allows(call.rules[i], call, data)) return true;
        }
        return false;
    }
}
