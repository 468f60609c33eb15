"""A scene's settings become the document of a shot file, and so a Shot."""
