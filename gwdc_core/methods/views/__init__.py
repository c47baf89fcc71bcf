"""GW-Fusion's views. Each describes series by features; `condense` makes those comparable.

A quick view is a module with two functions, on float32 series (n, channels, length):
`fit(x, rng, breadth)` returns named arrays, and `features(x, **arrays)` returns (n, features).
The number of random features is proportional to `breadth`.
"""
