"""The file formats that hold only graphs."""
