"""Reads what students hand in: folders, archives, notebooks, rosters and LMS downloads.

The names load on first use, because every command imports the `formats` plugin inside.
"""

lazy from rlbench.intake.download import read_class as read_class
lazy from rlbench.intake.submission import read_submission as read_submission
