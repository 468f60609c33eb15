"""Fitting the built-in motion model to recordings: python -m vh_addon.fitting FOLDER

Each part has a function from captures to its arrays, which returns None where they hold too little of its kind.
"""
