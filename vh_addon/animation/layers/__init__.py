"""Played clips over the gait, and the foot locking and ground contact that they need."""
