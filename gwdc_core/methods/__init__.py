"""The clustering methods: one file each, listed in `options`, on the contract in `base`."""
