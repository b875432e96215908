"""The compiled tree, any scikit-learn estimator, and the rivals, behind one interface."""
