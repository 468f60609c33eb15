"""The description of a shot, as frozen plain data. A shot file and the sidebar build the same Shot.

Its parts carry their `origin`, so that a mistake found later, on the floor, still points at its line.
"""
