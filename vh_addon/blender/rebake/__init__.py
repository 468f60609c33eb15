"""Keeping the animator's work when a crowd is baked again.

Checksums on actions and parts show what was edited. That passes to the new parts (`handover.py`), or is kept aside
(`kept_work.py`). An action whose sketch shows the same motion keeps its keys.
"""
