"""Types and rules that every other folder shares."""
