"""The panels of the sidebar's Crowd tab."""
