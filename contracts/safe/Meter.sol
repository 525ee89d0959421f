// SPDX-License-Identifier: MIT
pragma solidity ^0.8.30;

// The arithmetic of a rolling budget. A meter is four buckets, and a bucket counts until a whole window after its
// last charge. So no charge stops counting early, whichever bucket takes it. The pure functions take plain
// numbers, which the SMT checker can follow: see test/contracts/proofs.

/// @notice Four buckets in two slots. Each has an amount, and the time of its last charge.
struct Meter {
    uint96 amount0;
    uint32 chargedAt0;
    uint96 amount1;
    uint32 chargedAt1;
    uint96 amount2;
    uint32 chargedAt2;
    uint96 amount3;
    uint32 chargedAt3;
}

/// @notice What still counts of a bucket at `time`.
function counted(uint96 amount, uint32 chargedAt, uint32 window, uint32 time) pure returns (uint96) {
    return time < uint256(chargedAt) + window ? amount : 0;
}

/// @notice What a cap leaves. A cap above what a bucket holds counts as that much.
function leftOf(uint256 cap, uint256 spent) pure returns (uint256) {
    if (cap > type(uint96).max) cap = type(uint96).max;
    return spent < cap ? cap - spent : 0;
}

/// @notice A bucket's amount after a charge at `time`, which becomes its `chargedAt`.
function refilled(uint96 amount, uint32 chargedAt, uint32 window, uint32 time, uint96 charge)
    pure
    returns (uint96)
{
    return counted(amount, chargedAt, window, time) + charge;
}

/// @notice What counts against a budget at `time`.
function spentOf(Meter storage meter, uint32 window, uint32 time) view returns (uint256) {
    return uint256(counted(meter.amount0, meter.chargedAt0, window, time))
        + counted(meter.amount1, meter.chargedAt1, window, time)
        + counted(meter.amount2, meter.chargedAt2, window, time)
        + counted(meter.amount3, meter.chargedAt3, window, time);
}

/// @notice Adds a charge to the bucket whose turn it is. Each has a third of a window, so that no charge counts
/// for longer than that beyond its window.
function record(Meter storage meter, uint32 window, uint32 time, uint96 charge) {
    uint256 turn = (time / (uint256(window) / 3 + 1)) % 4;
    if (turn == 0) {
        (meter.amount0, meter.chargedAt0) =
        (refilled(meter.amount0, meter.chargedAt0, window, time, charge), time);
    } else if (turn == 1) {
        (meter.amount1, meter.chargedAt1) =
        (refilled(meter.amount1, meter.chargedAt1, window, time, charge), time);
    } else if (turn == 2) {
        (meter.amount2, meter.chargedAt2) =
        (refilled(meter.amount2, meter.chargedAt2, window, time, charge), time);
    } else {
        (meter.amount3, meter.chargedAt3) =
        (refilled(meter.amount3, meter.chargedAt3, window, time, charge), time);
    }
}
