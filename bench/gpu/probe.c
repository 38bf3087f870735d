// Tells run.sh whether a device runs kernels. With an argument, only whether the program loads.
#include <omp.h>
#include <stdio.h>

enum { WRONG_RESULT = 1, NO_DEVICE = 3, COUNT = 10000 };

int main(int count, char **arguments) {
  if (count > 1)
    return 0;
  if (omp_get_num_devices() == 0)
    return NO_DEVICE;
  long on_device = 0;
#pragma omp target teams distribute parallel for reduction(+ : on_device)
  for (int i = 0; i < COUNT; i++)
    on_device += !omp_is_initial_device();
  printf("%ld of %d iterations ran on a device\n", on_device, COUNT);
  return on_device == COUNT ? 0 : WRONG_RESULT;
}
