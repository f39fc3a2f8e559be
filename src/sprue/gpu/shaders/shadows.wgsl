// Draws what stops light: flat on the ground, or as the key light sees it.

struct Caster {
    @builtin(position) clip: vec4f,
    @location(0) uv: vec2f,
    @location(1) alpha: f32,
    @location(2) height: f32,
}

override HAS_HOLES: bool;

fn alpha_of(vertex: Vertex) -> f32 { return vertex.colour.a * material.colour.a; }

@vertex
fn on_the_ground(vertex: Vertex) -> Caster {
    let view = views[vertex.starts_and_view.z];
    let position = posed(vertex).position;
    let height = (view.level * position).y - vertex.tint_and_ground.w;
    let place = view.matrix * vec4f(position + height * (drawing.fall * view.level), 1);
    let casts = vertex.tint_and_ground.w < $NO_GROUND;
    return Caster(select(vec4f(0, 0, -1, 1), clipped(place, place.w / 2), casts), vertex.base_and_normal_uv.xy, alpha_of(vertex), height);
}

@vertex
fn from_the_sun(vertex: Vertex) -> Caster {
    let place = drawing.sun * vec4f(posed(vertex).position, 1);
    return Caster(clipped(place, saturate(0.5 + 0.5 * place.z / drawing.sun_depth)), vertex.base_and_normal_uv.xy, alpha_of(vertex), 0);
}

fn leave_holes(caster: Caster) {
    if HAS_HOLES && is_fainter(read(base_map, base_sampler, caster.uv).a * caster.alpha, material.shadow_cutoff) { discard; }
}

@fragment
fn darkness(caster: Caster) -> @location(0) vec4f {
    leave_holes(caster);
    return vec4f(saturate(1 - caster.height / drawing.reach));
}

@fragment
fn depth_alone(caster: Caster) { leave_holes(caster); }
