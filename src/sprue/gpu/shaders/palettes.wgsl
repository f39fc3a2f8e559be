// Does the jobs of `kernels.palettes`: one workgroup for each, and one thread for each binding.

struct Binding { offset: mat3x4f, joint: u32 }
struct Job { row: u32, block: u32, start: u32 }
struct Jobs { count: u32, joints: u32, each: array<Job> }

@group(0) @binding(0) var<storage> jobs: Jobs;
@group(0) @binding(1) var<storage> block_starts: array<u32>;
@group(0) @binding(2) var<storage> bindings: array<Binding>;
@group(0) @binding(3) var<storage> matrices: array<mat3x4f>;
@group(0) @binding(4) var<storage, read_write> palettes: array<mat3x4f>;

@compute @workgroup_size(32)
fn main(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) thread: u32,
) {
    let number = workgroup_number(group, groups);
    if number >= jobs.count { return; }
    let job = jobs.each[number];
    let first = block_starts[job.block];
    for (var b = first + thread; b < block_starts[job.block + 1]; b += 32) {
        let joint = matrices[job.row * jobs.joints + bindings[b].joint];
        palettes[job.start + b - first] = times(joint, bindings[b].offset);
    }
}
