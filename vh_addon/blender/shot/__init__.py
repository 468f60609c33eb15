"""A scene's settings become the document of a shot file, and so a Shot.

The one reader checks that document, so a .blend and its export cannot disagree. Each part is written on lines of its
own, which messages name after its panel item or node.
"""
