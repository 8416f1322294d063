# The firmware asserts its verdicts and its stack. Its log must give the reasons, in words that are not in its flash.
sysroot=$(.ci/sysroot thumbv7em-none-eabihf)
PATH=$(.ci/qemu):$PATH
PATH=$(.ci/cargo-tool qemu-run@0.3.1):$PATH
export CARGO_TARGET_DIR=$PWD/target CARGO_TARGET_THUMBV7EM_NONE_EABIHF_RUSTFLAGS=--sysroot=$sysroot
cd examples/firmware
cargo fmt --check
log=$(cargo run --release --locked) || { echo "$log"; exit 1; }
echo "$log"
grep -q 'histogram: admitted' <<<"$log"
grep -q 'cut short: refused: DefinitionEnded.*the module ends inside' <<<"$log"

../../.ci/need llvm-objcopy llvm
llvm-objcopy -O binary "$CARGO_TARGET_DIR"/thumbv7em-none-eabihf/release/firmware "$CARGO_TARGET_DIR/firmware.bin"
if grep -q 'the module ends inside' "$CARGO_TARGET_DIR/firmware.bin"; then exit 1; fi
