cargo xtask rules --check
