// In place of the kernel's, which uses vectors of integers.
fn tints_packTint(tint: vec4f) -> i32 {
  return dot(vec3i(round((1 - sqrt(tint.xyz)) * tints_TINT_STEPS)), vec3i(1, 1 << 10, 1 << 20));
}
