#pragma once

#include <fcntl.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <string>
#include <utility>

namespace ringscope::test {

/// The far end of a serial line.
class PseudoTerminal {
public:
    PseudoTerminal() {
        std::array<char, 64> name{};
        EXPECT_EQ(unlockpt(far_end_), 0);
        EXPECT_EQ(ptsname_r(far_end_, name.data(), name.size()), 0);
        address = std::string("serial:") + name.data();
    }
    ~PseudoTerminal() { unplug(); }
    PseudoTerminal(const PseudoTerminal&) = delete;
    PseudoTerminal& operator=(const PseudoTerminal&) = delete;

    void write(std::string_view bytes) const {
        EXPECT_EQ(::write(far_end_, bytes.data(), bytes.size()), std::ssize(bytes));
    }
    /// All that has come so far.
    const std::string& received() {
        std::array<char, 256> bytes{};
        for (ssize_t count = 0; (count = ::read(far_end_, bytes.data(), bytes.size())) > 0;)
            received_.append(bytes.data(), static_cast<std::size_t>(count));
        return received_;
    }
    void unplug() {
        if (far_end_ >= 0) ::close(std::exchange(far_end_, -1));
    }

    std::string address;

private:
    int far_end_ = posix_openpt(O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);
    std::string received_;
};

}  // namespace ringscope::test
