"""The sidebar, its operators and its menus."""
