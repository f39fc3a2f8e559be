// Affine matrices are kept as their top three rows, so `vec4f(point, 1) * matrix` transforms a point.

fn times(a: mat3x4f, b: mat3x4f) -> mat3x4f {
    let last = vec4f(0, 0, 0, 1);
    return mat3x4f(b * a[0].xyz + last * a[0].w, b * a[1].xyz + last * a[1].w, b * a[2].xyz + last * a[2].w);
}

// A dispatch has two sides, since one holds only 65,535 workgroups.
fn workgroup_number(group: vec3u, groups: vec3u) -> u32 {
    return group.y * groups.x + group.x;
}
