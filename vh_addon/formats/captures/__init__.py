"""Motion libraries: folders of captures in any format, read once and then taken from the user's cache."""
