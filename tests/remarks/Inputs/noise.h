double draw(void);

static inline double noise(void) { return draw() - 0.5; }
