# The core's tests, the rule cases and the properties, on 32-bit big-endian PowerPC.
.ci/need powerpc-linux-gnu-gcc gcc-powerpc-linux-gnu libc6-dev-powerpc-cross
qemu=$(.ci/qemu)
rustup component add rust-src
export CARGO_TARGET_POWERPC_UNKNOWN_LINUX_GNU_LINKER=powerpc-linux-gnu-gcc
export CARGO_TARGET_POWERPC_UNKNOWN_LINUX_GNU_RUNNER="$qemu/qemu-ppc -L /usr/powerpc-linux-gnu"
QUICKCHECK_TESTS=300 RUSTC_BOOTSTRAP=1 cargo test -Zbuild-std --tests \
    --target powerpc-unknown-linux-gnu --package spvgate --package spvgate-alloc --package spvgate-tests
