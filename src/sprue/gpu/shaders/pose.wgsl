// Poses rows of one rig as `kernels.pose` does: one workgroup for each row, and one thread for each joint.
// `kernels.orders` describes the input.

struct Joint { rest: mat3x4f, parent: u32, lane: u32, followed: i32, is_sheared: u32 }
struct Table { frames: u32, animated: u32, in_place: u32, starts: array<u32, 3>, strides: array<u32, 3> }
struct Term { clip: u32, table: u32, flags: u32, frame: u32, fraction: f32, late: f32, weight: f32, mask: u32, against: u32 }
struct Pose { translation: vec3f, rotation: vec4f, scale: vec3f }

@group(0) @binding(0) var<storage> joints: array<Joint>;
@group(0) @binding(1) var<storage> tables: array<Table>;
@group(0) @binding(2) var<storage> keys: array<f32>;
@group(0) @binding(3) var<storage> words: array<u32>;
@group(0) @binding(4) var<storage> parents: array<mat3x4f>;
@group(0) @binding(5) var<storage, read_write> matrices: array<mat3x4f>;

const JOINTS = ${joints}u;
const THREADS = ${threads}u;
const SAMPLED_LANES = ${sampled_lanes}u;
const PARENT_JOINTS = ${parent_joints}u;
const BONE = ${bone}u;
const DONE = 0xffffffffu;

var<workgroup> partial: array<mat3x4f, THREADS>;
var<workgroup> above: array<u32, THREADS>;

fn number(at: u32) -> f32 { return bitcast<f32>(words[at]); }

fn quad(at: u32) -> vec4f { return vec4f(number(at), number(at + 1), number(at + 2), number(at + 3)); }

fn matrix_at(at: u32) -> mat3x4f { return mat3x4f(quad(at), quad(at + 4), quad(at + 8)); }

fn term_at(at: u32) -> Term {
    let clip = words[at] & 0xffff;
    let flags = words[at + 1] & 0xff;
    let parts = unpack2x16unorm(words[at + 2]);
    let table = select(clip, tables[clip].in_place, (flags & $IN_PLACE) != 0);
    return Term(clip, table, flags, words[at + 1] >> 8, parts.x, parts.y, number(at + 3), words[at + 4], words[at] >> 16);
}

// One part of a transform, which has `width` numbers. Keys lie as `kernels.sample` says.
fn between(table: u32, part: u32, width: u32, frame: u32, fraction: f32, lane: u32) -> vec4f {
    let stride = tables[table].strides[part];
    let before = tables[table].starts[part] + frame * stride + lane / 16 * width * 16 + lane % 16;
    let channels = vec4u(0, 16, 32, (width - 1) * 16);
    let a = before + channels;
    let b = a + stride;
    return mix(vec4f(keys[a.x], keys[a.y], keys[a.z], keys[a.w]), vec4f(keys[b.x], keys[b.y], keys[b.z], keys[b.w]), fraction);
}

fn sampled(table: u32, frame: u32, fraction: f32, lane: u32) -> Pose {
    return Pose(
        between(table, 0, 3, frame, fraction, lane).xyz,
        normalize(between(table, 1, 4, frame, fraction, lane)),
        between(table, 2, 3, frame, fraction, lane).xyz,
    );
}

// Normalised lerp, with the weight that `kernels.blend` corrects to follow slerp.
fn blended(a: Pose, b: Pose, weight: f32) -> Pose {
    let cosine = dot(a.rotation, b.rotation);
    let d = abs(cosine);
    let s = weight - 0.5;
    let fit = dot(vec3f(1, s * s, s * s * s * s) * mat4x3f($slerp_fit), vec4f(1, d, d * d, d * d * d));
    let turned = weight + (1 - d) * weight * s * (weight - 1) * fit;
    let rotation = a.rotation * (1 - turned) + b.rotation * select(turned, -turned, cosine < 0);
    return Pose(mix(a.translation, b.translation, weight), normalize(rotation), mix(a.scale, b.scale, weight));
}

fn product(a: vec4f, b: vec4f) -> vec4f {
    return vec4f(a.w * b.xyz + b.w * a.xyz + cross(a.xyz, b.xyz), a.w * b.w - dot(a.xyz, b.xyz));
}

fn added(below: Pose, pose: Pose, reference: Pose, weight: f32) -> Pose {
    let change = Pose(
        pose.translation - reference.translation,
        product(reference.rotation * vec4f(-1, -1, -1, 1), pose.rotation),
        (pose.scale * reference.scale + 1e-20) / (reference.scale * reference.scale + 1e-20),
    );
    let part = blended(Pose(vec3f(0), vec4f(0, 0, 0, 1), vec3f(1)), change, weight);
    return Pose(below.translation + part.translation, product(below.rotation, part.rotation), below.scale * part.scale);
}

// A quaternion of zeros turns nothing.
fn composed(pose: Pose) -> mat3x4f {
    let q = pose.rotation;
    let d = q.xyz * 2 / max(dot(q, q), 1e-30);
    return mat3x4f(
        vec4f(vec3f(1 - q.y * d.y - q.z * d.z, q.x * d.y - q.w * d.z, q.x * d.z + q.w * d.y) * pose.scale, pose.translation.x),
        vec4f(vec3f(q.x * d.y + q.w * d.z, 1 - q.x * d.x - q.z * d.z, q.y * d.z - q.w * d.x) * pose.scale, pose.translation.y),
        vec4f(vec3f(q.x * d.z - q.w * d.y, q.y * d.z + q.w * d.x, 1 - q.x * d.x - q.y * d.y) * pose.scale, pose.translation.z),
    );
}

fn masked(term: Term, lane: u32) -> f32 {
    let is_partial = (term.flags & ($ABOVE | $ADDS)) != 0;
    return keys[term.mask + lane] * term.weight * select(1, keys[tables[term.clip].animated + lane], is_partial);
}

// What is left for the tracks below, of a joint's weight in the track whose terms start at `first`.
fn left_below(first: u32, end: u32, lane: u32) -> f32 {
    var left = 1.0;
    for (var at = first; at < end; at += $TERM_WORDS) {
        let term = term_at(at);
        if at > first && (term.flags & $OPENS_TRACK) != 0 { break; }
        left -= select(masked(term, lane), 0, (term.flags & $ADDS) != 0);
    }
    return max(left, 0);
}

// One joint's local matrix under the terms from `first` up to `end`, as `kernels.layering` lays them.
fn laid(joint: Joint, first: u32, end: u32) -> mat3x4f {
    let lane = joint.lane;
    if first == end || lane >= SAMPLED_LANES { return joint.rest; }
    var pose: Pose;
    var so_far = 1.0;
    var driven = 0.0;
    for (var at = first; at < end; at += $TERM_WORDS) {
        let term = term_at(at);
        let own = sampled(term.table, term.frame, term.fraction, lane);
        let in_new = keys[tables[term.table].animated + lane];
        var weight = term.weight;
        if (term.flags & $COVERS) == 0 {
            if at == first { pose = sampled(${rest_table}u, 0, 0, lane); }
            if (term.flags & $OPENS_TRACK) != 0 { so_far = left_below(at, end, lane); }
            weight = masked(term, lane);
            if (term.flags & $ADDS) == 0 {
                so_far += weight;
                weight = min(weight / max(so_far, 1e-9), 1);
            }
        }
        if (term.flags & $ENGINE_FADE) != 0 {
            let in_old = keys[tables[term_at(at - $TERM_WORDS).clip].animated + lane];
            weight = mix(1, mix(term.late, weight, in_new), in_old);
        }
        driven += in_new * weight;
        if (term.flags & $ADDS) != 0 {
            pose = added(pose, own, sampled(term.against, 0, 0, lane), weight);
        } else if at == first && (term.flags & $COVERS) != 0 {
            pose = own;
        } else {
            pose = blended(pose, own, weight);
        }
    }
    if joint.is_sheared != 0 && driven == 0 { return joint.rest; }
    return composed(pose);
}

fn turn_at(at: u32) -> mat3x4f { return composed(Pose(vec3f(0), quad(at), vec3f(1))); }

@compute @workgroup_size(THREADS)
fn main(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) j: u32,
) {
    // The header has the number of orders, where the terms, the overrides and the given matrices start, and
    // how many overrides an order has. Workgroups past the last order repeat it.
    let index = min(workgroup_number(group, groups), words[0] - 1);
    let order = $HEADER_WORDS + index * $ORDER_WORDS;
    let out = words[order + $ROW] * JOINTS;
    let carrier = words[order + $PARENT] * PARENT_JOINTS;
    let is_given = words[order + $COUNT] == DONE;

    var matrix = matrix_at(order);
    var next = DONE;
    if j == 0 && PARENT_JOINTS > 0 {
        matrix = times(parents[carrier + BONE], matrix);
    } else if j > 0 && j < JOINTS && !is_given {
        let joint = joints[j];
        if joint.followed >= 0 {
            matrix = parents[carrier + u32(joint.followed)];
        } else {
            let first = words[1] + words[order + $FIRST] * $TERM_WORDS;
            matrix = laid(joint, first, first + words[order + $COUNT] * $TERM_WORDS);
            next = joint.parent;
            for (var k = 0u; k < words[4]; k++) {
                let at = words[2] + (index * words[4] + k) * 9;
                if u32(number(at)) == joint.lane { matrix = times(times(turn_at(at + 1), matrix), turn_at(at + 5)); }
            }
        }
    }

    // Pointer jumping: in each round, a joint takes in all that its next ancestor has taken in.
    for (var step = 0; step < $rounds; step++) {
        partial[j] = matrix;
        above[j] = next;
        workgroupBarrier();
        if next != DONE {
            matrix = times(partial[next], matrix);
            next = above[next];
        }
        workgroupBarrier();
    }
    if is_given {
        for (var k = j; k < JOINTS; k += THREADS) {
            matrices[out + k] = matrix_at(words[3] + (words[order + $FIRST] * JOINTS + k) * 12);
        }
    } else if j < JOINTS {
        matrices[out + j] = matrix;
    }
}
