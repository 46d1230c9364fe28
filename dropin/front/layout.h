#pragma once

// What the stubs and the C++ code of a front agree on.

#define TW_STUB_COUNT 8192
#define TW_STUB_BYTES 16
#define TW_NAME_BYTES 64
#define TW_NOTE "Tilewright front"

// The numbers of the two entries in dropin/dlsym.
#define TW_DLSYM TW_STUB_COUNT
#define TW_DLVSYM (TW_STUB_COUNT + 1)
