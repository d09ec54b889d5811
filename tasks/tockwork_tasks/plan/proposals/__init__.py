"""Plans that an operator asks for, and that run with an admin's rights once one has approved."""
