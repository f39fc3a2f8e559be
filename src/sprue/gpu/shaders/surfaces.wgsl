// Shades surfaces as the CPU does: plain ones as `kernels.raster`, the others as `kernels.raster_light`.
// Each is lit with the key light and nearly without it, and the shadow map mixes the two.

struct Sample {
    @builtin(position) @invariant clip: vec4f,
    @location(0) position: vec3f,
    @location(1) colour: vec4f,
    @location(2) base_and_normal_uv: vec4f,
    @location(3) metal_and_occlusion_uv: vec4f,
    @location(4) emissive_uv: vec2f,
    // A plain surface has its light here: lit and shaded in front, and lit and shaded behind.
    @location(5) normal: vec3f,
    @location(6) tangent: vec4f,
    @location(7) back: vec3f,
    @location(8) shaded_back: vec3f,
    @location(9) @interpolate(flat) view: u32,
}
struct Light { direction: vec3f, wrap: f32, colour: vec3f }
struct Colours { lit: vec3f, shaded: vec3f }

override IS_PLAIN: bool;
override HAS_HOLES: bool;

const LIGHTS = array($lights);
const LAMPS = array($lamps);
const DIELECTRIC = $DIELECTRIC;

fn to_linear(colour: vec3f) -> vec3f {
    return select(pow((colour + 0.055) / 1.055, vec3f(2.4)), colour / 12.92, colour <= vec3f(0.04045));
}

fn encoded(light: vec3f) -> vec3f {
    let own = saturate(light);
    return select(1.055 * pow(max(own, vec3f(1e-9)), vec3f(1 / 2.4)) - 0.055, own * 12.92, own <= vec3f(0.0031308));
}

fn matt_light(normal: vec3f) -> Colours {
    var sum = vec3f(0);
    var key = vec3f(0);
    for (var k = 0; k < $light_count; k++) {
        let light = LIGHTS[k];
        let own = max(dot(normal, light.direction) + light.wrap, 0) * light.colour;
        sum += own;
        if k == $KEY { key = own; }
    }
    return Colours(sqrt(sum), sqrt(max(sum - key * (1 - $BOUNCE), vec3f(0))));
}

@vertex
fn in_view(vertex: Vertex) -> Sample {
    let view = views[vertex.starts_and_view.z];
    let own = posed(vertex);
    let place = view.matrix * vec4f(own.position, 1);
    let factor = material.colour.rgb * vertex.tint_and_ground.rgb;
    var out = Sample(
        clipped(place, dot(view.depth.xyz, vec3f(place.zw, 1))), own.position,
        vertex.colour * vec4f(select(to_linear(factor), factor, IS_PLAIN), material.colour.a),
        vertex.base_and_normal_uv, vertex.metal_and_occlusion_uv, vertex.emissive_uv,
        own.normal, own.tangent, vec3f(0), vec3f(0), vertex.starts_and_view.z,
    );
    if IS_PLAIN {
        let front = matt_light(view.level * own.normal);
        let back = matt_light(view.level * -own.normal);
        out.normal = front.lit * out.colour.rgb;
        out.tangent = vec4f(front.shaded * out.colour.rgb, 0);
        out.back = back.lit * out.colour.rgb;
        out.shaded_back = back.shaded * out.colour.rgb;
    }
    return out;
}

// How much of the key light gets to a point, by the taps of `rendering.cpu.shadow_map`.
fn sunshine(position: vec3f) -> f32 {
    let place = (drawing.sun * vec4f(position, 1)).xyz;
    let size = vec2f(textureDimensions(sun_map));
    if drawing.sun_depth == 0 || any(place.xy < vec2f(0)) || any(place.xy > size) { return 1; }
    var reached = 0.0;
    for (var tap = 0; tap < $TAPS; tap++) {
        let radius = $SOFTNESS * sqrt((f32(tap) + 0.5) / $TAPS);
        let angle = f32(tap) * 2.39996;
        let depth = textureLoad(sun_map, vec2u(clamp(place.xy + radius * vec2f(cos(angle), sin(angle)), vec2f(0), size - 1)), 0);
        // The CPU asks at the nearest sample of each pixel, which lifts its points a little.
        let above = (2 * depth - 1) * drawing.sun_depth - place.z - 0.5;
        reached += select(saturate(1 + ($SLOPE * (radius + 1) - above) / $SOFTNESS), 1, depth == 0);
    }
    return reached / $TAPS;
}

// The normal after its map. A face without tangents finds its own, from how its UVs change.
fn mapped_normal(sample: Sample, side: f32) -> vec3f {
    let normal = unit(sample.normal) * side;
    let uv = sample.base_and_normal_uv.zw;
    let texel = read(normal_map, normal_sampler, uv).xyz * 2 - 1;
    let steps = mat2x2f(dpdxFine(uv), dpdyFine(uv));
    let mirrored = sign(determinant(steps));
    let own = vec4f((dpdxFine(sample.position) * steps[1].y - dpdyFine(sample.position) * steps[0].y) * mirrored * side, mirrored);
    if material.is_bumpy == 0 { return normal; }
    let tangent = select(own, sample.tangent * side, sample.tangent.w != 0);
    let along = unit(tangent.xyz - normal * dot(normal, tangent.xyz));
    let across = cross(normal, along) * select(1.0, -1.0, tangent.w < 0);
    return unit((along * texel.x + across * texel.y) * material.normal_scale + normal * texel.z);
}

fn room(direction: vec3f, roughness: f32) -> vec3f {
    let disc = direction.xz * inverseSqrt(max(8 + 8 * direction.y, 4 * dot(direction.xz, direction.xz) + 1e-12)) + 0.5;
    let steps = f32(textureDimensions(rooms).z);
    return textureSampleLevel(rooms, smoothly, vec3f(disc, (roughness * (steps - 1) + 0.5) / steps), 0).rgb;
}

fn reflectance(straight_back: vec3f, gain: f32, bias: f32) -> vec3f {
    return (straight_back * gain + bias) / (1 - (1 - gain - bias) * (straight_back + (1 - straight_back) / 21));
}

// How much of a lamp is scattered, is reflected in the surface's colour, and is reflected as it is.
fn lamp_weights(towards: vec3f, normal: vec3f, viewer: vec3f, roughness: f32) -> vec3f {
    let half = unit(towards + viewer);
    let alpha2 = pow(roughness, 4);
    let lit = saturate(dot(normal, towards));
    let seen = saturate(dot(normal, viewer));
    let aligned = saturate(dot(normal, half));
    let spread = (1 - aligned) * (1 + aligned) + aligned * aligned * alpha2;
    let hidden = lit * sqrt(alpha2 + (1 - alpha2) * seen * seen) + seen * sqrt(alpha2 + (1 - alpha2) * lit * lit);
    let facets = 0.5 * lit * alpha2 / (spread * spread * max(hidden, 1e-6));
    let fresnel = pow(max(1 - dot(viewer, half), 1e-6), 5);
    return vec3f(lit * (1 - DIELECTRIC) * (1 - fresnel), facets * (1 - fresnel), facets * fresnel);
}

fn physical(sample: Sample, side: f32, base: vec3f) -> Colours {
    let view = views[sample.view];
    let normal = view.level * mapped_normal(sample, side);
    let viewer = unit(view.level * (view.eye.xyz - sample.position * view.eye.w));
    let packed = read(metal_map, metal_sampler, sample.metal_and_occlusion_uv.xy);
    let roughness = max(packed.g * material.roughness, $LEAST_ROUGHNESS);
    let metal = packed.b * material.metallic;
    let occlusion = mix(1, read(occlusion_map, occlusion_sampler, sample.metal_and_occlusion_uv.zw).r, material.occlusion_strength);
    let emission = read(emissive_map, emissive_sampler, sample.emissive_uv).rgb * material.emissive;
    if material.is_unlit != 0 { return Colours(encoded(base), encoded(base)); }

    let facing = dot(normal, viewer);
    let lean = pow(roughness, 4);
    let table = textureSampleLevel(response, smoothly, vec2f(facing, roughness), 0);
    let coat = reflectance(vec3f(DIELECTRIC), table.r, table.g);
    let mirrored = room(unit(normal * (2 * facing * (1 - lean) + lean) + viewer * (lean - 1)), roughness);
    let straight_back = mix(vec3f(DIELECTRIC), base, metal);
    let regained = 1 + straight_back * (1 / max(table.r + table.g, 0.1) - 1);
    let ambient = base * (1 - metal) * room(normal, 1) * (1 - coat) + mirrored * mix(coat, reflectance(base, table.r, table.g), metal);
    var sum = ambient * occlusion + emission;
    var key = vec3f(0);
    for (var k = 0; k < $lamp_count; k++) {
        let weights = lamp_weights(LAMPS[k].direction, normal, viewer, roughness);
        let own = LAMPS[k].colour * (base * (1 - metal) * weights.x + (straight_back * weights.y + weights.z) * regained);
        sum += own;
        if k == $KEY { key = own; }
    }
    return Colours(encoded(sum), encoded(sum - key * (1 - $BOUNCE)));
}

// The colour of a sample, with an alpha that is not premultiplied.
fn shade(sample: Sample, is_front: bool) -> vec4f {
    let texel = read(base_map, base_sampler, sample.base_and_normal_uv.xy);
    let paint = texel.rgb / max(texel.a, 4e-6);
    var colours: Colours;
    if IS_PLAIN {
        colours.lit = saturate(paint * select(sample.back, sample.normal, is_front));
        colours.shaded = saturate(paint * select(sample.shaded_back, sample.tangent.rgb, is_front));
    } else {
        colours = physical(sample, select(-1.0, 1.0, is_front), paint * sample.colour.rgb);
    }
    return vec4f(mix(colours.shaded, colours.lit, sunshine(sample.position)), saturate(texel.a * sample.colour.a));
}

@fragment
fn solid(sample: Sample, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    let colour = shade(sample, is_front);
    if HAS_HOLES && is_fainter(colour.a, material.cutoff) { discard; }
    return vec4f(colour.rgb, 1);
}

// What is translucent is peeled, nearest first. Each layer is what lies behind the one before.
fn is_peeled(sample: Sample, alpha: f32) -> bool {
    let last = textureLoad(last_layer, min(vec2u(sample.clip.xy), textureDimensions(last_layer) - 1), 0);
    return is_fainter(alpha, 1) || sample.clip.z >= last;
}

@fragment
fn find_layer(sample: Sample) {
    if is_peeled(sample, read(base_map, base_sampler, sample.base_and_normal_uv.xy).a * sample.colour.a) { discard; }
}

@fragment
fn translucent(sample: Sample, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    let colour = shade(sample, is_front);
    if is_peeled(sample, colour.a) { discard; }
    return vec4f(colour.rgb * colour.a, colour.a);
}
