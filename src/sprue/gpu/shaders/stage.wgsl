// What the vertex and fragment shaders share, and the morphing and skinning of a vertex.

struct View {
    matrix: mat4x4f,  // to the target's pixels and to Z, each times w, and then w
    level: mat3x3f,   // from the world to the camera's level space
    eye: vec4f,       // where it is, or with a w of 0 the way to it
    depth: vec4f,     // its product with (Z, w, 1, 0) is the depth in clip space, greater for what is nearer
}
struct Pass {
    sun: mat4x4f,     // to the pixels of the shadow map, with Z in pixels too
    size: vec2f,      // of the target, in pixels
    sun_depth: f32,   // the Z at which the shadow map's depth is 1; 0 if there is no map
    reach: f32,       // of the ground shadow that is being drawn
    fall: vec3f,      // how that moves a point for each unit of its height, in level space
}
struct Material {
    colour: vec4f,    // sRGB and alpha
    emissive: vec3f,
    metallic: f32,
    roughness: f32,
    normal_scale: f32,
    occlusion_strength: f32,
    cutoff: f32,      // the alpha from which a sample is solid, out of 255
    shadow_cutoff: f32,
    is_unlit: f32,
    is_bumpy: f32,
}
struct Vertex {
    @builtin(vertex_index) number: u32,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) tangent: vec4f,
    @location(3) colour: vec4f,
    @location(4) base_and_normal_uv: vec4f,
    @location(5) metal_and_occlusion_uv: vec4f,
    @location(6) emissive_uv: vec2f,
    @location(7) starts_and_view: vec3u,  // of its wearer: the first palette, the first morph weight, the view
    @location(8) tint_and_ground: vec4f,
}
struct Posed { position: vec3f, normal: vec3f, tangent: vec4f }

@group(0) @binding(0) var<uniform> drawing: Pass;
@group(0) @binding(1) var<storage> views: array<View>;
@group(0) @binding(2) var<storage> palettes: array<mat3x4f>;
@group(0) @binding(3) var<storage> morph_weights: array<f32>;
@group(0) @binding(4) var sun_map: texture_depth_2d;
@group(0) @binding(5) var last_layer: texture_depth_2d;
@group(0) @binding(6) var rooms: texture_3d<f32>;
@group(0) @binding(7) var response: texture_2d<f32>;
@group(0) @binding(8) var smoothly: sampler;
// The influences of a vertex, where the morph targets of each vertex start, then all those; see `gpu.meshes`.
@group(1) @binding(0) var<storage> skin: array<u32>;
@group(2) @binding(0) var<uniform> material: Material;
@group(2) @binding(1) var base_map: texture_2d<f32>;
@group(2) @binding(2) var normal_map: texture_2d<f32>;
@group(2) @binding(3) var metal_map: texture_2d<f32>;
@group(2) @binding(4) var occlusion_map: texture_2d<f32>;
@group(2) @binding(5) var emissive_map: texture_2d<f32>;
@group(2) @binding(6) var base_sampler: sampler;
@group(2) @binding(7) var normal_sampler: sampler;
@group(2) @binding(8) var metal_sampler: sampler;
@group(2) @binding(9) var occlusion_sampler: sampler;
@group(2) @binding(10) var emissive_sampler: sampler;

fn unit(a: vec3f) -> vec3f { return a * inverseSqrt(max(dot(a, a), 1e-30)); }

fn triple_at(at: u32) -> vec3f { return bitcast<vec3f>(vec3u(skin[at], skin[at + 1], skin[at + 2])); }

fn posed(vertex: Vertex) -> Posed {
    var own = Posed(vertex.position, vertex.normal, vertex.tangent);
    let morphs = skin[1];
    if morphs > 0 {
        for (var at = skin[morphs + vertex.number]; at < skin[morphs + vertex.number + 1]; at += 10) {
            let weight = morph_weights[vertex.starts_and_view.y + skin[at]];
            own.position += weight * triple_at(at + 1);
            own.normal += weight * triple_at(at + 4);
            own.tangent += vec4f(weight * triple_at(at + 7), 0);
        }
    }
    var out = Posed(vec3f(0), vec3f(0), vec4f(0));
    for (var k = 0u; k < skin[0]; k++) {
        let at = 2 + 2 * (vertex.number * skin[0] + k);
        let weight = bitcast<f32>(skin[at + 1]);
        if weight == 0 { continue; }
        let m = palettes[vertex.starts_and_view.x + skin[at]];
        let cofactors = mat3x3f(cross(m[1].xyz, m[2].xyz), cross(m[2].xyz, m[0].xyz), cross(m[0].xyz, m[1].xyz));
        let volume = dot(m[0].xyz, cofactors[0]);
        let size = dot(cofactors[0], cofactors[0]) + dot(cofactors[1], cofactors[1]) + dot(cofactors[2], cofactors[2]);
        out.position += weight * (vec4f(own.position, 1) * m);
        out.normal += own.normal * cofactors * (weight * select(1.0, -1.0, volume < 0) * inverseSqrt(max(size / 3, 1e-30)));
        out.tangent += vec4f(weight * (vec4f(own.tangent.xyz, 0) * m), select(0, sign(volume) * own.tangent.w, k == 0));
    }
    return Posed(out.position, unit(out.normal), vec4f(unit(out.tangent.xyz), out.tangent.w));
}

// From pixels times w to clip space.
fn clipped(place: vec4f, depth: f32) -> vec4f {
    return vec4f((2 * place.xy / drawing.size - place.w) * vec2f(1, -1), depth, place.w);
}

// A texel of the mipmap in which a sample covers the area of one texel, as on the CPU.
fn read(map: texture_2d<f32>, filtering: sampler, uv: vec2f) -> vec4f {
    let size = vec2f(textureDimensions(map));
    let area = abs(determinant(mat2x2f(dpdxFine(uv) * size, dpdyFine(uv) * size)));
    return textureSampleLevel(map, filtering, uv, max(0.5 * log2(area + 1e-20), 0));
}

fn is_fainter(alpha: f32, cutoff: f32) -> bool { return floor(saturate(alpha) * 255 + 0.5) < cutoff; }
