"""The behaviour editor: a node tree that converts to and from the YAML document, which the one Reader checks."""
