"""What the commands write, and the rule for what that may replace."""
