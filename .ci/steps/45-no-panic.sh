# The whole C interface links with nothing but memcpy and its kin. A panic path would need `abort`, and an allocation
# an allocator. The footprint step makes the same link on Arm for five feature sets.
.ci/need llvm-objdump llvm
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

links_on_host() {
    cargo xtask install --prefix "$work" "$@" >/dev/null
    cc -shared -fPIC -ffreestanding -nostdlib -Wl,-z,defs examples/c-driver/memory.c -o "$work/proof.so" \
        $(grep -oP '\bspvgate_\w+(?=\()' ffi/include/spvgate.h | sed 's/^/-Wl,--require-defined=/') "$work/lib/libspvgate.a"
}
links_on_host
# Less inlining can leave other panic paths.
links_on_host --profile small --features admission,all-rules,messages

# The proof can fail: overflow checks put panic paths into the core.
fails() {
    CARGO_PROFILE_SMALL_OVERFLOW_CHECKS=true "$@" >"$work/log" 2>&1 && return 1
    grep -E 'undefined.*abort' "$work/log" || { cat "$work/log"; return 1; }
}
fails links_on_host --profile small --features admission
fails cargo xtask footprint --features ''
