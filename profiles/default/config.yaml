# Snakemake applies this to every run, local or not. The cluster profiles are in workflow/profiles.
rerun-incomplete: true # after a kill, redo the jobs that were running
show-failed-logs: true # a failed job's cause goes to the screen
scheduler: greedy # the default starts a solver for every job
quiet: [host, reason]
