// A struct of 300 fields: more stores than LLVM's own search for a load's value will cross.
#ifndef FERRITE_TESTS_SETTINGS_H
#define FERRITE_TESTS_SETTINGS_H

// Applies F to each of 100..399.
#define TEN(F, n) F(n##0) F(n##1) F(n##2) F(n##3) F(n##4) F(n##5) F(n##6) F(n##7) F(n##8) F(n##9)
#define FIFTY(F, n, a, b, c, d, e) TEN(F, n##a) TEN(F, n##b) TEN(F, n##c) TEN(F, n##d) TEN(F, n##e)
#define HUNDRED(F, n) FIFTY(F, n, 0, 1, 2, 3, 4) FIFTY(F, n, 5, 6, 7, 8, 9)
#define EACH(F) HUNDRED(F, 1) HUNDRED(F, 2) HUNDRED(F, 3)

#define DECLARE_FIELD(n) unsigned f##n;
#define SET_FIELD(n) s.f##n = n;
#define INITIALIZE_FIELD(n) .f##n = n,
#define ADD_FIELD(n) +s.f##n

// The members f100..f399, and what sets or sums them in a struct named `s`. The sum is 74850.
#define FIELDS EACH(DECLARE_FIELD)
#define SET_FIELDS EACH(SET_FIELD)
#define INITIAL_FIELDS EACH(INITIALIZE_FIELD)
#define SUM (0 EACH(ADD_FIELD))

struct settings {
  unsigned mode;
  FIELDS
  unsigned table[16];
  unsigned last;
};

#endif
