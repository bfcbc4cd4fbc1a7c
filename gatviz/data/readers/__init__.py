"""Users' files. A reader turns text into records; one bad record never costs the others."""
