# With every optional family left out, a case keeps its verdict or is undecided.
cargo test --package spvgate-tests --no-default-features
cargo test --package spvgate-tests --no-default-features --features graphics --test admission --test cases
cargo check --package spvgate-cli --package spvgate-spirv-tools --no-default-features
cargo test --package spvgate --lib --no-default-features
