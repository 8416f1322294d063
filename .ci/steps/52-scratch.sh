# For 99% of the valid real modules, the scratch in use is at most twice the module's size plus 16 KiB.
compare=../shared/tools/compare
if [ ! -x $compare ]; then
    echo "skipped: there is no $compare"
    exit
fi
.ci/need jq
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cargo build --release
$compare export real --to "$work" >/dev/null
for folder in "$work"/valid/*; do
    options=${folder##*/}
    target/release/spvgate --format json --like-spirv-val --target-env ${options//--/ --} "$folder"
done >"$work/reports"
jq -r .file "$work/reports" | xargs -d '\n' stat -c %s | paste - <(jq .scratch_bytes "$work/reports") | awk '
    { within += $2 <= 2 * $1 + 16384 }
    END { printf "%d of %d modules (%.2f%%) are within the line\n", within, NR, 100 * within / NR; exit within < 0.99 * NR }'
