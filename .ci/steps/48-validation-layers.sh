# Over lavapipe, spvgate admits no device case that the Vulkan validation layers rightly refuse.
VK_ICD_FILENAMES=$(.ci/lavapipe)
export VK_ICD_FILENAMES
[ -f /usr/share/vulkan/explicit_layer.d/VkLayer_khronos_validation.json ] || .ci/need vulkan-validationlayers
cargo run --package spvgate-layers
