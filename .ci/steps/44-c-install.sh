# From a clean prefix, outside the checkout, a C program builds with pkg-config, CMake and Meson and gives verdicts.
.ci/need pkg-config
.ci/need make
.ci/need cmake
.ci/need meson
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cargo xtask install --prefix "$work/first"
cp -r examples/c-program examples/shaders/histogram.spv ffi/tests/interface.c "$work"
cd "$work"
mv first prefix
export PKG_CONFIG_PATH=$work/prefix/lib/pkgconfig
head -c -4 histogram.spv >cut.spv

gives_verdicts() {
    "$1" histogram.spv
    "$1" cut.spv 2>message && return 1
    grep -E '^[A-Za-z]+ at word [0-9]+: .' message
}

cc c-program/check.c $(pkg-config --cflags --libs spvgate) -Wl,-rpath,"$work/prefix/lib" -o shared
gives_verdicts ./shared
cc -static c-program/check.c $(pkg-config --static --cflags --libs spvgate) -o static
gives_verdicts ./static

cmake -S c-program -B cmake -DCMAKE_PREFIX_PATH="$work/prefix" >/dev/null
cmake --build cmake
gives_verdicts cmake/check
sed -i 's/PRIVATE spvgate::static/PRIVATE spvgate::shared/' c-program/CMakeLists.txt
cmake --build cmake
gives_verdicts cmake/check

meson setup meson c-program >/dev/null
meson compile -C meson
gives_verdicts meson/check

cc -pthread interface.c $(pkg-config --cflags --libs spvgate) -Wl,-rpath,"$work/prefix/lib" -o interface
./interface
