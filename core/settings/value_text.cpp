#include "core/settings/value_text.h"

#include <fmt/format.h>

#include <array>

#include "core/settings/value_parsing.h"

namespace ringscope {
namespace {

constexpr auto counted_references = std::to_array<Choice<ReferenceSettings::Kind>>({
    {ReferenceSettings::Kind::lag, "lag"},
    {ReferenceSettings::Kind::mean, "mean"},
    {ReferenceSettings::Kind::first, "first"},
});

}  // namespace

void parse_value(std::string_view text, bool& value) {
    value = choice_in_setting(text, std::to_array<Choice<bool>>({{true, "true"}, {false, "false"}}));
}

void parse_value(std::string_view text, int& value) {
    value = number_in_setting<int>(text, "expected a whole number");
}

void parse_value(std::string_view text, std::int64_t& value) {
    value = number_in_setting<std::int64_t>(text, "expected a whole number");
}

void parse_value(std::string_view text, double& value) {
    value = number_in_setting<double>(text, "expected a number, such as 2 or 0.5");
}

void parse_value(std::string_view text, std::string& value) {
    value = text;
}

void parse_value(std::string_view text, Size& value) {
    const auto sides = numbers_in_setting<int, 2>(text, "xX", "expected WxH, such as 1920x1080");
    value = {sides[0], sides[1]};
}

void parse_value(std::string_view text, Rect& value) {
    const auto parts = numbers_in_setting<int, 4>(text, ",", "expected X,Y,W,H, such as 16,16,640,480");
    value = {parts[0], parts[1], parts[2], parts[3]};
}

void parse_value(std::string_view text, Range& value) {
    const auto ends =
        numbers_in_setting<double, 2>(text, ":", "expected two limits, such as 0:255 or -0.5:0.5");
    value = {ends[0], ends[1]};
}

void parse_value(std::string_view text, PixelFormat& value) {
    value = choice_in_setting(text, pixel_formats);
}

void parse_value(std::string_view text, Operation& value) {
    value = choice_in_setting(text, operations);
}

void parse_value(std::string_view text, Strategy& value) {
    value = choice_in_setting(text, strategies);
}

void parse_value(std::string_view text, CropCopy& value) {
    value = choice_in_setting(text, crop_copies);
}

void parse_value(std::string_view text, YuvRange& value) {
    value = choice_in_setting(text, yuv_ranges);
}

void parse_value(std::string_view text, CaptureRoute& value) {
    value = choice_in_setting(text, capture_routes);
}

void parse_value(std::string_view text, KernelForm& value) {
    value = choice_in_setting(text, kernel_forms);
}

void parse_value(std::string_view text, ReferenceSettings& value) {
    const std::string_view word = text.substr(0, text.find(':'));
    const std::string_view rest = text.substr(std::min(text.size(), word.size() + 1));
    value = {};
    if (text == "previous") return;
    for (const auto& row : counted_references) {
        if (row.name != word) continue;
        value.kind = row.value;
        value.count = number_in_setting<int>(rest, "expected a number of frames, as in mean:30");
        return;
    }
    if (word == "frames") {
        const auto ends =
            numbers_in_setting<std::int64_t, 2>(rest, "-", "expected frames:A-B, such as frames:0-29");
        value = {.kind = ReferenceSettings::Kind::frames, .first_frame = ends[0], .last_frame = ends[1]};
    } else {
        value = {.kind = ReferenceSettings::Kind::file, .file = std::string(text)};
    }
}

void parse_value(std::string_view text, std::optional<ChosenStep>& value) {
    value.reset();
    if (text == "none") return;
    std::string forms;
    for (const StepInfo& filter : filters) {
        const std::string prefix = fmt::format("{}:", filter.name);
        if (text.starts_with(prefix)) {
            const std::string example =
                "expected a number, as in " + text_of({&filter, filter.parameter->usual});
            value = {&filter, number_in_setting<double>(text.substr(prefix.size()), example.c_str())};
            return;
        }
        forms += fmt::format("{}{}, ", prefix, filter.parameter->symbol);
    }
    throw UsageError(fmt::format("expected one of {}none", forms));
}

std::string value_text(bool value) {
    return value ? "true" : "false";
}

std::string value_text(int value) {
    return std::to_string(value);
}

std::string value_text(std::int64_t value) {
    return std::to_string(value);
}

std::string value_text(double value) {
    return fmt::format("{}", value);
}

std::string value_text(const std::string& value) {
    return value;
}

std::string value_text(const Size& value) {
    return fmt::format("{}x{}", value.width, value.height);
}

std::string value_text(const Rect& value) {
    return fmt::format("{},{},{},{}", value.x, value.y, value.width, value.height);
}

std::string value_text(const Range& value) {
    return fmt::format("{}:{}", value.lo, value.hi);
}

std::string value_text(const ChosenStep& value) {
    return text_of(value);
}

std::string value_text(const ReferenceSettings& value) {
    using Kind = ReferenceSettings::Kind;
    if (value.kind == Kind::file) return value.file;
    if (value.kind == Kind::frames) return fmt::format("frames:{}-{}", value.first_frame, value.last_frame);
    if (value.kind == Kind::lag && value.count == 1) return "previous";
    return fmt::format("{}:{}", name_in(counted_references, value.kind), value.count);
}

}  // namespace ringscope
