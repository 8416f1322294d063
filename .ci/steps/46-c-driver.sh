# The driver example links with no C library, admits a good shader and says what is wrong with a bad one.
.ci/need make
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cargo xtask install --prefix "$work" >/dev/null
cp examples/c-driver/* "$work"
make -C "$work" PREFIX="$work"
"$work/driver" <examples/shaders/histogram.spv
head -c -4 examples/shaders/histogram.spv | "$work/driver" 2>"$work/log" && exit 1
grep 'the module ends inside' "$work/log"
