# Builds the plugin for another LLVM, and runs its passes there: other-llvm.sh <llvm-config> <folder>
set -euo pipefail
exec 2>&1
tests=$(dirname "$0")/../..
library=$2/libferrite.so
usual=$(type -P clang)
mkdir -p "$2"

# The versions share the debug build's folder, and so its dependencies.
LLVM_CONFIG=$1 flock "$tests/../target/debug.lock" bash -c \
  'cargo build --quiet --manifest-path "$0/Cargo.toml" && cp "$0/target/debug/libferrite.so" "$1"' \
  "$tests/.." "$library"
PATH=$("$1" --bindir):$PATH
same=(python3 "$tests/support/same.py" "$library" "$2/program")

# These versions read their options before they load a pass plugin, unless -fplugin names that too.
"${same[@]}" "$tests/support/product.c" -g -fplugin="$library" -Xclang -mllvm -Xclang -ferrite-trace
# CHECK: loop nest optimized: {{.*}}register kernel
# CHECK: optimized version ran

"${same[@]}" "$tests/hosts/Inputs/settings.c"
# CHECK: replaced by constants

"${same[@]}" "$tests/hazards/checked-vector-access.cpp"
# CHECK: checked-vector-access.cpp:{{.*}} nest optimized

# This needs the callbacks of LLVM's pass managers.
"${same[@]}" "$tests/numerics/two-ways-share-an-array.c" -ffp-contract=fast
# CHECK: two-ways-share-an-array.c:{{.*}} loop vectorized

"$usual" -O3 -fpass-plugin="$library" -c "$tests/support/product.c" -o "$2/never.o" || echo refused
# CHECK: ferrite: error: this plugin was built for LLVM [[VERSION]], but the host's LLVM is 22.
# CHECK: refused
