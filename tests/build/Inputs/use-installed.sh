# Builds and runs the examples for pkg-config and find_package: use-installed.sh <prefix> <folder>
set -euo pipefail
exec 2>&1
examples=$(dirname "$0")/../../../examples
trace="-Xclang -mllvm -Xclang -ferrite-trace"

mkdir -p "$2"
cp "$examples"/pkg-config/* "$2"
CFLAGS=$trace PKG_CONFIG_PATH=$1/lib/pkgconfig make -C "$2" CC=clang
"$2/means"
# CHECK: -fpass-plugin={{.*}}/lib/libferrite-22.so
# CHECK: means.c:13:3: remark: loop nest optimized
# CHECK: optimized version ran
# CHECK: the means go from 999.5 to 2997.5

cmake -S "$examples/find-package" -B "$2/build" -DCMAKE_PREFIX_PATH="$1" \
  -DCMAKE_CXX_COMPILER=clang++ -DCMAKE_BUILD_TYPE=Release
cmake --build "$2/build"
"$2/build/walks"
# CHECK: walks.cpp:11:3: remark: loop nest optimized
# CHECK-DAG: 600 walks from the first node to the last
# CHECK-DAG: walks.cpp:11, in {{.*}}: optimized
