#pragma once

namespace ringscope::test {

// This program defines clCreateBuffer in front of the loader's, and so sees every buffer.

int buffers_created();
/// Waits a while for the count to fall to `at_most`, since drivers free buffers in their own time.
/// With 0 it only lets the count settle.
int buffers_alive(int at_most);

}  // namespace ringscope::test
