var<workgroup> laneValues: array<vec4f, GROUP_SIZE>;

// The total of what each lane of a work group gives, added in a fixed order. All its lanes must call this together.
fn sumLanes(lane: i32, value: vec4f) -> vec4f {
  laneValues[lane] = value;
  for (var half = GROUP_SIZE / 2; half > 0; half /= 2) {
    workgroupBarrier();
    if lane < half { laneValues[lane] += laneValues[lane + half]; }
  }
  return workgroupUniformLoad(&laneValues[0]);
}
