# Holds our verdicts against spirv-val's on a corpus that is kept beside the project.
compare=../shared/tools/compare
if [ ! -x $compare ]; then
    echo "skipped: there is no $compare"
    exit
fi
finished='capability|data|interfaces|location_rollover|logical_pointers|barriers|atomics|non_uniform|memory_semantics'
finished+='|version|layout|literals|extensions|type_unique|limits|cfg|ssa|adjacency'

.ci/need python3
cargo build --release
$compare verdicts suite --only "^($finished)/"

# Finished or not, no family may refuse a valid module or break.
totals=$($compare verdicts suite real | tail -n 1) || true
echo "$totals"
[[ $totals == *' 0 refused, 0 broke'* ]]
