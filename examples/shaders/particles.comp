// Needs the scalarBlockLayout feature, so it is invalid without --scalar-block-layout.
// glslang -V -g --target-env vulkan1.1 particles.comp -o particles.spv
#version 450
#extension GL_EXT_scalar_block_layout : require

layout(local_size_x = 64) in;

layout(scalar, binding = 0) buffer Particles {
    vec3 positions[];
};

void main() {
    positions[gl_GlobalInvocationID.x].y -= 0.1;
}
