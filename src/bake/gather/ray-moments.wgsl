// `sumRayMoments` on the GPU, for rows that stay there.

fn sum(item: i32, lane: i32) {
  let total = sumLanes(lane, slopes_momentOfEntries(item, lane, GROUP_SIZE));
  if lane == 0 { sloping_ofRays_set(item, total); }
}
