"""The parts of a record's file: what goes in, how it is packed, and what is checked."""
