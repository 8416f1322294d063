cargo fmt --all --check
cargo clippy --workspace --all-targets -- -D warnings
cargo clippy -p spvgate-bench --all-targets --features naga -- -D warnings
RUSTDOCFLAGS='-D warnings' cargo doc --workspace --no-deps
