"""Speed and load measurements. docs/speed.md has the commands and the figures."""
