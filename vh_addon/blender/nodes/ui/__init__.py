"""The behaviour editor's operators, menus and panels, and what it draws over the nodes."""
