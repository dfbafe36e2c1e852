#include "app/command_line.h"

#include <array>

#include "tests/support/errors.h"
#include "tests/support/files.h"

namespace ringscope::test {
namespace {

TEST(MotionCommandLine, RefusesShiftsWithoutMotion) {
    const TempDir folder;
    const std::string table = folder / "shifts.csv";
    const std::array words{"ringscope", "process", "demo", "--shifts", table.c_str(), "--motion", "rigid"};
    EXPECT_NO_THROW(parse_command_line(7, words.data()));
    EXPECT_TRUE(fails_with([&] { parse_command_line(5, words.data()); }, "Add --motion rigid"));
}

}  // namespace
}  // namespace ringscope::test
