// A C++ class whose methods map its members, with the storage in vectors.
#include "port.h"

#include <iostream>
#include <vector>

class Chain {
public:
  explicit Chain(long count) : n(count), storage(4, std::vector<double>(count)) {
    position = storage[0].data(), velocity = storage[1].data();
    force = storage[2].data(), stiffness = storage[3].data();
    for (long i = 0; i < n; i++)
      position[i] = value_at(i), stiffness[i] = 1 + value_at(3 * i);
  }

  void pull() {
#pragma omp target teams distribute parallel for map(to : position[0 : n], stiffness[0 : n])       \
    map(from : force[0 : n])
    for (long i = 0; i < n; i++)
      force[i] = i == 0 || i == n - 1
                     ? 0
                     : stiffness[i] * (position[i - 1] - 2 * position[i] + position[i + 1]);
  }

  void move(double dt) {
#pragma omp target teams distribute parallel for map(to : force[0 : n])                            \
    map(tofrom : position[0 : n], velocity[0 : n])
    for (long i = 0; i < n; i++) {
      velocity[i] += dt * force[i];
      position[i] += dt * velocity[i];
    }
  }

  long n;
  double *position, *velocity, *force, *stiffness;

private:
  std::vector<std::vector<double>> storage;
};

uint64_t run(long scale) {
  Chain chain(1000000 * scale);
  long n = chain.n;
  [[maybe_unused]] double *x = chain.position, *v = chain.velocity, *f = chain.force,
                          *k = chain.stiffness;
  HAND(data map(tofrom : x [0:n], v [0:n]) map(to : k [0:n]) map(alloc : f [0:n]))
  for (long step = 0; step < 80 * scale; step++) {
    chain.pull();
    chain.move(0.1);
    if (step % 20 == 0)
      std::cout << "step " << step << std::endl;
  }
  return hashed(chain.position, n) ^ hashed(chain.velocity, n);
}
