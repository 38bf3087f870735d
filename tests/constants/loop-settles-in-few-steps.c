// A typed store into bytes that are unknown anyway is no reason to go round the loop again.
//
// RUN: %ir %remarks %limit=2000 %s 2>&1 | FileCheck %s --implicit-check-not='more work'
// RUN: %ir %remarks %limit=10 %s 2>&1 | FileCheck %s --check-prefix=LIMIT
// CHECK: define {{.*}} @decode(
// LIMIT: not forwarded: the function needs more work

unsigned char next(void);

void decode(long n, unsigned char *out) {
  unsigned char raw[64] = {0};
  for (long i = 0; i < n; i++) {
    for (long j = 0; j < n; j++) raw[j & 3] = next();
    raw[2] = next();
    out[i] = raw[i & 63];
  }
}
