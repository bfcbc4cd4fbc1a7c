"""RDKit molecules as graphs."""
