# Holds our verdicts against spirv-val's on a corpus that is kept beside the project.
compare=../shared/tools/compare
if [ ! -x $compare ]; then
    echo "skipped: there is no $compare"
    exit
fi

.ci/need python3
cargo build --release
totals=$($compare verdicts suite real spec )
echo "$totals"
read -r vuids others < <(sed -E 's/.* ([0-9]+) vuids, ([0-9]+) other vuid/\1 \2/' <<<"${totals##*$'\n'}")
[ $((others * 100)) -le $((vuids * 3)) ]
$compare mutants --seed 1 --count 50000

# Without the optional families, a module that needs one is undecided, which `compare` counts as "broke".
cargo build --package spvgate-spirv-tools --no-default-features --target-dir target/smallest
totals=$($compare verdicts --lib target/smallest/debug/libspvgate_spirv_tools.so | tail -n 1) || true
echo "$totals"
[[ $totals == *' 0 admitted, 0 refused,'* ]]
