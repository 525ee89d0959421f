// SPDX-License-Identifier: MIT
pragma solidity ^0.8.30;

import {IERC20} from "@openzeppelin/contracts/token/ERC20/IERC20.sol";
import {SafeERC20} from "@openzeppelin/contracts/token/ERC20/utils/SafeERC20.sol";

/// @title SandboxRouter
/// @notice Takes SwapRouter02's `exactInputSingle` on throwaway chains, and trades its own stock at a constant product.
contract SandboxRouter {
    using SafeERC20 for IERC20;

    /// @notice SwapRouter02's parameters. `fee` is in millionths, and the price limit is ignored.
    struct ExactInputSingleParams {
        IERC20 tokenIn;
        IERC20 tokenOut;
        uint24 fee;
        address recipient;
        uint256 amountIn;
        uint256 amountOutMinimum;
        uint160 sqrtPriceLimitX96;
    }

    /// @notice The swap would pay less than its minimum.
    error TooLittleReceived(uint256 amountOut, uint256 amountOutMinimum);

    uint256 private constant FEE_SCALE = 1_000_000;

    /// @notice Draws `amountIn` from the caller and pays the recipient.
    function exactInputSingle(ExactInputSingleParams calldata params) external returns (uint256 amountOut) {
        uint256 traded = params.amountIn * (FEE_SCALE - params.fee);
        uint256 stockIn = params.tokenIn.balanceOf(address(this)) * FEE_SCALE;
        amountOut = params.tokenOut.balanceOf(address(this)) * traded / (stockIn + traded);
        if (amountOut < params.amountOutMinimum) {
            revert TooLittleReceived(amountOut, params.amountOutMinimum);
        }
        params.tokenIn.safeTransferFrom(msg.sender, address(this), params.amountIn);
        params.tokenOut.safeTransfer(params.recipient, amountOut);
    }
}
