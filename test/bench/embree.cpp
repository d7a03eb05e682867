// Embree's single-thread rate on the rays that rays.js wrote.
// g++ -O3 test/bench/embree.cpp -lembree3 -o embree && ./embree RAYS.bin
#include <embree3/rtcore.h>

#include <chrono>
#include <cstdio>
#include <numeric>
#include <vector>

int main(int, char** arguments) {
  FILE* file = fopen(arguments[1], "rb");
  auto take = [&](size_t count) {
    std::vector<float> values(count + 1);  // Embree reads one float past the last vertex.
    fread(values.data(), sizeof(float), count, file);
    return values;
  };
  const auto counts = take(2);
  const size_t triangles = counts[0], rays = counts[1];
  const auto corners = take(9 * triangles), origins = take(4 * rays), directions = take(4 * rays);
  std::vector<unsigned> indices(3 * triangles + 1);
  std::iota(indices.begin(), indices.end(), 0);

  RTCDevice device = rtcNewDevice("threads=1");
  for (RTCBuildQuality quality : {RTC_BUILD_QUALITY_MEDIUM, RTC_BUILD_QUALITY_HIGH}) {
    RTCGeometry geometry = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_TRIANGLE);
    rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3, corners.data(), 0, 12, 3 * triangles);
    rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3, indices.data(), 0, 12, triangles);
    rtcCommitGeometry(geometry);
    RTCScene scene = rtcNewScene(device);
    rtcSetSceneBuildQuality(scene, quality);
    rtcAttachGeometry(scene, geometry);
    rtcCommitScene(scene);

    double best = 1e9;
    size_t hits = 0;
    for (int run = 0; run < 6; run++) {
      const auto start = std::chrono::steady_clock::now();
      hits = 0;
      for (size_t i = 0; i < rays; i++) {
        const float *o = &origins[4 * i], *d = &directions[4 * i];
        RTCIntersectContext context;
        rtcInitIntersectContext(&context);
        RTCRayHit query{{o[0], o[1], o[2], 0, d[0], d[1], d[2], 0, d[3], ~0u, 0, 0}, {}};
        query.hit.geomID = RTC_INVALID_GEOMETRY_ID;
        rtcIntersect1(scene, &context, &query);
        hits += query.hit.geomID != RTC_INVALID_GEOMETRY_ID;
      }
      best = std::min(best, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    }
    const char* name = quality == RTC_BUILD_QUALITY_HIGH ? "high" : "default";
    printf("Embree, %s build: %.2f million rays a second, %zu hits\n", name, rays / best / 1e6, hits);
  }
}
