"""Assignments that mark themselves: `mrlab learn` for one learner, and `mrlab grade` for a class."""
