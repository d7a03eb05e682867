// In place of the kernel's, which loads two floats at a time.
fn texel_chartPoint(triangle: i32, u: f32, v: f32) -> vec4f {
  let us = vec3f(texel_chartU(triangle, 0), texel_chartU(triangle, 1), texel_chartU(triangle, 2));
  let vs = vec3f(texel_chartV(triangle, 0), texel_chartV(triangle, 1), texel_chartV(triangle, 2));
  return vec4f(us.x + dot(us.yz - us.x, vec2f(u, v)), vs.x + dot(vs.yz - vs.x, vec2f(u, v)), 0, 0);
}
