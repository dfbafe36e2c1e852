#include "core/files/stack_files.h"

#include <fmt/format.h>
#include <glib.h>

#include <algorithm>
#include <charconv>
#include <fstream>

namespace ringscope {
namespace {

constexpr std::string_view recording_mark_key = "\nringscope_recording_part=";
constexpr std::string_view result_mark_key = "\nringscope_result_part=";

std::filesystem::path with_stem_suffix(const std::filesystem::path& first, const std::string& suffix) {
    return first.parent_path() / (first.stem().string() + suffix);
}

std::optional<int> part_number_in(const std::filesystem::path& first, const std::filesystem::path& name) {
    const std::string& text = name.native();
    const std::size_t digits_at = first.stem().native().size() + 1;
    int part = 0;
    if (text.size() > digits_at) std::from_chars(text.data() + digits_at, text.data() + text.size(), part);
    if (part > 0 && part_path(first, part).filename() == name) return part;
    return std::nullopt;
}

}  // namespace

std::string extension_of(const std::filesystem::path& path) {
    std::string extension = path.extension().string();
    for (char& letter : extension) letter = g_ascii_tolower(letter);
    return extension;
}

bool has_tiff_extension(const std::filesystem::path& path) {
    return extension_of(path) == ".tif" || extension_of(path) == ".tiff";
}

std::filesystem::path part_path(const std::filesystem::path& first, int part) {
    return part == 0 ? first
                     : with_stem_suffix(first, fmt::format("_{:04}{}", part, first.extension().string()));
}

std::filesystem::path frames_table_path(const std::filesystem::path& first) {
    return with_stem_suffix(first, ".frames.csv");
}

std::filesystem::path run_json_path(const std::filesystem::path& first) {
    return with_stem_suffix(first, ".json");
}

std::filesystem::path companion_path(const std::filesystem::path& first) {
    return with_stem_suffix(first, ".companion.ome");
}

std::filesystem::path meta_json_path(const std::filesystem::path& path) {
    return path.string() + ".meta.json";
}

std::filesystem::path settings_beside_path(const std::filesystem::path& path) {
    return path.string() + ".ringscope.json";
}

std::filesystem::path camera_recording_path(const std::filesystem::path& first, std::size_t camera) {
    if (camera == 0) return first;
    return first.parent_path() /
           fmt::format("{}-camera{}{}", first.stem().string(), camera + 1, first.extension().string());
}

std::filesystem::path correction_path(const std::filesystem::path& first, std::string_view what, int index) {
    // Scripts may have a run.reference.tif or a run.baseline.tif of their own, which a recording must leave
    // alone.
    const std::string_view prefix = what == "dark" || what == "flat" ? "" : "recorded-";
    return part_path(with_stem_suffix(first, fmt::format(".{}{}.tif", prefix, what)), index);
}

bool names_later_part(const std::filesystem::path& first, const std::filesystem::path& name) {
    return part_number_in(first, name).has_value();
}

bool names_correction(const std::filesystem::path& first, const std::filesystem::path& name) {
    const auto names = [&](std::string_view what) {
        const auto earliest = correction_path(first, what, 0);
        return name == earliest.filename() || names_later_part(earliest, name);
    };
    return names("dark") || names("flat") || names("reference") || names("baseline") || names("template");
}

std::vector<std::filesystem::path> siblings_of(const std::filesystem::path& file) {
    std::vector<std::filesystem::path> found;
    std::error_code unlisted;
    std::filesystem::directory_iterator entry(file.parent_path() / ".", unlisted);
    for (; !unlisted && entry != end(entry); entry.increment(unlisted)) {
        found.push_back(file.parent_path() / entry->path().filename());
    }
    std::sort(found.begin(), found.end());
    return found;
}

std::string StackMark::description_line() const {
    return fmt::format("{}{}", recording ? recording_mark_key : result_mark_key, part);
}

std::optional<StackMark> StackMark::of(const std::filesystem::path& path) {
    // Ringscope puts the description straight after the 8 bytes of the header. ImageJ, saving anew, does not.
    constexpr std::size_t description_at = 8;
    std::error_code unknown;
    if (!is_regular_file(path, unknown)) return std::nullopt;
    std::string head(128, '\0');
    std::ifstream(path, std::ios::binary).read(head.data(), std::ssize(head));
    if (head.find("ImageJ=") != description_at) return std::nullopt;

    for (const std::string_view key : {recording_mark_key, result_mark_key}) {
        const std::size_t at = head.find(key);
        if (at == std::string::npos) continue;
        StackMark mark{key == recording_mark_key};
        std::from_chars(head.data() + at + key.size(), head.data() + head.size(), mark.part);
        return mark;
    }
    return std::nullopt;
}

std::vector<std::filesystem::path> later_parts_of(const std::filesystem::path& first) {
    std::vector<std::filesystem::path> parts = siblings_of(first);
    std::erase_if(parts, [&](const std::filesystem::path& path) {
        const auto part = part_number_in(first, path.filename());
        const auto mark = part ? StackMark::of(path) : std::nullopt;
        return !mark || mark->part != part;
    });
    return parts;
}

}  // namespace ringscope
