"""Users' files. A reader turns bytes into records of molecules, or into a graph."""
