# The README's commands work, and print what it shows. Its Rust sample is a doctest.
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export CARGO_INSTALL_ROOT=$work PATH=$work/bin:$PATH
blocks() { sed -n "/^\`\`\`$1\$/,/^\`\`\`\$/{/^\`\`\`/!p}" README.md; }

blocks sh >"$work/commands"
grep -q '^cargo test' "$work/commands"
bash -ex "$work/commands"

blocks console >"$work/shown"
grep '^\$ ' "$work/shown" | while read -r line; do
    echo "$line"
    bash -c "${line#$ }" 2>&1 </dev/null || true
done | grep -v '^$' | diff "$work/shown" -
