#!/bin/sh
# Runs each program of this bundle with and without Ferrite, and compares the outputs.
#
# Usage: run.sh [word...]   With words, only the programs that have one of them in their names.
#
#   ROUNDS=3            runs of each benchmark, of which the best counts
#   LIMIT=120           seconds for one run
#   LOGS=<bundle>/logs  where the outputs stay
#   GLIBC=bundled       use the bundle's glibc even if this machine's would do
#
# The status is 0 if all agree, 1 if a program differs or fails, and 2 if nothing could run.
set -u
export LC_ALL=C OMP_TARGET_OFFLOAD=mandatory
unset LIBOMPTARGET_INFO

bundle=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd)
arch=$(cat "$bundle/arch")
rounds=${ROUNDS:-3} limit=${LIMIT:-120} logs=${LOGS:-$bundle/logs} glibc=${GLIBC:-system}
libraries=$bundle/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
readonly no_device=3 timed_out=124 probe_length=4000000

give_up() {
  printf 'run.sh: %s\n' "$@" >&2
  exit 2
}

# launch <executable> [argument]
launch() {
  if [ "$glibc" = bundled ]; then
    set -- "$bundle/glibc/ld.so" --library-path "$bundle/glibc:$libraries" "$@"
  else
    set -- env LD_LIBRARY_PATH="$libraries" "$@"
  fi
  timeout --foreground -k 5 "$limit" "$@" </dev/null
}

find_device() {
  launch "$bundle/probe" load >"$logs/probe" 2>&1 || glibc=bundled
  launch "$bundle/probe" >"$logs/probe" 2>&1
  case $? in
  0) echo "Device: $arch, with the $glibc glibc" ;;
  "$no_device")
    give_up "no device for $arch was found." \
      "It takes an NVIDIA driver with libcuda.so.1, and a GPU of that architecture."
    ;;
  *) give_up "a simple kernel fails on the device, without Ferrite:" "$(cat "$logs/probe")" ;;
  esac
  [ "$arch" = host ] ||
    nvidia-smi --query-gpu=name,driver_version --format=csv,noheader 2>/dev/null
}

# The functions below work on the program $name, whose outputs start with $log.

# run <version> [argument]: sets the verdict if it fails.
run() {
  version=$1
  shift
  launch "$bundle/bin/$name/$version" "$@" >"$log.$version.out" 2>"$log.$version.err"
  status=$?
  case $status in
  0) return 0 ;;
  "$timed_out") verdict="FAILS: $version takes over $limit s" ;;
  *) verdict="FAILS: $version ends with status $status" ;;
  esac
  return 1
}

checksum() { cksum <"$log.$1.out"; }

compare_test() {
  run plain && run ferrite || return
  expected=$(checksum plain)
  [ "$(checksum ferrite)" != "$expected" ] || return
  verdict=DIFFERS
  run plain || return
  [ "$(checksum plain)" = "$expected" ] || verdict="VARIES: plain differs from itself"
}

# A benchmark's last line has its time and a hash of its results. Each round adds them to a file.
# measure <argument> <version...>
measure() {
  length=$1 round=0
  shift
  : >"$log.rounds"
  while [ $((round += 1)) -le "$rounds" ]; do
    for version; do
      run "$version" "$length" || return
      echo "$version $(tail -n 1 "$log.$version.out")" >>"$log.rounds"
    done
  done
}

best_seconds() {
  awk -v version="$1" '$1 == version && (!n++ || $2 < best) { best = $2 } END { print best }' \
    "$log.rounds"
}

# Sets the argument to the length of host work that takes as long as the copy.
balance() {
  measure 0 plain && copy=$(best_seconds plain) && measure "$probe_length" plain || return
  argument=$(awk -v copy="$copy" -v both="$(best_seconds plain)" -v probe="$probe_length" 'BEGIN {
    work = both - copy > copy / 10 ? both - copy : copy / 10
    printf "%.0f", probe * copy / work
  }')
}

# Prints what the runtime's log says was copied, or the local memory of a CUDA kernel.
count_bytes() {
  (
    export LIBOMPTARGET_INFO=32
    launch "$bundle/bin/$name/$1" "$argument" 2>&1 >/dev/null || echo "run.sh: failed"
  ) | awk '
    /Copying data from|^Local memory/ { sub(/.*Size=/, ""); sum += $0; seen = 1 }
    /run.sh: failed$/ { failed = 1 }
    END { if (failed) print "failed"; else if (seen) printf "%.0f\n", sum; else print "-" }'
}

compare_benchmark() {
  [ "$argument" != balanced ] || balance || return
  set -- plain ferrite
  [ ! -e "$bundle/bin/$name/by-hand" ] || set -- "$@" by-hand
  measure "$argument" "$@" || return
  verdict=$(awk '
    NF != 3 { silent = $1 }
    NR == 1 { expected = $3 "" }
    $3 "" != expected { differs[$1] = 1 }
    END {
      if (silent) print "FAILS: " silent " prints no result"
      else if ("plain" in differs) print "VARIES: plain differs from itself"
      else if ("ferrite" in differs) print "DIFFERS"
      else if ("by-hand" in differs) print "DIFFERS: only by-hand"
      else print "same"
    }' "$log.rounds")
  for version; do
    bytes=$(count_bytes "$version")
    [ "$bytes" != failed ] || [ "$verdict" != same ] || verdict="FAILS: $version, when it logs"
    echo "$name $version $(best_seconds "$version") $bytes" >>"$logs/figures"
  done
}

print_figures() {
  [ -s "$logs/figures" ] || return 0
  awk '
    BEGIN {
      row = "%-30s %-8s %10s %8s %14s %8s\n"
      printf "\n" row, "Program", "Version", "Time (ms)", "/ plain", "Bytes", "/ plain"
    }
    function ratio(own, plain) { return plain + 0 > 0 ? sprintf("%.3f", own / plain) : "-" }
    $2 == "plain" { seconds = $3; bytes = $4 }
    { printf row, $1, $2, sprintf("%.3f", $3 * 1000), ratio($3, seconds), $4, ratio($4, bytes) }
  ' "$logs/figures"
  echo "Bytes are those copied to and from the device. For constants, a thread's local memory."
}

is_chosen() {
  for word; do
    case $name in *"$word"*) return 0 ;; esac
  done
  [ $# = 0 ]
}

for number in "$rounds" "$limit"; do
  case $number in *[!0-9]* | 0*) give_up "ROUNDS and LIMIT must be positive integers." ;; esac
done
mkdir -p "$logs" && true >"$logs/figures" || give_up "cannot write to $logs. Set LOGS."
find_device

total=0 problems=0
while read -r kind name argument; do
  is_chosen "$@" || continue
  log=$logs/$(echo "$name" | tr / .) verdict=same
  if [ "$kind" = test ]; then compare_test; else compare_benchmark; fi
  printf '%-64s %s\n' "$name" "$verdict"
  total=$((total + 1))
  [ "$verdict" = same ] || problems=$((problems + 1))
done <"$bundle/programs"

[ "$total" -gt 0 ] || give_up "no program has such a name. See $bundle/programs."
print_figures
printf '\n%s of %s programs agree. The outputs are in %s.\n' $((total - problems)) "$total" "$logs"
[ "$problems" = 0 ]
