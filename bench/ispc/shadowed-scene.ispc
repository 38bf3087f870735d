// One pixel in each lane. The result is the original's within rounding, which may also move a pixel
// across the edge of a shape or a shadow.
// Targets: avx2-i32x16 avx512skx-i32x16
// Tolerance: 3e-3

struct Vec3 {
  float x, y, z;
};

static inline Vec3 vec3(float x, float y, float z) {
  Vec3 v = {x, y, z};
  return v;
}

static inline Vec3 operator+(Vec3 a, Vec3 b) { return vec3(a.x + b.x, a.y + b.y, a.z + b.z); }
static inline Vec3 operator-(Vec3 a, Vec3 b) { return vec3(a.x - b.x, a.y - b.y, a.z - b.z); }
static inline Vec3 operator*(Vec3 v, float s) { return vec3(v.x * s, v.y * s, v.z * s); }
static inline float dot(Vec3 a, Vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
static inline Vec3 normalized(Vec3 v) { return v * (1 / sqrt(dot(v, v))); }

struct Ray {
  Vec3 origin, direction;
};

enum Kind { Sphere, Disc, Plane };

struct Shape {
  Kind kind;
  Vec3 center, normal, color;
  float radius, shininess;
};

struct Scene {
  const Shape *shapes;
  int count;
  Vec3 lamp, sky;
};

// Whether the ray meets the shape within the distance. If so, `t` says where.
static inline bool hits(const uniform Shape &shape, Ray ray, float distance, float &t) {
  Vec3 center = shape.center;
  Vec3 offset = center - ray.origin;
  bool meets;
  if (shape.kind == Sphere) {
    float along = dot(offset, ray.direction);
    float discriminant = along * along - dot(offset, offset) + shape.radius * shape.radius;
    meets = discriminant >= 0;
    if (!any(meets))
      return false;
    t = along - sqrt(discriminant);
  } else {
    float facing = dot(shape.normal, ray.direction);
    meets = abs(facing) >= 1e-6f;
    t = dot(offset, shape.normal) / facing;
    if (shape.kind == Disc) {
      Vec3 radial = ray.origin + ray.direction * t - center;
      meets = and(meets, dot(radial, radial) <= shape.radius * shape.radius);
    }
  }
  return and(meets, and(t > 1e-3f, t < distance));
}

static inline bool blocks(const uniform Scene &scene, Ray ray, float distance) {
  bool blocked = false;
  for (uniform int s = 0; s < scene.count && !all(blocked); s++) {
    float t;
    blocked = or(blocked, hits(scene.shapes[s], ray, distance, t));
  }
  return blocked;
}

static inline Vec3 trace(const uniform Scene &scene, Ray ray) {
  int nearest = -1;
  float distance = 100;
  for (uniform int s = 0; s < scene.count; s++) {
    float t;
    if (hits(scene.shapes[s], ray, distance, t)) {
      distance = t;
      nearest = s;
    }
  }
  Vec3 sky = scene.sky;
  if (nearest < 0)
    return sky;

  // Neighboring rays mostly meet the same shape.
  Vec3 point = ray.origin + ray.direction * distance, normal, color;
  float shininess;
  foreach_unique (s in nearest) {
    uniform Shape shape = scene.shapes[s];
    Vec3 center = shape.center;
    if (shape.kind == Sphere)
      normal = normalized(point - center);
    else
      normal = vec3(shape.normal.x, shape.normal.y, shape.normal.z);
    color = vec3(shape.color.x, shape.color.y, shape.color.z);
    shininess = shape.shininess;
  }
  Vec3 ambient = color * 0.1f, lamp = scene.lamp;
  float to_lamp = sqrt(dot(lamp - point, lamp - point));
  Vec3 light = (lamp - point) * (1 / to_lamp);
  float diffuse = dot(normal, light);
  Ray shadow = {point + normal * 1e-3f, light};
  if (diffuse <= 0 || blocks(scene, shadow, to_lamp))
    return ambient;
  float gloss = max(0.0f, dot(normal, normalized(light - ray.direction)));
  return ambient + color * diffuse + vec3(1, 1, 1) * pow(gloss, shininess);
}

export void render_ispc(const uniform Shape shapes[], uniform int count, const uniform Vec3 &eye,
                        const uniform Vec3 &lamp, const uniform Vec3 &sky, uniform int width,
                        uniform int height, uniform Vec3 image[]) {
  uniform Scene scene = {shapes, count, lamp, sky};
  foreach (y = 0 ... height, x = 0 ... width) {
    Vec3 through = {(x + 0.5f - 0.5f * width) / height, 0.25f - (y + 0.5f) / height, 1};
    Ray ray;
    ray.origin = vec3(eye.x, eye.y, eye.z);
    ray.direction = normalized(through);
    image[y * width + x] = trace(scene, ray);
  }
}
