# Slurm through Snakemake's cluster-generic plugin, which needs only sbatch, squeue and scancel. The account and
# the partition come from SBATCH_ACCOUNT and SBATCH_PARTITION. For other schedulers, see docs/running.md.
executor: cluster-generic
jobs: 100
local-cores: 1 # drawing and rendering run where Snakemake does
retries: 2 # each with twice the memory and time
latency-wait: 60 # for files to show on a shared file system

# Keep each command under 255 characters, because Snakemake first tries it as the name of a file.
cluster-generic-submit-cmd: sbatch --parsable --cpus-per-task={threads} --mem={resources.mem_mb} --time={resources.runtime} --output=.snakemake/log/cluster-%j.log
cluster-generic-status-cmd: '"$BAGSTUDY_PYTHON" -P -m bagstudy.slurm .snakemake/log/cluster-%j.log'
cluster-generic-cancel-cmd: scancel
