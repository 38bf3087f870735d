// What the code that keeps arrays on a device calls. src/transfers/residency/runtime.rs has the
// twins of these types, as arrays of 64-bit words.

#ifndef FERRITE_RESIDENCY_H
#define FERRITE_RESIDENCY_H

#include "descriptor.h"
#include "hooks.h"
#include "transfers.h"

/// What analysis knows of one map entry.
enum {
  /// A plain section that may be worth keeping.
  MAY_STAY = 1,
  /// The kernel may write through its pointer.
  IS_WRITTEN = 2,
  /// Another launch may map a little more of the same array.
  MAY_GROW = 4,
  /// It attaches a pointer that is never on a device.
  IS_IDLE = 8,
  /// It passes a value that is no pointer, whatever that looks like.
  IS_NUMBER = 16,
  /// It is in a variable or an allocation whose address no other code has.
  IS_PRIVATE = 32,
  /// Nor can a call of unknown code reach it, or outlive it.
  IS_SHELTERED = 64,
  /// The program gave it a length, which may turn out to be zero.
  HAS_LENGTH = 128,
  /// The region that it begins surely ends with its download, and the host does not use it before.
  IS_SEALED = 256,
  /// The kernel reads nothing through its pointer.
  IS_UNREAD = 512,
  /// The eight bits from here on number the section. Sets of sections are 64-bit masks.
  SECTION_SHIFT = 16,
  /// If each iteration of the kernel overwrites one element of it, eight bits have their size, and
  /// the rest the distance of the first from the base.
  ELEMENT_SHIFT = 24,
  OFFSET_SHIFT = 32,
};

/// In a mask of sections, all those that other functions may reach.
static const uint64_t REACHABLE = UINT64_C(1) << 63;

/// One launch or data directive in the source. All threads share it.
typedef struct {
  /// For the upload that runs ahead of it. It has the name for a trace, too.
  Site site;
  /// How often in a row it has kept small arrays in vain, and how many runs it now goes without.
  _Atomic int64_t misses;
  _Atomic int64_t pause;
  /// What its questions to the operating system and its small arrays have cost and it has not yet
  /// gained, in bytes that take as long to copy.
  _Atomic int64_t debt;
  /// What it last paid to list the threads.
  _Atomic int64_t listing_cost;
  /// Whether its large sections last needed no copy, since they were present or not mapped at all.
  _Atomic int64_t copies_little;
  /// Whether a margin of one of its arrays was in the way of other data.
  _Atomic int64_t is_crowded;
  /// Whether its kernel may write through other pointers than those of its entries.
  int64_t writes_anything;
  int64_t facts[];
} Construct;

typedef struct Resident Resident;

enum { MOST_ENTRIES = 256, KNOWN_FUNCTIONS = 12 };

typedef enum { NOT_ASKED, YES, NO } Answer;

/// What has been found out about the process. It holds for as long as any array stays, up to the
/// next call of unknown code.
typedef struct {
  Answer is_alone;
  /// The launch that has paid for that answer. All that the answer saves repays it.
  Construct *asker;
  Answer shares_with_device;
  AddressSpace space;
  /// Library functions that call nothing of the program's.
  const void *unhooked[KNOWN_FUNCTIONS];
  unsigned unhooked_count;
  /// The device of the last launch, or -1. Its images are loaded.
  int64_t device;
} Surroundings;

typedef struct Helpers Helpers;

/// The arrays that one run of a function keeps on devices, with the functions that it calls. Its
/// first five words are zero at first.
typedef struct {
  Resident *first;
  const Helpers *helpers;
  /// Set once keeping arrays has failed. All further launches run as they did.
  bool is_off;
  /// Set once a device has had too little room to spare for unknown code.
  bool is_cramped;
  /// Whether a path to an exit may release it.
  bool is_exposed;
  /// So many bytes may stay during a call of unknown code, with no new trial of the room.
  uintptr_t tried_bytes;
  Stream stream;
  /// The launch in progress, if it has roles. The runtime overwrites the count in its block.
  bool is_prepared;
  Arguments running;
  uint8_t roles[MOST_ENTRIES];
  /// Those that the stream is uploading for the next launch.
  Resident *arriving;
  /// How many more guards are worth their time before the next launch.
  int64_t guards_left;
  /// An array goes when the launch that last mapped it runs this often without it.
  int patience;
  /// One that went so, and how many launches ago.
  uintptr_t dismissed;
  int dismissed_for;
  Surroundings known;
} Residence;

_Static_assert(sizeof(Residence) <= 128 * sizeof(int64_t), "the caller has room for a residence");

/// What the host is about to do to some bytes.
typedef enum { READ, WRITE, OVERWRITE, MAYBE_FREE, FREE } Use;

/// The size of a block that `free` or `delete` is given.
enum { FROM_MALLOC = -2 };

/// Gives the device what the launch would have uploaded, and takes a reference that keeps it there.
/// `iterations` are those of the device's code, if known. `blank` is a mask of the entries that
/// nothing has written yet.
void ferrite_before_launch(Residence *residence, Construct *construct, void *location,
                           int64_t device, const LaunchBlock *block, int64_t iterations,
                           uint64_t blank);

/// The same for a data directive of some kind. Without a record, it keeps nothing new.
void ferrite_before_directive(Residence *residence, Construct *construct, int64_t kind,
                              void *location, int64_t device, int64_t count, void **bases,
                              void **pointers, int64_t *sizes, int64_t *types, void **names);

/// Whether the kernel can change the host's memory only by its downloads. If not, the arguments of
/// the next launch cannot be computed before it.
int64_t ferrite_may_look_ahead(Residence *residence);

/// Whether a call of a library function uses only what its arguments point to.
int64_t ferrite_is_plain_call(Residence *residence, const void *function, int64_t kind,
                              int64_t streams);

/// Comes next, if at all. Starts the uploads of the launch that is sure to follow this one.
void ferrite_upload_ahead(Residence *residence, Construct *next, const Arguments *arguments);

/// Notes what the launch would have downloaded. If it failed, the host gets all its data back.
void ferrite_after_launch(Residence *residence, int32_t status);

/// Prepares for a use of some bytes. With a negative size, `FREE` is of the allocation that starts
/// at `begin`, and the other uses may be of any byte of the `sections`.
void ferrite_host_uses(Residence *residence, int64_t use, uintptr_t begin, int64_t size,
                       uint64_t sections);

/// The same for what a loop or a call reads and writes.
void ferrite_host_uses_ranges(Residence *residence, const Range *ranges, int64_t count,
                              uint64_t sections);

/// The same for the data of a Fortran descriptor, which the host has. A `WRITE` is an assignment
/// from `source`, which may also reallocate.
void ferrite_host_uses_described(Residence *residence, int64_t use, const Descriptor *descriptor,
                                 const Descriptor *source);

/// Releases unless the stream is on a file. Any other may reach memory, or call the program.
void ferrite_host_prints(Residence *residence, FILE *stream);

/// Releases unless such a call is plain.
void ferrite_host_calls(Residence *residence, const void *function, int64_t kind, int64_t streams);

/// Gives the host all its data back, and the devices their memory.
void ferrite_release(Residence *residence);

/// Does so for all arrays but the sheltered ones.
void ferrite_host_calls_unknown(Residence *residence);

/// The least and the greatest of the signed numbers of `size` bytes from `first` to `last`. Returns
/// whether it could read them, and found that worth while.
int64_t ferrite_scan(Residence *residence, uintptr_t first, uintptr_t last, int64_t size,
                     int64_t extremes[2]);

/// One more than the iterations of a loop that may each be guarded, to save some of the copies.
int64_t ferrite_guards_worth_while(Residence *residence);

/// From the first of these to the second, `ferrite_before_exit` releases, on any thread.
void ferrite_expose(Residence *residence);
void ferrite_conceal(Residence *residence);
void ferrite_before_exit(void);

/// A function that has no construct calls the helpers through this. So its file needs no copy of
/// them, and no library for offloading.
struct Helpers {
  void (*host_uses)(Residence *, int64_t, uintptr_t, int64_t, uint64_t);
  void (*host_uses_ranges)(Residence *, const Range *, int64_t, uint64_t);
  void (*host_uses_described)(Residence *, int64_t, const Descriptor *, const Descriptor *);
  void (*host_prints)(Residence *, FILE *);
  void (*host_calls)(Residence *, const void *, int64_t, int64_t);
  void (*host_calls_unknown)(Residence *);
  int64_t (*scan)(Residence *, uintptr_t, uintptr_t, int64_t, int64_t *);
  int64_t (*guards_worth_while)(Residence *);
  void (*release)(Residence *);
};

/// Comes before any array stays in a residence that other functions see.
void ferrite_publish_helpers(Residence *residence);

#endif
