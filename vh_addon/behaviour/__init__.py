"""The vocabulary, and the reading and running of what is written in it.

Imports are expanded while reading, so a parameter can be of any kind, and the Shot holds no imports or parameters.
Machines and graphs are operations, so they nest. All that a running operation keeps is a column of `Memory`, and what
it sends waits for the commit: that is how a veto leaves no trace.
"""
