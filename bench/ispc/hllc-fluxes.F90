! The original's set-up and outputs, with the ISPC version in place of the timed statement.
! The timed loop is its only `do while`. This macro calls the port, and skips the rest of the body.
#define while(running) while (running); call x_fluxes_ispc(nx, ny, nz, u, flux, fastest); cycle
#include "../applications/hllc-fluxes.F90"
