#include "product.h"

void square(int n, double *c, const double *a) { algebra::product(n, c, a, a); }
