// A struct of constants that a store at a run-time index keeps in memory.
#include <stdio.h>

#define TEN(field, at) field(at##0) field(at##1) field(at##2) field(at##3) field(at##4) \
  field(at##5) field(at##6) field(at##7) field(at##8) field(at##9)
#define ALL(field) TEN(field, 1) TEN(field, 2) TEN(field, 3) TEN(field, 4) TEN(field, 5) \
  TEN(field, 6) TEN(field, 7) TEN(field, 8) TEN(field, 9) TEN(field, 10) TEN(field, 11) \
  TEN(field, 12) TEN(field, 13) TEN(field, 14) TEN(field, 15)
#define DECLARE(number) int f##number;
#define SET(number) s.f##number = number;
#define ADD(number) +s.f##number

int main(int count, char **arguments) {
  struct {
    ALL(DECLARE)
    int table[16];
  } s = {0};
  ALL(SET)
  s.table[count & 15] = count;
  printf("%d\n", s.table[count * 3 & 15] ALL(ADD));
}
