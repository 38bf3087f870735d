# With Ferrite installed: make && ./means
CC = clang-22
CFLAGS += -O3 -Rpass=ferrite $(shell pkg-config --cflags ferrite)

means: means.c
