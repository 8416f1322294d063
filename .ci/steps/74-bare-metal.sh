for target in thumbv7em-none-eabihf riscv32imac-unknown-none-elf x86_64-unknown-none wasm32-unknown-unknown; do
    sysroot=$(.ci/sysroot $target)
    CARGO_ENCODED_RUSTFLAGS=--sysroot=$sysroot cargo build --package spvgate --package spvgate-alloc \
        --no-default-features --features all-rules,messages,spvgate/fast --target $target
done
