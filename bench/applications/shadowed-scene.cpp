// A ray-traced image of spheres, discs and a floor, with highlights and the shadows of one lamp.
#include "driver.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

struct Vec3 {
  float x, y, z;
  Vec3 operator+(Vec3 o) const { return {x + o.x, y + o.y, z + o.z}; }
  Vec3 operator-(Vec3 o) const { return {x - o.x, y - o.y, z - o.z}; }
  Vec3 operator*(float s) const { return {x * s, y * s, z * s}; }
};

static float dot(Vec3 a, Vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
static Vec3 normalized(Vec3 v) { return v * (1 / std::sqrt(dot(v, v))); }

struct Ray {
  Vec3 origin, direction;
  Vec3 at(float t) const { return origin + direction * t; }
};

struct Shape {
  enum Kind { Sphere, Disc, Plane } kind;
  Vec3 center, normal, color;
  float radius, shininess;

  std::optional<float> intersect(const Ray &ray) const {
    Vec3 offset = center - ray.origin;
    float t = 0;
    switch (kind) {
    case Sphere: {
      float along = dot(offset, ray.direction);
      float discriminant = along * along - dot(offset, offset) + radius * radius;
      if (discriminant < 0)
        return std::nullopt;
      t = along - std::sqrt(discriminant);
      break;
    }
    case Disc:
    case Plane: {
      float facing = dot(normal, ray.direction);
      if (std::abs(facing) < 1e-6f)
        return std::nullopt;
      t = dot(offset, normal) / facing;
      Vec3 radial = ray.at(t) - center;
      if (kind == Disc && dot(radial, radial) > radius * radius)
        return std::nullopt;
      break;
    }
    }
    return t > 1e-3f ? std::optional(t) : std::nullopt;
  }
};

struct Scene {
  std::vector<Shape> shapes;
  Vec3 eye, lamp, sky;

  bool blocks(const Ray &ray, float distance) const {
    for (const Shape &shape : shapes)
      if (auto t = shape.intersect(ray); t && *t < distance)
        return true;
    return false;
  }

  Vec3 trace(const Ray &ray) const {
    const Shape *nearest = nullptr;
    float distance = 100;
    for (const Shape &shape : shapes) {
      if (auto t = shape.intersect(ray); t && *t < distance) {
        distance = *t;
        nearest = &shape;
      }
    }
    if (!nearest)
      return sky;
    Vec3 point = ray.at(distance), ambient = nearest->color * 0.1f;
    Vec3 normal =
        nearest->kind == Shape::Sphere ? normalized(point - nearest->center) : nearest->normal;
    float to_lamp = std::sqrt(dot(lamp - point, lamp - point));
    Vec3 light = (lamp - point) * (1 / to_lamp);
    float diffuse = dot(normal, light);
    if (diffuse <= 0 || blocks({point + normal * 1e-3f, light}, to_lamp))
      return ambient;
    float gloss = std::max(0.0f, dot(normal, normalized(light - ray.direction)));
    return ambient + nearest->color * diffuse + Vec3{1, 1, 1} * std::pow(gloss, nearest->shininess);
  }
};

KERNEL void render(const Scene &scene, int width, int height, std::vector<Vec3> &image) {
  for (int y = 0; y < height; y++) {
    for (int x = 0; x < width; x++) {
      Vec3 through{(x + 0.5f - 0.5f * width) / height, 0.25f - (y + 0.5f) / height, 1};
      image[y * width + x] = scene.trace({scene.eye, normalized(through)});
    }
  }
}

void benchmark() {
  Scene scene{{}, {0, 3, -4}, {-5, 9, -3}, {0.5f, 0.7f, 0.9f}};
  scene.shapes.push_back({Shape::Plane, {0, 0, 0}, {0, 1, 0}, {0.6f, 0.6f, 0.5f}, 0, 8});
  for (int i = 0, count = opaque(20); i < count; i++) {
    float radius = 0.5f + 0.2f * std::sin(2.3f * i);
    Vec3 center{1.7f * (i % 5 - 2) + 0.3f * std::cos(1.7f * i), radius, 1 + 1.8f * (i / 5)};
    Vec3 color{0.2f + 0.3f * (i % 3), 0.2f + 0.1f * (i % 7), 0.8f - 0.03f * i};
    scene.shapes.push_back({i % 4 == 3 ? Shape::Disc : Shape::Sphere, center,
                            normalized({0.2f, 1, -1}), color, radius, 10.0f + i});
  }
  int width = SIZE(512), height = SIZE(384);
  static std::vector<Vec3> image(width * height);
  use_as_output(F32, image.data(), image.size() * sizeof(Vec3));
  TIME(render(scene, width, height, image));
}
