#include "core/loop/links.h"

#include <gtest/gtest.h>

#include <atomic>

#include "tests/loop/pseudo_terminal.h"
#include "tests/support/errors.h"
#include "tests/support/eventually.h"
#include "tests/support/files.h"

namespace ringscope::test {
namespace {

TEST(Addresses, ReadBackAndRefuseNonsense) {
    using Kind = LinkAddress::Kind;
    const std::vector<std::pair<std::string, LinkAddress>> known{
        {"serial:/dev/by-id/a@b:1", {Kind::serial, "/dev/by-id/a@b:1", 115'200}},
        {"serial:/dev/ttyS0@9600", {Kind::serial, "/dev/ttyS0", 9600}},
        {"osc:rig.lab:9000", {Kind::osc, "rig.lab", 9000}},
        {"osc:[::1]:65535", {Kind::osc, "::1", 65'535}}};
    for (const auto& [text, address] : known) {
        EXPECT_EQ(parse_send_address(text), address);
        EXPECT_EQ(parse_send_address(text_of(address)), address);
    }
    for (const char* text : {"/dev/ttyS0", "serial:", "serial:@9600", "osc:9000", "osc::9000", "osc:host",
                             "osc:host:0", "osc:host:65536", "osc:host:9x", "midi:1"})
        EXPECT_TRUE(fails_with([&] { parse_send_address(text); }, "expected serial:DEVICE")) << text;
    EXPECT_TRUE(fails_with([] { parse_markers_address("osc:host:9000"); }, "--markers-from"));
    const LinkAddresses two_speeds{parse_send_address("serial:/a/b@9600"),
                                   parse_send_address("serial:/a/./b")};
    EXPECT_TRUE(fails_with([&] { check_link_addresses(two_speeds); }, "two speeds"));
}

class SerialLinks : public ::testing::Test {
protected:
    PseudoTerminal line;
    const LinkAddress address = parse_send_address(line.address);
    NoticeQueue notices;
    std::atomic<int> sum_of_bytes = 0;
    Links links{{[this](Notice::Level level, const std::string& text) { notices.add(level, text); },
                 [this](std::uint8_t byte) { return (sum_of_bytes += byte) >= 0; }}};
};

TEST_F(SerialLinks, ServeBothWaysOnOneDeviceAndChangeNoByte) {
    EXPECT_FALSE(links.send("a", 0));
    links.open_and_wait({address, address});
    EXPECT_TRUE(links.send("a", 1));
    line.write(std::string{'\r', '\0', '\x03', '\x13', '\xff'});
    EXPECT_TRUE(eventually([&] { return links.status().bytes_marked == 5; }));
    EXPECT_EQ(sum_of_bytes, 13 + 3 + 19 + 255);
    links.send_to(std::nullopt);
    EXPECT_FALSE(links.send("a", 2));
    EXPECT_TRUE(eventually([&] { return line.received() == "\x01"; }));
    EXPECT_TRUE(notices.take().empty());
}

TEST_F(SerialLinks, SayOnceThatTheDeviceIsGoneWithoutWaitingForAFiring) {
    links.open_and_wait({address, address});
    line.unplug();
    EXPECT_TRUE(eventually([&] { return links.status().wanted == LinkAddresses{}; }));
    EXPECT_FALSE(links.send("a", 0));
    const std::vector<Notice> told = notices.take();
    ASSERT_EQ(told.size(), 1);
    EXPECT_EQ(told[0].level, Notice::Level::error);
    EXPECT_NE(told[0].text.find(address.place + " was unplugged"), std::string::npos);
}

TEST_F(SerialLinks, NeverWaitForADeviceThatTakesNoBytes) {
    links.open_and_wait({address});
    int sent = 0;
    while (sent < 1'000'000 && links.send("a", sent)) ++sent;
    EXPECT_NE(links.status().failure.find("takes no more bytes"), std::string::npos);
    EXPECT_TRUE(eventually([&] { return std::ssize(line.received()) == sent; }));
    EXPECT_TRUE(eventually([&] { return links.send("a", 0); }));
}

TEST_F(SerialLinks, LeaveOutAFloodOfBytesAndSaySo) {
    links.open_and_wait({.markers_from = address});
    line.write(std::string(3 * std::size_t{Links::most_bytes_a_second}, '\x01'));
    EXPECT_TRUE(eventually([&] { return links.status().failure.ends_with("have no marker."); }));
    EXPECT_GE(links.status().bytes_marked, Links::most_bytes_a_second);
}

TEST_F(SerialLinks, RefuseWhatIsNoSerialLine) {
    const TempDir folder;
    write_file(folder / "notes", "precious");
    const auto open = [&](const std::string& device) {
        return [this, device] { links.open_and_wait({parse_send_address("serial:" + device)}); };
    };
    EXPECT_TRUE(fails_with(open(folder / "missing"), "no such device"));
    EXPECT_TRUE(fails_with(open(folder / "notes"), "not a serial line"));
    EXPECT_TRUE(fails_with(open("/dev/null"), "not a serial line"));
    EXPECT_FALSE(links.send("a", 0));
    EXPECT_EQ(read_file(folder / "notes"), "precious");
}

}  // namespace
}  // namespace ringscope::test
