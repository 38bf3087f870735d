// The plane-stress stiffness matrix of each four-node element of a curved mesh.
#include "driver.h"

#include <array>
#include <cmath>
#include <vector>

template <int Rows, int Columns> class Matrix {
public:
  double &operator()(int r, int c) { return entries[r][c]; }
  double operator()(int r, int c) const { return entries[r][c]; }

  template <int Others> Matrix<Rows, Others> operator*(const Matrix<Columns, Others> &right) const {
    Matrix<Rows, Others> product;
    for (int r = 0; r < Rows; r++)
      for (int c = 0; c < Others; c++)
        for (int k = 0; k < Columns; k++)
          product(r, c) += entries[r][k] * right(k, c);
    return product;
  }

private:
  double entries[Rows][Columns] = {};
};

struct Node {
  double x, y;
};

struct Element {
  std::array<int, 4> nodes;
  double modulus, poisson, thickness;
};

struct Mesh {
  std::vector<Node> nodes;
  std::vector<Element> elements;
};

static Matrix<2, 4> shape_derivatives(double xi, double eta) {
  static const Node corners[] = {{-1, -1}, {1, -1}, {1, 1}, {-1, 1}};
  Matrix<2, 4> d;
  for (int a = 0; a < 4; a++) {
    d(0, a) = 0.25 * corners[a].x * (1 + corners[a].y * eta);
    d(1, a) = 0.25 * corners[a].y * (1 + corners[a].x * xi);
  }
  return d;
}

static Matrix<3, 3> elasticity(const Element &element) {
  double scale = element.modulus / (1 - element.poisson * element.poisson);
  Matrix<3, 3> d;
  d(0, 0) = d(1, 1) = scale;
  d(0, 1) = d(1, 0) = scale * element.poisson;
  d(2, 2) = scale * (1 - element.poisson) / 2;
  return d;
}

// Returns the volume of the mesh.
KERNEL double integrate(const Mesh &mesh, std::vector<Matrix<8, 8>> &stiffnesses) {
  const double gauss = 1 / std::sqrt(3.0);
  double volume = 0;
  for (size_t e = 0; e < mesh.elements.size(); e++) {
    const Element &element = mesh.elements[e];
    Matrix<4, 2> coordinates;
    for (int a = 0; a < 4; a++) {
      coordinates(a, 0) = mesh.nodes[element.nodes[a]].x;
      coordinates(a, 1) = mesh.nodes[element.nodes[a]].y;
    }
    Matrix<3, 3> d = elasticity(element);
    Matrix<8, 8> k;
    for (double eta : {-gauss, gauss}) {
      for (double xi : {-gauss, gauss}) {
        Matrix<2, 4> local = shape_derivatives(xi, eta);
        Matrix<2, 2> j = local * coordinates;
        double determinant = j(0, 0) * j(1, 1) - j(0, 1) * j(1, 0);
        Matrix<3, 8> b;
        for (int a = 0; a < 4; a++) {
          double dx = (j(1, 1) * local(0, a) - j(0, 1) * local(1, a)) / determinant;
          double dy = (j(0, 0) * local(1, a) - j(1, 0) * local(0, a)) / determinant;
          b(0, 2 * a) = b(2, 2 * a + 1) = dx;
          b(1, 2 * a + 1) = b(2, 2 * a) = dy;
        }
        Matrix<3, 8> db = d * b;
        double weight = determinant * element.thickness;
        for (int r = 0; r < 8; r++)
          for (int c = r; c < 8; c++)
            k(r, c) += weight * (b(0, r) * db(0, c) + b(1, r) * db(1, c) + b(2, r) * db(2, c));
        volume += weight;
      }
    }
    for (int r = 1; r < 8; r++)
      for (int c = 0; c < r; c++)
        k(r, c) = k(c, r);
    stiffnesses[e] = k;
  }
  return volume;
}

void benchmark() {
  // A quarter of a tapering ring, with steel inside and aluminum outside.
  int across = SIZE(200), around = SIZE(300);
  Mesh mesh;
  for (int j = 0; j <= around; j++) {
    for (int i = 0; i <= across; i++) {
      double radius = std::pow(3, double(i) / across), angle = M_PI / 2 * j / around;
      mesh.nodes.push_back({1.2 * radius * std::cos(angle), radius * std::sin(angle)});
      int n = j * (across + 1) + i;
      bool steel = 2 * i < across;
      if (i < across && j < around)
        mesh.elements.push_back({{n, n + 1, n + across + 2, n + across + 1},
                                 steel ? 210e9 : 70e9,
                                 steel ? 0.3 : 0.33,
                                 0.02 / radius});
    }
  }
  static std::vector<Matrix<8, 8>> stiffnesses(mesh.elements.size());
  use_as_output(F64, stiffnesses.data(), stiffnesses.size() * sizeof stiffnesses[0]);
  auto *volume = static_cast<double *>(new_output(F64, 1, 1));
  TIME(*volume = integrate(mesh, stiffnesses));
}
