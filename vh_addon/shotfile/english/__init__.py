"""Scripts: English → tokens → a Lark grammar → steps with their timing → operations for each group.

A script that is written as a list starts at the steps. Start reading at `reading.py`.
"""
