"""The four image transforms (`transform`), wavelet enhancement (`wavelet`) and their `options`."""
