"""What to show, where, in which colour and width. Views only paint what is decided here."""
