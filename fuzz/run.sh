#!/bin/sh
# usage: run.sh FOLDER SECONDS|short [TARGET...]
# Runs FOLDER/fuzzer on the seeds that tests/fuzz_seeds.py put in FOLDER. A timed run keeps what it
# learns in FOLDER/learnt, and adds the small files of $TRUPROF_CORPUS; a short one has a fixed
# seed. Inputs that fail are saved in FOLDER/failed.
set -eu

folder=$(realpath "$1")
length=$2
shift 2
targets=${*:-$("$folder/fuzzer")}

other_tools_files() {
	case $1 in
	read_callgrind | read_folded | read_gmon | read_pmcstat | read_pprof) kind=${1#read_} ;;
	read_gperftools | gzip) kind=pprof ;;
	read_llvm_*) kind=llvm-prof ;;
	read_perf_data) kind=perf.data ;;
	read_perf_script) kind=perf-script ;;
	*) return ;;
	esac
	[ -z "${TRUPROF_CORPUS:-}" ] || find "$(realpath "$TRUPROF_CORPUS")/$kind" -type f -size -16k
}

mkdir -p "$folder/failed"
status=0
for target in $targets; do
	seeds=$(find "$folder/seeds/$target" -type f)
	if [ "$length" = short ]; then
		# Compared values and counts of loops depend on addresses and paths, which vary.
		set -- -seed=1 -runs=2000 -use_cmp=0 -use_counters=0 -timeout=300
	else
		seeds=$(echo "$seeds" && other_tools_files "$target")
		mkdir -p "$folder/learnt/$target"
		set -- -max_total_time="$length" -timeout="${FUZZ_TIMEOUT:-10}" "$folder/learnt/$target"
	fi
	echo "$seeds" | LC_ALL=C sort | paste -sd, | tr -d '\n' >"$folder/$target.seeds"
	if (cd "$folder/files" && FUZZ_TARGET=$target "$folder/fuzzer" -rss_limit_mb=2048 \
		-malloc_limit_mb=512 -artifact_prefix="$folder/failed/$target-" \
		-seed_inputs="@$folder/$target.seeds" -print_final_stats=1 "$@") 2>"$folder/$target.log"; then
		echo "$target: $(grep '^Done' "$folder/$target.log")"
	else
		echo "$target: FAILED"
		grep -v '^#[0-9]' "$folder/$target.log"
		status=1
	fi
done
exit $status
