#version 450
// Writes each invocation's square. Specialization constant 0 is the workgroup's width.
#ifdef WIDE
#extension GL_ARB_gpu_shader_int64 : require
#define Number uint64_t
#else
#define Number uint
#endif

layout(local_size_x_id = 0) in;
layout(set = 0, binding = 0) buffer Squares { uint squares[]; };

void main() {
    Number own = Number(gl_GlobalInvocationID.x);
    squares[gl_GlobalInvocationID.x] = uint(own * own);
}
