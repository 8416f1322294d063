# One C program, written against libspirv.h, must pass with the original library and with both forms of ours.
reference=$(.ci/reference)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cargo build --release

check() {
    cc -std=c11 -Wall -Wextra -Werror -pthread -isystem "$reference/include" ffi/spirv-tools/tests/drop_in.c "$@" -o "$work/test"
    "$work/test" examples/shaders/histogram.spv
}
check -L"$reference/lib" -Wl,-rpath,"$reference/lib" -lSPIRV-Tools-shared
check -Ltarget/release -Wl,-rpath,"$PWD/target/release" -lspvgate_spirv_tools
check target/release/libspvgate_spirv_tools.a -ldl -lm

# Nothing of the validation interface is missing from the library, and no flag from the command.
exports() { nm --dynamic --defined-only --format=just-symbols "$1" | grep '^spvValidat' | sort; }
diff <(exports "$reference/lib/libSPIRV-Tools-shared.so") <(exports target/release/libspvgate_spirv_tools.so)
flags() { "$1" --help | grep -oE -- '--[a-z][a-z0-9-]+' | sort -u; }
diff /dev/null <(comm -23 <(flags "$reference/bin/spirv-val") <(flags target/release/spvgate))
