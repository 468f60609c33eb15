"""What agents do besides going somewhere: skills, clips, speech, sitting and holding."""
