# Slurm, through Snakemake's executor plugin. Name your site's account and partition on the command line:
#   --default-resources slurm_account=ACCOUNT slurm_partition=PARTITION
# Each rule asks for its own memory and time. The five steps of a batch are one submission.
executor: slurm
jobs: 100
local-cores: 1 # drawing and rendering run where Snakemake does
retries: 2 # each with twice the memory and time
latency-wait: 60 # for files to show on a shared file system
