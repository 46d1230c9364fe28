#!/usr/bin/env bash
# Tunes one shard in each task of a job array, which counts from 0. The arguments after FOLDER go to `tilewright tune`.
#
#   job=$(sbatch --parsable --array=0-7 --gpus=1 tune.sbatch FOLDER shapes.csv --budget 600)
#   srun --dependency=afterok:$job sh -c 'tilewright store merge FOLDER/*.db --store all.db'
#
# A task that is requeued goes on from its store. To submit some tasks again, say how many there were in all:
#
#   SHARDS=8 sbatch --array=2,5 --gpus=1 tune.sbatch FOLDER shapes.csv --budget 600
#
#SBATCH --job-name=tilewright
#SBATCH --array=0-3
#SBATCH --requeue
#SBATCH --open-mode=append
set -euo pipefail

folder=${1:?usage: sbatch tune.sbatch FOLDER SHAPES... [OPTION...]}
shard=$SLURM_ARRAY_TASK_ID
exec tilewright tune "${@:2}" --shard "$shard/${SHARDS:-$SLURM_ARRAY_TASK_COUNT}" --store "$folder/shard-$shard.db"
