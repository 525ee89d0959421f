// SPDX-License-Identifier: MIT
pragma solidity ^0.8.30;

import {IERC20} from "@openzeppelin/contracts/token/ERC20/IERC20.sol";
import {Address} from "@openzeppelin/contracts/utils/Address.sol";

/// @title SandboxWeth
/// @notice Wrapped ETH for throwaway chains, with the functions and events of Base's.
/// @dev Wrapping and unwrapping log no `Transfer` there, so no ERC-20 library will do.
contract SandboxWeth is IERC20 {
    /// @notice The holder has less than this takes.
    error BalanceTooLow();
    /// @notice The caller is allowed less than this takes.
    error AllowanceTooLow();

    /// @notice ETH was wrapped.
    event Deposit(address indexed holder, uint256 amount);
    /// @notice ETH was unwrapped.
    event Withdrawal(address indexed holder, uint256 amount);

    /// @inheritdoc IERC20
    mapping(address holder => uint256) public balanceOf;
    /// @inheritdoc IERC20
    mapping(address holder => mapping(address spender => uint256)) public allowance;

    /// @notice Wraps the ETH that is sent.
    receive() external payable {
        deposit();
    }

    /// @notice Wraps the ETH that is sent.
    function deposit() public payable {
        balanceOf[msg.sender] += msg.value;
        emit Deposit(msg.sender, msg.value);
    }

    /// @notice Unwraps `amount` wei for the caller.
    function withdraw(uint256 amount) external {
        _debit(msg.sender, amount);
        emit Withdrawal(msg.sender, amount);
        Address.sendValue(payable(msg.sender), amount);
    }

    /// @inheritdoc IERC20
    function approve(address spender, uint256 amount) external returns (bool) {
        allowance[msg.sender][spender] = amount;
        emit Approval(msg.sender, spender, amount);
        return true;
    }

    /// @inheritdoc IERC20
    function transfer(address to, uint256 amount) external returns (bool) {
        return transferFrom(msg.sender, to, amount);
    }

    /// @inheritdoc IERC20
    function transferFrom(address from, address to, uint256 amount) public returns (bool) {
        uint256 allowed = from == msg.sender ? type(uint256).max : allowance[from][msg.sender];
        if (allowed < amount) revert AllowanceTooLow();
        if (allowed != type(uint256).max) allowance[from][msg.sender] = allowed - amount;
        _debit(from, amount);
        balanceOf[to] += amount;
        emit Transfer(from, to, amount);
        return true;
    }

    /// @inheritdoc IERC20
    function totalSupply() external view returns (uint256) {
        return address(this).balance;
    }

    /// @notice The token's name.
    function name() external pure returns (string memory) {
        return "Wrapped Ether";
    }

    /// @notice The token's symbol.
    function symbol() external pure returns (string memory) {
        return "WETH";
    }

    /// @notice The same as ETH's.
    function decimals() external pure returns (uint8) {
        return 18;
    }

    function _debit(address holder, uint256 amount) private {
        if (balanceOf[holder] < amount) revert BalanceTooLow();
        balanceOf[holder] -= amount;
    }
}
