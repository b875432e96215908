"""The two documents' claims, and the one rule that judges them."""
