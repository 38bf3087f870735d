// The original's set-up and outputs, with the ISPC version in place of the timed statement.
#include "driver.h"

struct Shape;
struct Vec3;
extern "C" void render_ispc(const Shape *shapes, int count, const Vec3 &eye, const Vec3 &lamp,
                            const Vec3 &sky, int width, int height, Vec3 *image);

#undef TIME
#define TIME(original)                                                                             \
  while (next_run())                                                                               \
  render_ispc(scene.shapes.data(), scene.shapes.size(), scene.eye, scene.lamp, scene.sky, width,   \
              height, image.data())

#include "../applications/shadowed-scene.cpp"
