# What every other step relies on.
.ci/need cc gcc libc6-dev
.ci/need git
cargo fmt --version || rustup component add rustfmt
cargo clippy --version || rustup component add clippy
cargo fetch --locked
