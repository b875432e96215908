"""Populations whose truth is known, and samples drawn from them."""
