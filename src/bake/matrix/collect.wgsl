// `collectRow` on the GPU, for rows that stay there.

fn sum(item: i32, lane: i32) {
  let total = sumLanes(lane, collect_collectEntries(item, lane, GROUP_SIZE));
  if lane == 0 { collection_irradiance_set(item, total); }
}
