# Snakemake applies this to every run, local or not. The cluster profiles are in workflow/profiles.
rerun-incomplete: true # after a kill, redo the jobs that were running
show-failed-logs: true # a failed job's cause goes to the screen
scheduler: greedy # the default starts a solver for every job
quiet: [host, reason]
# All but source-cache, which Snakemake would make in the home folder even if that is read-only.
shared-fs-usage:
  [persistence, input-output, software-deployment, software-deployment-cache, sources, storage-local-copies]
