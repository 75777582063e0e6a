# shellcheck shell=bash
# Steps and background jobs for .ci/run. A job's output is kept, and shown whole when it is finished.

logs=$(mktemp -d)
declare -A running=()
stoppable=()

say() {
  printf '== [%d:%02d] %s\n' $((SECONDS / 60)) $((SECONDS % 60)) "$*"
}

step() {
  say "$*"
  "$@"
}

# start_whole NAME COMMAND…: a job that runs to its end even if the run fails, as an installer must.
start_whole() {
  local name=$1
  shift
  say "in the background: $*"
  {
    "$@"
    say "$name is done"
  } >"$logs/$name" 2>&1 </dev/null &
  running[$name]=$!
}

# start NAME COMMAND…: a job in a process group of its own, which is stopped if the run fails.
start() {
  set -m
  start_whole "$@"
  set +m
  stoppable+=("$1")
}

# finish NAME: waits for a job, and fails if it did.
finish() {
  local status=0
  say "waiting for $1"
  wait "${running[$1]}" || status=$?
  unset "running[$1]"
  cat "$logs/$1"
  ((status == 0)) || say "$1 FAILED"
  return "$status"
}

clean_up() {
  for name in "${stoppable[@]}"; do
    [ -z "${running[$name]:-}" ] || kill -- "-${running[$name]}" 2>/dev/null || true
  done
  wait
  rm -rf "$logs"
}
trap clean_up EXIT
