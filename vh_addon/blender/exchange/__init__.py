"""Exporting what a scene plays."""
