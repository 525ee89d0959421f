// SPDX-License-Identifier: MIT
pragma solidity ^0.8.30;

import {counted, leftOf, refilled} from "../../../contracts/safe/Meter.sol";

/// @notice What `npm run prove` has the SMT checker prove: no window's charges add up to more than the cap.
/// @dev By induction over the charges in a window that starts at any time `start`. The hypothesis is that their
/// `sum` is at most what is held by the buckets that were charged since `start`. That is true of no charges.
/// The steps are for any cap, and any bucket may take the charge.
contract MeterProof {
    /// @notice Until the window ends, a bucket counts all that it holds for the window.
    function countsAll(uint96 amount, uint32 chargedAt, uint32 window, uint32 start, uint32 time)
        external
        pure
    {
        require(time < uint256(start) + window);
        assert(counted(amount, chargedAt, window, time) >= (chargedAt >= start ? amount : 0));
    }

    /// @notice One more charge keeps within the cap, fits its bucket, and keeps the hypothesis.
    /// @param othersHeld What the other three buckets hold for the window.
    /// @param othersCounted What they count, which by `countsAll` is no less.
    function step(
        uint96 amount,
        uint32 chargedAt,
        uint128 othersHeld,
        uint128 othersCounted,
        uint32 window,
        uint32 start,
        uint32 time,
        uint256 cap,
        uint256 sum,
        uint96 charge
    ) external pure {
        require(start <= time && time < uint256(start) + window && othersCounted >= othersHeld);
        require(sum <= uint256(othersHeld) + (chargedAt >= start ? amount : 0));
        uint256 own = counted(amount, chargedAt, window, time);
        require(charge > 0 && charge <= leftOf(cap, own + othersCounted));

        assert(sum + charge <= cap);
        assert(own + charge <= type(uint96).max);
        sum += charge;
        own = othersHeld;
        assert(sum <= own + refilled(amount, chargedAt, window, time, charge));
    }
}
