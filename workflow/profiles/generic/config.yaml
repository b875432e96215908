# Any scheduler, through Snakemake's cluster-generic plugin. As it stands it submits to Slurm, which takes
# the account and partition from SBATCH_ACCOUNT and SBATCH_PARTITION. For another scheduler, copy this folder
# and swap the three cluster-generic lines for its own.
executor: cluster-generic
jobs: 100
local-cores: 1 # drawing and rendering run where Snakemake does
retries: 2 # each with twice the memory and time
latency-wait: 60 # for files to show on a shared file system

# Slurm
cluster-generic-submit-cmd: sbatch --parsable --cpus-per-task={threads} --mem={resources.mem_mb} --time={resources.runtime} --output=.snakemake/log/cluster-%j.log
cluster-generic-status-cmd: >-
  sh -c 'case $(squeue --noheader --states=all --format=%T --jobs="${0%%;*}" 2>&1) in
  COMPLETED|*"Invalid job id"*|"") echo success;;
  FAILED|TIMEOUT|OUT_OF_MEMORY|CANCELLED|NODE_FAIL|PREEMPTED|BOOT_FAIL|DEADLINE) echo failed;;
  *) echo running;; esac'
cluster-generic-cancel-cmd: scancel

# With the status commands below, a job counts as done once the scheduler no longer runs it. If it died,
# Snakemake then finds its output missing, and retries.

# PBS Pro or OpenPBS
# cluster-generic-submit-cmd: qsub -V -A ACCOUNT -q QUEUE -l select=1:ncpus={threads}:mem={resources.mem_mb}mb -l walltime=$(({resources.runtime} * 60)) -j oe -o .snakemake/log
# cluster-generic-status-cmd: sh -c 'qstat "$0" >/dev/null 2>&1 && echo running || echo success'
# cluster-generic-cancel-cmd: qdel

# SGE (h_rss is per slot, and the parallel environment's name differs by site)
# cluster-generic-submit-cmd: qsub -terse -V -cwd -P PROJECT -q QUEUE -pe smp {threads} -l h_rss=$(({resources.mem_mb} / {threads}))M,h_rt=$(({resources.runtime} * 60)) -j y -o .snakemake/log
# cluster-generic-status-cmd: sh -c 'qstat -j "$0" >/dev/null 2>&1 && echo running || echo success'
# cluster-generic-cancel-cmd: qdel

# LSF
# cluster-generic-submit-cmd: sh -c 'bsub -P PROJECT -q QUEUE -n {threads} -M {resources.mem_mb}MB -R "span[hosts=1] rusage[mem={resources.mem_mb}MB]" -W {resources.runtime} -o .snakemake/log/cluster-%J.log < "$0" | grep -o "[0-9][0-9]*" | head -n 1'
# cluster-generic-status-cmd: sh -c 'case $(bjobs -noheader -o stat "$0" 2>&1) in EXIT) echo failed;; DONE|*"not found"*) echo success;; *) echo running;; esac'
# cluster-generic-cancel-cmd: bkill
