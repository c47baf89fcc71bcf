"""The front ends: the command line, and what the pages are built from."""
