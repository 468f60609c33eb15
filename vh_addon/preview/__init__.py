"""What the viewport draws of a Take, as plain arrays: in metres, from the world's origin.

Figures are rows of one table of poses, by length of stride and by phase from the distance walked.
"""
