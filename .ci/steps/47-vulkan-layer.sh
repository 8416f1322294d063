# Over lavapipe, the layer lets a good shader run, and refuses a bad one before the driver sees it.
VK_ICD_FILENAMES=$(.ci/lavapipe)
export VK_ICD_FILENAMES
.ci/need vulkaninfo vulkan-tools
reference=$(.ci/reference)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cargo build --package spvgate-ffi --package spvgate-cli

example=examples/vulkan-layer
compile=(cc -std=c11 -O1 -Wall -Wextra -Werror)
"${compile[@]}" -shared -fPIC -pthread -Iffi/include $example/layer.c target/debug/libspvgate_ffi.a -o "$work/libVkLayer_spvgate.so"
"${compile[@]}" $example/dispatch.c -lvulkan -o "$work/dispatch"
cp $example/VkLayer_spvgate.json target/debug/spvgate "$work"
"$reference/bin/glslang" --quiet -V $example/squares.comp -o "$work/good.spv"
"$reference/bin/glslang" --quiet -V -DWIDE $example/squares.comp -o "$work/wide.spv"
cd "$work"
head -c -4 good.spv >cut.spv

# refuses CALL REASON ARGUMENTS...
refuses() {
    layered "${@:3}" 2>stderr && return 1
    cat stderr
    grep -q "^spvgate: $1 refused.*$2" stderr && grep -q "^$1 failed" stderr
}
layered() { VK_LAYER_PATH=$work VK_INSTANCE_LAYERS=VK_LAYER_SPVGATE_admission ./dispatch "$@"; }

[ "$(layered good.spv 64)" = 85344 ]
[ "$(layered good.spv 1024)" = 357389824 ]
[ "$(layered wide.spv 64 int64)" = 85344 ]
# The driver alone does not notice that the feature is off.
[ "$(./dispatch wide.spv 64)" = 85344 ]
refuses vkCreateShaderModule 'pCode-08740.*needs shaderInt64' wide.spv 64
refuses vkCreateShaderModule function cut.spv 64
refuses vkCreateComputePipelines 'x-06429.*1025 wide' good.spv 1025

# The command reaches the same verdicts from what vulkaninfo says of the device.
vulkaninfo --json --output lavapipe.json
./spvgate --device lavapipe.json --spec 0=1024 wide.spv
./spvgate --device lavapipe.json --spec 0=1025 --format json wide.spv >verdict.json && exit 1
grep -q x-06429 verdict.json
