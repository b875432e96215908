"""Where rows come from: a population that is simulated, or a table that is read and split."""
