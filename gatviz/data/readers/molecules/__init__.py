"""Files of molecules. One bad record never costs the others."""
