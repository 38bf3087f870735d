# Compiles through a distcc server of its own: distributed.sh <folder with a prefix> <source>
set -euo pipefail
# The server gives up root, and must still reach the plugin and the source.
work=$(mktemp --directory --tmpdir=/tmp)
chmod a+rwx "$work"
cp -r "$1/prefix" "$2" "$work"
cd "$work"
port=$(python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])')
type -P clang >allowed
DISTCC_CMDLIST=$work/allowed TMPDIR=$work distccd --daemon --no-detach --listen 127.0.0.1 \
  --allow 127.0.0.1 --port "$port" --jobs 1 --log-file log --log-level info &
server=$!
trap 'kill $server; rm -rf "$work"' EXIT
wait_for() { timeout 30 bash -c 'until grep -qs "$0" log; do sleep 0.1; done' "$1"; }
wait_for "listening on"

read -ra flags < <(PKG_CONFIG_PATH=$work/prefix/lib/pkgconfig pkg-config --define-prefix --cflags ferrite)
compile=(clang -O3 "${flags[@]}" -Xclang -mllvm -Xclang -ferrite-trace -c "$(basename "$2")" -o)
"${compile[@]}" local.o
llvm-nm local.o | grep '\.ferrite$'
DISTCC_DIR=$work DISTCC_HOSTS=127.0.0.1:$port DISTCC_FALLBACK=0 distcc "${compile[@]}" remote.o
wait_for COMPILE_OK
cmp local.o remote.o
