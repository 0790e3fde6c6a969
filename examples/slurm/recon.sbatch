#!/bin/bash
# Reconstructs one scan in shards, into a folder that every node can reach.
#
#   sbatch recon.sbatch SCAN DIR [more flags of scoria recon]
#
# Each task of the array makes one shard. --ntasks adds shards within each of them. For GPUs, add
# --gpus-per-task=1. To finish a job that lost a node, submit it again: finished slices are kept.
#
#SBATCH --job-name=scoria-recon
#SBATCH --array=0-3
#SBATCH --mem=5G
#SBATCH --requeue
set -euo pipefail

scan=${1:?the scan} dir=${2:?the output folder}
shift 2

# The process takes up to 400 MB more than --memory, so keep --mem above their sum.
srun "${SCORIA:-scoria}" recon "$scan" -o "$dir/" --shard slurm --memory 4G "$@"
