# Compiles through an sccache server of its own: cached.sh <folder with a prefix> <source>
set -euo pipefail
cd "$1"
read -ra flags < <(PKG_CONFIG_PATH=prefix/lib/pkgconfig pkg-config --cflags ferrite)
compile=(clang -O3 "${flags[@]}" -c "$2" -o)

SCCACHE_SERVER_PORT=$(python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])')
export SCCACHE_SERVER_PORT SCCACHE_DIR=$PWD/cache SCCACHE_CONF=$PWD/none SCCACHE_IDLE_TIMEOUT=60
sccache --start-server >/dev/null
trap 'sccache --stop-server >/dev/null' EXIT

"${compile[@]}" direct.o
llvm-nm direct.o | grep '\.ferrite$'
for object in missed.o hit.o; do
  sccache "${compile[@]}" $object
  cmp direct.o $object
done

cp prefix/lib/libferrite-22.so upgrade.so
echo >>upgrade.so
bash "$(dirname "$0")/../../../scripts/install" 22 "$PWD/prefix" "" "$PWD/upgrade.so"
sccache "${compile[@]}" upgraded.o
sccache --show-stats
# CHECK: Cache hits 1
# CHECK: Cache misses 2
