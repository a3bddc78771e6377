#!/usr/bin/env bash
# Generates and labels a dataset as a Slurm job array. After a failure, submit it again, whole or with just the
# failed numbers in --array: it skips what is done.
# usage, from the folder that holds shard.sh: sbatch --array=1-N slurm.sbatch DIR N [options of nimsum gen...]
#SBATCH --job-name=nimsum
#SBATCH --cpus-per-task=1
#SBATCH --time=1:00:00
set -euo pipefail

export OMP_NUM_THREADS=${SLURM_CPUS_PER_TASK:-1}
# Slurm runs a copy of this file, so its own place says nothing of shard.sh's.
exec "$SLURM_SUBMIT_DIR/shard.sh" "$1" "${SLURM_ARRAY_TASK_ID:?submit this with --array}" "${@:2}"
