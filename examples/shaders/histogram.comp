#version 450
// Counts an image's pixels by brightness. Build with:
//   glslang -V --target-env vulkan1.1 histogram.comp -o histogram.spv

const uint BINS = 64;

layout(local_size_x = 8, local_size_y = 8) in;

layout(set = 0, binding = 0) uniform sampler2D image;
layout(set = 0, binding = 1) buffer Histogram { uint counts[BINS]; } histogram;
layout(push_constant) uniform Settings { float exposure; } settings;

shared uint tile[BINS];

uint bin_of(vec3 colour) {
    float brightness = dot(colour, vec3(0.2126, 0.7152, 0.0722)) * settings.exposure;
    return min(uint(max(brightness, 0.0) * BINS), BINS - 1);
}

void main() {
    // A workgroup has one invocation for each bin.
    uint own = gl_LocalInvocationIndex;
    tile[own] = 0;
    barrier();

    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (all(lessThan(pixel, textureSize(image, 0)))) {
        atomicAdd(tile[bin_of(texelFetch(image, pixel, 0).rgb)], 1);
    }
    barrier();

    atomicAdd(histogram.counts[own], tile[own]);
}
