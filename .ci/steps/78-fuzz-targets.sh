# Fuzzing takes too long for CI, but its targets must not rot. `cargo test` runs their checks on the seeds.
.ci/need c++ g++
cargo fmt --check --manifest-path tests/fuzz/Cargo.toml
cargo clippy --manifest-path tests/fuzz/Cargo.toml --target-dir target --locked -- -D warnings
