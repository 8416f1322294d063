# The header is current and clean, and the C tests pass with AddressSanitizer in both the C and the Rust code.
.ci/need c++ g++
[ -f /usr/include/vulkan/vulkan_core.h ] || .ci/need libvulkan-dev
cargo xtask header --check
strict=(-Wall -Wextra -Werror -pedantic)
cc -std=c99 "${strict[@]}" -fsyntax-only ffi/include/spvgate.h
c++ -std=c++11 "${strict[@]}" -fsyntax-only -x c++ ffi/include/spvgate.h

# Naming the target keeps the flag away from build scripts. The C compiler's runtime serves both languages.
host=$(rustc --print host-tuple)
RUSTC_BOOTSTRAP=1 RUSTFLAGS=-Zsanitizer=address cargo rustc --package spvgate-ffi --crate-type staticlib \
    --no-default-features --features admission,all-rules,messages --target "$host"
for test in ffi/tests/*.c; do
    cc -std=c99 "${strict[@]}" -g -fsanitize=address,undefined -fno-sanitize-recover=all -pthread -Iffi/include \
        "$test" "target/$host/debug/libspvgate_ffi.a" -o "target/$host/c-test"
    "target/$host/c-test"
done
