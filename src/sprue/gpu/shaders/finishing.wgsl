// Passes over the whole picture: they blur the ground's shadows, and turn samples into pixels.

struct Settings {
    backdrop: vec4f,  // what the picture lies over, premultiplied
    step: vec2f,      // the direction of a blur
    samples: f32,     // along the side of a pixel
    blur: f32,        // a standard deviation, in pixels
    opacity: f32,
}

@group(0) @binding(0) var<uniform> settings: Settings;
@group(0) @binding(1) var first: texture_2d<f32>;
@group(0) @binding(2) var translucent: texture_2d<f32>;
@group(0) @binding(3) var shadows: texture_2d<f32>;
@group(0) @binding(4) var depths: texture_depth_2d;

@vertex
fn everywhere(@builtin(vertex_index) corner: u32) -> @builtin(position) vec4f {
    return vec4f(vec2f(vec2u(corner & 1, corner >> 1)) * 4 - 1, 0, 1);
}

// The mean of a pixel's samples. Past its edge, a texture repeats its last.
fn mean(image: texture_2d<f32>, pixel: vec2i, side: i32) -> vec4f {
    var sum = vec4f(0);
    for (var k = 0; k < side * side; k++) {
        sum += textureLoad(image, clamp(pixel * side + vec2i(k % side, k / side), vec2i(0), vec2i(textureDimensions(image)) - 1), 0);
    }
    return sum / f32(side * side);
}

@fragment
fn blurred(@builtin(position) place: vec4f) -> @location(0) vec4f {
    let stride = max(floor(settings.blur / 8), 1);
    let taps = ceil(3 * settings.blur / stride);
    var sum = vec2f(0);
    for (var tap = -taps; tap <= taps; tap += 1) {
        let weight = exp(-0.5 * tap * tap * stride * stride / max(settings.blur * settings.blur, 1e-6));
        sum += weight * vec2f(mean(first, vec2i(floor(place.xy + settings.step * tap * stride)), i32(settings.samples)).r, 1);
    }
    return vec4f(sum.x / sum.y * settings.opacity);
}

// A pixel whose alpha is not premultiplied. `first` has the solid samples.
@fragment
fn resolved(@builtin(position) place: vec4f) -> @location(0) vec4f {
    let side = i32(settings.samples);
    var sum = vec4f(0);
    for (var k = 0; k < side * side; k++) {
        let at = vec2i(place.xy) * side + vec2i(k % side, k / side);
        let veil = mean(translucent, at, 1);
        sum += (veil + (1 - veil.a) * textureLoad(first, at, 0)) / f32(side * side);
    }
    sum.a += (1 - sum.a) * mean(shadows, vec2i(place.xy), 1).r;
    sum += (1 - sum.a) * settings.backdrop;
    return vec4f(sum.rgb / max(sum.a, 1e-6), sum.a);
}

@fragment
fn nearest(@builtin(position) place: vec4f) -> @location(0) vec4f {
    let side = i32(settings.samples);
    var depth = 0.0;
    for (var k = 0; k < side * side; k++) {
        depth = max(depth, textureLoad(depths, vec2i(place.xy) * side + vec2i(k % side, k / side), 0));
    }
    return vec4f(depth);
}
