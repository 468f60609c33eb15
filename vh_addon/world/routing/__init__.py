"""Shortest and cheapest routes over regions."""
