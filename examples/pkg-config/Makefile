# With Ferrite installed: make && ./means
CC = clang-22
CFLAGS += -O3 -Rpass=ferrite $(shell pkg-config --cflags ferrite)

means: means.o

# A newer plugin rebuilds the objects.
means.o: $(shell pkg-config --variable=plugin ferrite)
