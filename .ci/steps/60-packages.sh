# The committed project installs from git and from its crates, and then validates a shader outside the checkout.
.ci/need jq
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export CARGO_TARGET_DIR=$work/target
cp examples/shaders/histogram.spv "$work"
git clone --quiet . "$work/clone"

validates() {
    "$1" --target-env vulkan1.1 histogram.spv
    "$1" --target-env vulkan1.0 --format json histogram.spv >verdict.json && return 1
    grep -q VersionFitsEnvironment verdict.json
}

cd "$work"
cargo install --quiet --debug --locked --git "file://$work/clone" --root from-git spvgate-cli
validates from-git/bin/spvgate

# `cargo package` builds each crate from its archive, against the archives of the others.
cd clone
published=$(cargo metadata --no-deps --format-version 1 | jq -r '.packages[] | select(.publish != []) | "--package=" + .name')
cargo package --quiet --locked $published
cd ..
rm -rf clone

mkdir crates
patches=()
for archive in target/package/*.crate; do
    name=$(basename "${archive%-[0-9]*}")
    mkdir "crates/$name"
    tar -xzf "$archive" -C "crates/$name" --strip-components 1
    test -s "crates/$name/LICENSE-MIT" -a -s "crates/$name/LICENSE-APACHE"
    patches+=(--config "patch.crates-io.$name.path='$work/crates/$name'")
done
cargo install --quiet --debug "${patches[@]}" --path crates/spvgate-cli --root from-crates
validates from-crates/bin/spvgate
