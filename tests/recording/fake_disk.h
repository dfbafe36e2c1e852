#pragma once

#include <cstdint>

namespace ringscope::test {

/// While one lives, this program's writev and fdatasync on the files of a TIFF stack behave as it says.
/// Nothing in the product knows of it.
class FakeDisk {
public:
    FakeDisk();
    ~FakeDisk();

    /// Writes wait until `resume`.
    void stall();
    void resume();
    /// After this many more bytes a write is cut short, and the next fails with `error_number`.
    void fail_after(std::int64_t bytes, int error_number);
    void fail_syncs();
    int syncs() const;
};

}  // namespace ringscope::test
