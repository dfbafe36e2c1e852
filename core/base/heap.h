#pragma once

#include <malloc.h>

namespace ringscope {

/// Call before the first thread starts. Every source that is opened brings new threads, and the C library
/// would give each a heap of its own, whose free end it keeps: a long day in the window grows by that.
inline void share_one_heap() {
    mallopt(M_ARENA_MAX, 1);
}

/// Gives freed memory back to the system, such as that of a source that was closed.
inline void trim_heap() {
    malloc_trim(0);
}

}  // namespace ringscope
