"""`bagstudy init --data TABLE`: a study file for a user's table, with guesses for the user to confirm."""
