"""Exporting what a scene plays, and importing H-Anim humanoids."""
