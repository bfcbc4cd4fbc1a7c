"""Delimited text and workbooks, as rows of text."""
