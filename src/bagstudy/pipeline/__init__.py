"""Planning a run, and the steps that its jobs carry out. Nothing here imports Snakemake."""
