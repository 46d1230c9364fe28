#pragma once

// What the stubs and the C++ code of a front agree on.

#define TW_STUB_COUNT 8192
#define TW_STUB_BYTES 16
#define TW_NAME_BYTES 64
#define TW_NOTE "Tilewright front"

// The size of a Shortcut, and where its members lie.
#define TW_SHORTCUT_BYTES 16
#define TW_SHORTCUT_LIMIT 8
#define TW_SHORTCUT_FIRST 12
#define TW_SHORTCUT_COUNT 13
#define TW_SHORTCUT_BY_ADDRESS 14

// The numbers of the two entries in dropin/dlsym.
#define TW_DLSYM TW_STUB_COUNT
#define TW_DLVSYM (TW_STUB_COUNT + 1)
